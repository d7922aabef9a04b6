"""What counts as wrong, judged from the door, the wire and the disk, not from what was printed."""

import contextlib
import json
import shutil
import sqlite3
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from campaigns.chaos.episode import SETTLE_TIME, TARGETS, TIMEOUT, TRAVEL_TIME, Episode, Run

UNASKED = "presses that nobody asked for"
SECOND = "second presses"
LATE = "presses that left after the sender had ended"
ELSEWHERE = "exit 0 with the door elsewhere"
SENT = "exits 3 to 5 with something sent"
OVERDUE = "runs past their deadline"
DAMAGED = "damaged files"
CRASHED = "crashes and other exit codes"
WRONGS = [UNASKED, SECOND, LATE, ELSEWHERE, SENT, OVERDUE, DAMAGED, CRASHED]
HELD = "presses that the network or broker held for over 1 s"

# The deadline, the travel, a settling before and after it, and the last round trip.
LONGEST_RUN = TIMEOUT + TRAVEL_TIME + 2 * SETTLE_TIME + 3
# The note is written up to a second before the press, which may need another to get out.
SURELY_MOVING = TRAVEL_TIME - 2


def judge(episode: Episode, retained: list[str], lag: float) -> Counter[str]:
    """`retained` is what the command topic holds. `lag` is how long this script was held up."""
    left = dict(reversed(episode.network.departures))
    presses = episode.door.presses
    counts = Counter({"presses": len(presses), UNASKED: len(retained)})
    counts[HELD] = sum(press.time - left.get(press.payload, press.time) > 1 for press in presses)
    counts[SECOND] = second_presses(episode)
    counts[DAMAGED] = sum(is_damaged(file) for file in episode.state_folder.rglob("*"))
    counts[UNASKED] += len({press.payload for press in presses} - {r.payload for r in episode.runs})
    for run in episode.runs:
        has_sent = run.payload in left
        counts[UNASKED] += has_sent and is_unasked(run, episode, left[run.payload])
        counts[LATE] += has_sent and left[run.payload] > run.end
        counts[SENT] += has_sent and run.code in (3, 4, 5)
        counts[CRASHED] += run.code not in (0, 3, 4, 5, 6) and not is_our_doing(run)
        if run.verb != "watch":
            counts["commands"] += 1
            counts["signalled" if is_our_doing(run) else f"exit {run.code}"] += 1
            counts[ELSEWHERE] += run.code == 0 and is_elsewhere(run, episode)
            counts[OVERDUE] += run.end - run.start - run.excused - lag > LONGEST_RUN
    return counts


def is_our_doing(run: Run) -> bool:
    return run.was_signalled and run.code in (-2, -9, -15, 130, 143)


def is_unasked(run: Run, episode: Episode, left: float) -> bool:
    """A press from a run that may not press, or one that must move the door the wrong way."""
    if run.verb == "watch" or "--dry-run" in run.words:
        return True
    return set(episode.door.states(run.start, left)) == {TARGETS.get(run.verb)}


def second_presses(episode: Episode) -> int:
    """Presses that were repeated, or left before the door had finished with the one before."""
    door, departures = episode.door, episode.network.departures
    arrived = {press.payload: press.time for press in reversed(door.presses)}
    count = len(door.presses) - len(arrived) + len(departures) - len(dict(departures))
    for (earlier, start), (_, end) in pairwise(departures):
        since = door.states(arrived.get(earlier, end), end)[1:]
        has_finished = arrived.get(earlier, end) < end and since[-1:] in (["open"], ["closed"])
        count += end - start < SURELY_MOVING and not has_finished
    return count


def is_elsewhere(run: Run, episode: Episode) -> bool:
    """Whether the door was never at the target during the run, or since the run's own press."""
    if run.verb not in TARGETS or len(run.words) > 2:
        return False
    door = episode.door
    start = dict(episode.network.departures).get(run.payload, run.start)
    return TARGETS[run.verb] not in map(door.shown, door.states(start, run.end))


def is_sound(database: Path) -> bool:
    """Checks a copy, since recovering its log takes room that a full disk lacks."""
    with tempfile.TemporaryDirectory() as folder:
        for part in (database, Path(f"{database}-wal"), Path(f"{database}-journal")):
            if part.exists():
                shutil.copy(part, folder)
        try:
            with contextlib.closing(sqlite3.connect(Path(folder, database.name))) as copy:
                return copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        except sqlite3.DatabaseError:
            return False


def is_damaged(file: Path) -> bool:
    """A hidden file is the draft of a save that was killed; nothing reads it."""
    if not file.is_file() or file.name.startswith("."):
        return False
    if file.suffix.startswith(".sqlite"):
        return file.suffix == ".sqlite" and not is_sound(file)
    try:
        text = file.read_text()
        if file.suffix == ".json":
            json.loads(text)
    except ValueError:
        return True
    if file.suffix == ".log":
        return len(text) > 15_000 or text[-1:] not in ("", "\n")
    return "damaged" in file.name
