"""Switches on each fault in faults/, and fails unless a judge of the simulation catches it."""

import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from campaigns.mutants import scratch

# How many seeds one run takes.
BATCH = {"households": 5, "races": 100, "rules": 5}
FLAGS = {"households": [], "races": ["--races", "1"], "rules": ["--firings", "1"]}


@dataclass(frozen=True)
class Batch:
    judge: str
    seed: int


@cache
def findings(program: Path, batch: Batch, fault: str) -> dict[str, str]:
    """An example of each kind of finding. With an empty name, no fault is switched on."""
    flags = ["--seed", str(batch.seed), "--batch", str(BATCH[batch.judge])]
    flags += FLAGS[batch.judge]
    run = subprocess.run([program, *flags], env={"PLANTED": fault}, capture_output=True, check=True)
    rows = json.loads(run.stdout)
    return {kind: row["examples"][0] for kind, row in rows.items() if row.get("examples")}


def expectation(patch: Path) -> tuple[str, str]:
    """The judge, and the start of the row in which it must count the fault. No other row will do."""
    match = re.search(r"(?m)^Caught in (households|races|rules) as: (.+)$", patch.read_text())
    if not match:
        sys.exit(f"{patch.name} needs a line such as 'Caught in households as: second presses'.")
    return match[1], match[2]


def hunt(program: Path, patch: Path, seeds: dict[str, range]) -> tuple[bool, list[Batch]]:
    """Whether the fault was caught, and the batches that it took."""
    judge, sign = expectation(patch)
    tried = []
    for seed in seeds[judge][:: BATCH[judge]]:
        tried.append(Batch(judge, seed))
        found = findings(program, tried[-1], patch.stem)
        # What the same seeds show without the fault is not its doing.
        for kind in found:
            if kind.startswith(sign) and kind not in findings(program, tried[-1], ""):
                print(f"caught  {patch.stem}: {found[kind]}", flush=True)
                return True, tried
    print(f"MISSED  {patch.stem}, in {len(seeds[judge])} {judge}", flush=True)
    return False, tried


def main() -> int:
    patches = sorted((scratch.HERE / "faults").glob("*.patch"))
    parser = argparse.ArgumentParser(prog="make mutants", description=__doc__)
    parser.add_argument("names", nargs="*", help="the faults to try (all)")
    parser.add_argument("--from", dest="first", type=int, default=1, help="the first seed (1)")
    parser.add_argument("--households", type=int, default=1000, help="the most to try (1000)")
    parser.add_argument("--races", type=int, default=10000, help="the most to try (10000)")
    parser.add_argument("--rules", type=int, default=500, help="the most homes to try (500)")
    parser.add_argument("--workers", type=int, default=2, help="how many run at once (2)")
    options = parser.parse_args()
    if unknown := set(options.names) - {patch.stem for patch in patches}:
        parser.error(f"there is no fault named {', '.join(sorted(unknown))}")
    chosen = [patch for patch in patches if patch.stem in options.names or not options.names]
    seeds = {judge: range(options.first, options.first + vars(options)[judge]) for judge in BATCH}

    program = scratch.build(patches)
    with ThreadPoolExecutor(options.workers) as pool:
        hunts = list(pool.map(lambda patch: hunt(program, patch, seeds), chosen))
        tried = {batch for _, batches in hunts for batch in batches}
        controls = list(pool.map(lambda batch: findings(program, batch, ""), tried))
    unplanted = sorted(f"{text} ({kind})" for found in controls for kind, text in found.items())
    for finding in unplanted:
        print(f"FOUND with no fault switched on: {finding}")
    caught = sum(is_caught for is_caught, _ in hunts)
    print(f"{caught} of {len(chosen)} caught. The same seeds show {len(unplanted)} without them.")
    return 0 if caught == len(chosen) and not unplanted else 1


if __name__ == "__main__":
    sys.exit(main())
