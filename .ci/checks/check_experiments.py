"""Every shipped notebook runs as a preview, and its committed report is of the notebook as it stands."""

import csv
import io
import re

from support import ROOT, plylab, workspace

CELL_BLOCK = re.compile(r"```toml plylab\n(.*?)```", re.DOTALL)


def main() -> None:
    notebooks = sorted(path for path in (ROOT / "experiments").glob("*.md") if path.name != "README.md")
    assert notebooks
    for notebook in notebooks:
        with workspace() as folder:
            cells = list(
                csv.DictReader(io.StringIO(plylab(folder, "run", notebook, "--games", "2", "--format", "csv")))
            )
        source = notebook.read_text()
        assert sum(cell["kind"] == "claim" for cell in cells) == source.count("\n[claim."), notebook
        if notebook.stem != "quickstart":
            report = (ROOT / "reports" / notebook.stem / "README.md").read_text()
            assert all(block in report for block in CELL_BLOCK.findall(source)), f"run {notebook} again"


if __name__ == "__main__":
    main()
