"""Measures the release build beside other programs."""

import argparse
import importlib
import pkgutil
import re
import sys
import tempfile
from pathlib import Path

from campaigns import stage
from campaigns.bench import measure, rows

PAGE = stage.PROJECT / "docs/development/performance.md"
TITLES = "work", "garagectl", "beside", "result", "target"


def write_page(lines: list[str]) -> None:
    """Replaces the rows of the page's table of results."""
    header = re.escape(stage.table_row(*TITLES))
    table = re.compile(rf"({header}.*\n)(\|.*\n)*")
    page, count = table.subn(lambda match: match[1] + "".join(lines), PAGE.read_text())
    if count != 1:
        sys.exit(f"{PAGE} has no table of results; paste the one above.")
    PAGE.write_text(page)


def main() -> int:
    for module in pkgutil.iter_modules(rows.__path__):
        importlib.import_module(f"{rows.__name__}.{module.name}")
    known = {row.__name__: row for row in measure.ROWS}
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ROW", help=f"any of: {' '.join(known)}")
    parser.add_argument("--write", action="store_true", help="put all rows into the manual")
    arguments = parser.parse_args()
    if not set(arguments.names) <= set(known):
        parser.error(f"the rows are: {' '.join(known)}")
    if arguments.write and arguments.names:
        parser.error("--write replaces the whole table, so name no rows")
    misses, lines = 0, []
    stage.print_header(*TITLES)
    for name in arguments.names or known:
        with tempfile.TemporaryDirectory(prefix="bench-") as folder:
            for result in known[name](Path(folder)):
                is_missed = result.target is not None and result.figure > result.target
                misses += is_missed
                target = "" if result.target is None else f"≤ {result.target:g}"
                figure = f"{result.figure:.3g} {result.unit}"
                verdict = f"{target} MISSED" if is_missed else target
                cells = result.work, result.ours, result.beside, figure, verdict
                stage.print_row(*cells)
                lines.append(stage.table_row(*cells))
    print(stage.machine())
    if arguments.write:
        write_page(lines)
    return 1 if misses else 0


sys.exit(main())
