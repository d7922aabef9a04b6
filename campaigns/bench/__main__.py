"""Measures the release build beside other programs. Names on the command line choose rows."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from campaigns import stage
from campaigns.bench import measure, rows


def main(names: list[str]) -> int:
    for module in pkgutil.iter_modules(rows.__path__):
        importlib.import_module(f"{rows.__name__}.{module.name}")
    known = {row.__name__: row for row in measure.ROWS}
    if not set(names) <= set(known):
        sys.exit(f"The rows are: {' '.join(known)}")
    misses = 0
    stage.print_header("work", "garagectl", "beside", "result", "target")
    for name in names or known:
        with tempfile.TemporaryDirectory(prefix="bench-") as folder:
            for result in known[name](Path(folder)):
                is_missed = result.target is not None and result.figure > result.target
                misses += is_missed
                target = "" if result.target is None else f"≤ {result.target:g}"
                figure = f"{result.figure:.3g} {result.unit}"
                verdict = f"{target} MISSED" if is_missed else target
                stage.print_row(result.work, result.ours, result.beside, figure, verdict)
    print(stage.machine())
    return 1 if misses else 0


sys.exit(main(sys.argv[1:]))
