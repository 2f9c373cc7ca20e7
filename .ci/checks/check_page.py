"""A report works in a real browser: it sorts, steps through games, fits a phone, and fetches nothing."""

import csv
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from support import plylab, workspace

QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<img src=nowhere.png onerror=console.error(1)>"
NOTEBOOK = f"""# Depth {MARKUP}

<script>console.error(2)</script> ![a picture](nowhere.png) [a link](javascript:console.error(3))

## The sweep

```toml plylab
[sweep.depth]
game = "connect4"
agent = "alphabeta"
against = "greedy"
games = 40
vary = {{ depth = [5, 1, 3, 6] }}
```

## The claim

```toml plylab
[claim.deep]
text = "Depth 6 beats greedy {MARKUP}"
from = "depth"
column = "score"
row = {{ depth = 6 }}
above = 0.5
```
"""


@contextmanager
def opened(browser: Browser, report: Path) -> Iterator[Page]:
    """The report, which must log no error and ask for no other file while it is in use."""
    page = browser.new_page()
    problems: list[str] = []
    requests: list[str] = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    yield page
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360, "the page is wider than a phone"
    assert not problems, problems
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()], requests
    page.close()


def column(table: Locator, name: str) -> list[str]:
    index = table.locator("th").all_text_contents().index(name)
    return table.locator(f"td:nth-child({index + 1})").all_text_contents()


def check_sorting(page: Page, data: Path) -> None:
    with (data / "summary.csv").open(encoding="utf-8") as file:
        summary = list(csv.DictReader(file))
    by_cost = [row["depth"] for row in sorted(summary, key=lambda row: float(row["nodes_per_move"]))]
    table = page.locator("table.results").first
    given, heading = column(table, "depth"), table.get_by_role("button", name="nodes/move")
    heading.click()
    assert column(table, "depth") == by_cost
    costs = column(table, "nodes/move")
    assert costs != sorted(costs), "these figures do not tell sorting by number from sorting by letter"
    heading.press("Enter")
    assert column(table, "depth") == by_cost[::-1]
    heading.press("Space")
    assert column(table, "depth") == given


def check_stepping(page: Page, data: Path) -> None:
    samples = json.loads((data / "manifest.json").read_text(encoding="utf-8"))["samples"]
    page.locator(".viewer select").select_option(index=1)
    game, moves = page.locator(".game:visible"), samples[1]["moves"].split()

    def expect_ply(ply: int) -> None:
        discs = game.locator("circle:visible:not([fill='#ffffff'], [fill=none])")
        assert discs.count() == ply
        if ply > 0:
            assert game.locator(".status").inner_text().startswith(f"Ply {ply} of {len(moves)}: {moves[ply - 1]} by")
            assert game.locator("circle[fill=none]:visible").get_attribute("cx") == f"{int(moves[ply - 1]) - 0.5}"

    expect_ply(len(moves))
    for button, ply in [("Start", 0), ("Back", 0), ("Forward", 1), ("Forward", 2)]:
        game.get_by_role("button", name=button).click()
        expect_ply(ply)
    game.get_by_role("slider").fill("5")
    expect_ply(5)
    for key, ply in [("ArrowLeft", 4), ("End", len(moves))]:
        page.keyboard.press(key)
        expect_ply(ply)
    game.locator(".moves span").nth(2).click()
    expect_ply(3)


def check_study(browser: Browser, folder: Path) -> None:
    sweep = ["sweep", "connect4", "alphabeta", "--vary", "depth=5,1,3,6", "--against", f"greedy:name='{MARKUP}'"]
    plylab(folder, *sweep, "--games", "40", "--name", "depth")
    with opened(browser, folder / "reports/depth/index.html") as page:
        assert MARKUP in page.locator("h1").inner_text()
        check_sorting(page, folder / "data/depth")
        check_stepping(page, folder / "data/depth")


def check_notebook(browser: Browser, folder: Path) -> None:
    (folder / "book.md").write_text(NOTEBOOK, encoding="utf-8")
    plylab(folder, "run", "book.md")
    with opened(browser, folder / "reports/book/index.html") as page:
        assert page.title() == f"Depth {MARKUP}"
        assert page.locator("a[href^=javascript]").count() == 0
        check_sorting(page, folder / "data/book/depth")
        check_stepping(page, folder / "data/book/depth")
        source = page.locator(".source").first
        assert not source.locator("pre").is_visible()
        source.locator("summary").click()
        assert "[sweep.depth]" in source.locator("pre").inner_text()
        page.locator(".verdicts a").click()
        assert "holds Depth 6 beats greedy <img" in page.locator(":target .claim").inner_text()
        page.get_by_role("navigation").get_by_role("link", name="The sweep").click()
        assert page.locator(":target").inner_text() == "The sweep"


def main() -> None:
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    with sync_playwright() as playwright, workspace() as folder:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        check_study(browser, folder)
        check_notebook(browser, folder)


if __name__ == "__main__":
    main()
