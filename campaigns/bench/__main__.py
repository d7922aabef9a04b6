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
from campaigns.bench.measure import Result

PAGE = stage.PROJECT / "docs/development/performance.md"
TITLES = "work", "garagectl", "beside", "result", "target"
RUNS = 5


def write_page(lines: list[str]) -> None:
    """Replaces the rows of the page's table of results."""
    header = re.escape(stage.table_row(*TITLES))
    table = re.compile(rf"({header}.*\n)(\|.*\n)*")
    page, count = table.subn(lambda match: match[1] + "".join(lines), PAGE.read_text())
    if count != 1:
        sys.exit(f"{PAGE} has no table of results; paste the one above.")
    PAGE.write_text(page)


def cells(result: Result) -> tuple[str, ...]:
    target = "" if result.target is None else f"≤ {result.target:g}"
    verdict = f"{target} MISSED" if result.is_missed else target
    return result.work, result.ours, result.beside, f"{result.figure:.3g} {result.unit}", verdict


def run(row: measure.Row) -> list[Result]:
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        try:
            results = list(row(Path(folder)))
        except (RuntimeError, TimeoutError) as error:
            # The other rows still have their figures.
            print(error, file=sys.stderr)
            results = [Result(row.__name__, "did not finish", "", 1, 0, "failure")]
    for result in results:
        stage.print_row(*cells(result))
    return results


def medians(chosen: list[measure.Row], runs: int) -> list[Result]:
    """The first run has every row, and the others those that the manual publishes."""
    samples: dict[measure.Row, list[list[Result]]] = {row: [] for row in chosen}
    for number in range(1, runs + 1):
        print(f"\nRun {number} of {runs}")
        for row, earlier in samples.items():
            if not earlier or any(result.is_published for result in earlier[0]):
                earlier.append(run(row))
    return [
        sorted(results, key=lambda result: result.figure)[len(results) // 2]
        for each in samples.values()
        for results in zip(*each, strict=True)
    ]


def main() -> int:
    for module in pkgutil.iter_modules(rows.__path__):
        importlib.import_module(f"{rows.__name__}.{module.name}")
    known = {row.__name__: row for row in measure.ROWS}
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ROW", help=f"any of: {' '.join(known)}")
    parser.add_argument("--runs", type=int, default=RUNS, help="of the published rows")
    parser.add_argument("--write", action="store_true", help="put those into the manual")
    arguments = parser.parse_args()
    if not set(arguments.names) <= set(known):
        parser.error(f"the rows are: {' '.join(known)}")
    if arguments.write and (arguments.names or arguments.runs != RUNS):
        parser.error("--write takes all rows and all runs")
    results = medians([known[name] for name in arguments.names or known], arguments.runs)
    print("\nThe medians")
    stage.print_header(*TITLES)
    for result in results:
        stage.print_row(*cells(result))
    print(stage.machine())
    if arguments.write:
        # A miss is shown, whichever row it is in.
        shown = (result for result in results if result.is_published or result.is_missed)
        write_page([stage.table_row(*cells(result)) for result in shown])
    return 1 if any(result.is_missed for result in results) else 0


sys.exit(main())
