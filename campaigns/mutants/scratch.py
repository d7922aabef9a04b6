"""Builds the simulation from a copy of the project that has every patch."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from campaigns import stage

HERE = Path(__file__).parent
COPY = stage.PROJECT / ".build/mutants"
PARTS = ["Sources", "Tests", "campaigns/simulation", "scripts/link"]


def build(patches: list[Path]) -> Path:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in PARTS:
            shutil.copytree(stage.PROJECT / part, folder / part)
        shutil.copy(stage.PROJECT / "Package.swift", folder)
        # Each module that a patch changes gets a switch of its own.
        texts = "".join(patch.read_text() for patch in patches)
        for module in set(re.findall(r"(?m)^\+\+\+ b/(Sources/\w+/\w+)/", texts)):
            shutil.copy(HERE / "Planted.swift", folder / module)
        if stale := [patch.name for patch in patches if not applies(patch, folder)]:
            sys.exit(f"These no longer fit the sources, and need mending: {', '.join(stale)}")
        update(COPY, folder)
    product = ["-c", "release", "--product", "simulate-households"]
    if subprocess.run(["swift", "build", "--package-path", COPY, *product], check=False).returncode:
        sys.exit("The patched copy does not build.")
    return COPY / ".build/release/simulate-households"


def applies(patch: Path, folder: Path) -> bool:
    flags = ["--strip=1", "--batch", "--forward", "--quiet", "--no-backup-if-mismatch"]
    result = subprocess.run(["patch", *flags, "--input", patch], cwd=folder, check=False)
    return result.returncode == 0


def update(copy: Path, source: Path) -> None:
    """Touches only what differs, so that the next build is short."""
    wanted = {path.relative_to(source) for path in source.rglob("*") if path.is_file()}
    for path in (path for part in PARTS for path in (copy / part).rglob("*")):
        if path.is_file() and path.relative_to(copy) not in wanted:
            path.unlink()
    for name in wanted:
        content, target = (source / name).read_bytes(), copy / name
        if not target.exists() or target.read_bytes() != content:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
