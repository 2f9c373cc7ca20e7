"""The manual's long examples are sound. `cargo test` runs the quick ones in full; here a study is only a dry run."""

import re
import shlex

from support import ROOT, plylab, workspace

BLOCK = re.compile(r"^```\w*\n(.*?)^```", re.DOTALL | re.MULTILINE)
STUDIES = {"match", "sweep", "tournament", "tune", "audit", "book"}


def main() -> None:
    for page in [ROOT / "docs" / "pruning.md", *sorted((ROOT / "docs" / "games").glob("*.md"))]:
        lines = "".join(BLOCK.findall(page.read_text())).replace("\\\n", " ").splitlines()
        examples = [shlex.split(line)[1:] for line in lines if line.startswith("plylab ")]
        assert examples, page
        with workspace() as folder:
            (folder / "positions.txt").write_text("4444413555\n")
            for words in examples:
                assert plylab(folder, *words, *(["--dry-run"] if words[0] in STUDIES else [])), words


if __name__ == "__main__":
    main()
