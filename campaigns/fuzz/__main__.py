"""Builds each file in targets/ with libFuzzer and the address sanitizer, and runs it."""

import argparse
import codecs
import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from campaigns import stage

HERE = Path(__file__).parent
SOURCES = stage.PROJECT / "Sources"
BUILD = stage.PROJECT / ".build/fuzz"
# Given to `swift build`, these flags yield no coverage, so the modules are compiled here.
SWIFTC = [
    *[
        "swiftc",
        "-O",
        "-wmo",
        "-gline-tables-only",
        "-swift-version",
        "6",
        "-package-name",
        "garagectl",
    ],
    *["-parse-as-library", "-sanitize=fuzzer,address", "-I", str(BUILD)],
    *(f"-I{module_map.parent}" for module_map in SOURCES.glob("*/*/module.modulemap")),
]


def sources(module: str) -> list[Path]:
    folder = module.replace("Garage", "Garage/") if module.startswith("Garage") else f"*/{module}"
    return sorted(SOURCES.glob(f"{folder}/**/*.swift"))


def imports(files: list[Path]) -> list[str]:
    """Our modules that the files need, however indirectly, each after those that it needs."""
    names = {name for file in files for name in re.findall(r"(?m)^import (\w+)", file.read_text())}
    ordered = [
        each for name in sorted(names) if sources(name) for each in [*imports(sources(name)), name]
    ]
    return list(dict.fromkeys(ordered))


def compile_if_stale(product: Path, inputs: list[Path], *arguments: str | Path) -> Path:
    if not product.exists() or any(i.stat().st_mtime > product.stat().st_mtime for i in inputs):
        print(f"Compiling {product.name}", file=sys.stderr)
        subprocess.run([*SWIFTC, *arguments, "-o", product], check=True, cwd=BUILD)
    return product


@cache
def build_module(name: str) -> Path:
    files = sources(name)
    inputs = files + [build_module(module) for module in imports(files)]
    options = ["-c", "-emit-module", "-module-name", name]
    return compile_if_stale(BUILD / f"{name}.o", inputs, *options, *files)


def build_target(name: str) -> None:
    files = [HERE / "Entry.swift", HERE / f"targets/{name}.swift"]
    inputs = files + [build_module(module) for module in imports(files)]
    corpus = BUILD / name / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    compile_if_stale(
        BUILD / name / "fuzzer", inputs, "-use-ld=lld", "-module-name", "Fuzz", *inputs
    )
    for number, line in enumerate((HERE / f"targets/{name}.seeds").read_bytes().splitlines()):
        (corpus / f"seed{number}").write_bytes(codecs.escape_decode(line)[0])
    # The fuzzer cannot see into Swift's string comparisons, so it is told the parsers' words.
    code = "".join(file.read_text() for module in imports(files) for file in sources(module))
    words = sorted(set(re.findall(r'"([!#-\[\]-~]{2,32})"', code)))
    (BUILD / name / "words").write_text("".join(f"{json.dumps(word)}\n" for word in words))


def fuzz(name: str, seconds: float, minutes: float) -> bool:
    """Runs for `seconds` of processor time, unless a busy machine makes that take `minutes`."""
    folder = BUILD / name
    options = f"-dict={folder}/words -artifact_prefix={folder}/ -max_len=4096 -timeout=60".split()
    # By default the inputs grow so slowly that a short run tries none over 100 bytes.
    options.append("-len_control=0")
    command = [f"{folder}/fuzzer", *options, "-print_final_stats=1", f"{folder}/corpus"]
    deadline, used = time.monotonic() + 60 * minutes, 0.0
    with (folder / "log").open("wb") as log, stage.Process(command, output=log) as process:
        while process.poll() is None:
            used = process.seconds()[0]
            if used >= seconds or time.monotonic() > deadline:
                process.send_signal(signal.SIGUSR1)
            time.sleep(1)
    text = (folder / "log").read_text(errors="replace")
    runs, edges = re.findall(r"(?m)^#(\d+).* cov: (\d+)", "#0 cov: 0\n" + text)[-1]
    runs = next(iter(re.findall(r"number_of_executed_units: (\d+)", text)), runs)
    outcome = "no crash" if process.returncode == 0 else f"FAILED: see {folder}/log"
    stage.print_row(name, f"{used:.0f} s", f"{int(runs):,}", edges, outcome)
    return process.returncode == 0


def main() -> int:
    known = sorted(file.stem for file in HERE.glob("targets/*.swift"))
    parser = argparse.ArgumentParser(prog="python3 -m campaigns.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(known)}")
    parser.add_argument("--seconds", type=float, default=600, help="processor time for each")
    parser.add_argument("--minutes", type=float, default=30, help="the most real time for each")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at once")
    options = parser.parse_args()
    if not set(options.targets) <= set(known):
        parser.error(f"the targets are {', '.join(known)}")
    names = options.targets or known
    BUILD.mkdir(parents=True, exist_ok=True)
    for name in names:
        build_target(name)
    stage.print_header("parser", "processor time", "inputs", "edges reached", "outcome")
    with ThreadPoolExecutor(options.jobs) as pool:
        passes = list(pool.map(lambda name: fuzz(name, options.seconds, options.minutes), names))
    return 0 if all(passes) else 1


sys.exit(main())
