#!/usr/bin/env python3
"""Takes a picture of the demo in tmux, for the README.

Needs tmux, rsvg-convert, pango-view, and the fonts DejaVu Sans Mono and Noto Color Emoji.
"""

import argparse
import base64
import html
import re
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 12, 23, 20, 16
BACKGROUND, FOREGROUND, FAINT = "#16181d", "#d8dee9", "#717a8a"
COLOURS = {31: "#f0717a", 32: "#8fce7a", 33: "#ebc66f", 34: "#6cb0f5", 35: "#c795e8", 36: "#5ccfd6"}
EIGHTHS = "▁▂▃▄▅▆▇█"


def capture(command: str, size: str, steps: list[str]) -> str:
    """Runs the command, takes each step (a key, or seconds to wait), and returns the screen."""
    columns, rows = size.split("x")
    with tempfile.TemporaryDirectory() as folder:
        tmux = ["tmux", "-u", "-S", f"{folder}/tmux", "-f", "/dev/null"]
        session = ["new-session", "-d", "-x", columns, "-y", rows, "-e", "LANG=C.UTF-8", command]
        subprocess.run([*tmux, *session], check=True)
        try:
            for step in steps:
                if step.endswith("s") and step[0].isdigit():
                    time.sleep(float(step[:-1]))
                else:
                    subprocess.run([*tmux, "send-keys", step], check=True)
                    time.sleep(0.05)
            return subprocess.check_output([*tmux, "capture-pane", "-ep"], text=True)
        finally:
            subprocess.run([*tmux, "kill-server"], check=False)


def emoji(glyph: str) -> str:
    """A data URL of the glyph, since rsvg-convert draws text without its colours."""
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        look = ["--font=Noto Color Emoji 48", "--background=transparent", "--margin=0"]
        subprocess.run(["pango-view", "-q", *look, "-o", file.name, "-t", glyph], check=True)
        return "data:image/png;base64," + base64.b64encode(file.read()).decode()


def shapes(screen: str) -> Iterator[str]:
    colour, weight = 39, 0
    for row, line in enumerate(screen.splitlines()):
        x, y = MARGIN, MARGIN + row * CELL_HEIGHT
        for codes, glyph in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            for code in map(int, filter(None, codes.split(";"))):
                colour = 39 if code == 0 else code if 30 <= code <= 39 else colour
                weight = code if code <= 2 else weight
            if not glyph:
                continue
            fill = COLOURS.get(colour, FAINT if weight == 2 else FOREGROUND)
            is_wide = unicodedata.east_asian_width(glyph) == "W"
            if is_wide:
                yield f'<image x="{x}" y="{y}" width="23" height="23" href="{emoji(glyph)}"/>'
            elif glyph in EIGHTHS:
                height = round(CELL_HEIGHT * (EIGHTHS.index(glyph) + 1) / 8)
                place = f'x="{x}" y="{y + CELL_HEIGHT - height}"'
                yield f'<rect {place} width="{CELL_WIDTH}" height="{height}" fill="{fill}"/>'
            elif glyph != " ":
                bold = ' font-weight="bold"' if weight == 1 else ""
                yield f'<text x="{x}" y="{y + 18}" fill="{fill}"{bold}>{html.escape(glyph)}</text>'
            x += CELL_WIDTH * (2 if is_wide else 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="the PNG file to write")
    parser.add_argument("steps", nargs="*", help="tmux's key names, and waits such as 2s")
    parser.add_argument("--size", default="100x30")
    parser.add_argument("--command", default=".build/release/garagectl demo")
    options = parser.parse_intermixed_args()
    screen = capture(options.command, options.size, options.steps or ["5s"])
    columns, rows = map(int, options.size.split("x"))
    width, height = columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN
    picture = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' font-family="DejaVu Sans Mono" font-size="{FONT_SIZE}">'
        f'<rect width="100%" height="100%" rx="10" fill="{BACKGROUND}"/>'
        f"{''.join(shapes(screen))}</svg>"
    )
    subprocess.run(["rsvg-convert", "-o", options.output], input=picture.encode(), check=True)


if __name__ == "__main__":
    main()
