"""Kills a watcher in the middle of a write to the history, again and again, and checks the file."""

import argparse
import contextlib
import fcntl
import os
import random
import signal
import sqlite3
import struct
import sys
import tempfile
import time
from pathlib import Path

from campaigns import mqtt, stage

FLOCK = "hhqqi"
# Whoever writes to a database with a write-ahead log locks this byte of its -shm file.
WRITE_LOCK = 120


def is_writing(file: Path) -> bool:
    with contextlib.suppress(FileNotFoundError), open(f"{file}-shm", "rb") as shared:
        query = struct.pack(FLOCK, fcntl.F_WRLCK, os.SEEK_SET, WRITE_LOCK, 1, 0)
        kind: int = struct.unpack(FLOCK, fcntl.fcntl(shared, fcntl.F_GETLK, query))[0]
        return kind != fcntl.F_UNLCK
    return False


def kill_in_a_write(command: list[str], port: int, file: Path, dice: random.Random) -> bool:
    """Returns whether the watcher held the write lock when it died."""
    flaps = [mqtt.publish("left", state, retain=True) for state in ("open", "closed") * 10]
    log = Path(f"{file}-wal")
    with stage.Process(command) as watcher:
        # The lock is also taken to recover the log, so wait until this watcher has added to it.
        began = log.stat().st_mtime_ns if log.exists() else 0
        stage.wait_until("a write", lambda: log.exists() and log.stat().st_mtime_ns != began)
        for _ in range(20):
            mqtt.exchange(port, flaps)
            deadline = time.monotonic() + 0.02
            while time.monotonic() < deadline and not is_writing(file):
                os.sched_yield()
            time.sleep(dice.random() / 2000)
            watcher.send_signal(signal.SIGSTOP)
            os.waitpid(watcher.pid, os.WUNTRACED)
            if is_writing(file):
                return True
            watcher.send_signal(signal.SIGCONT)
    return False


def check(file: Path) -> tuple[str, int]:
    """Read-only, so that the next watcher finds the log as the kill left it."""
    with contextlib.closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as database:
        verdict = database.execute("PRAGMA integrity_check").fetchone()[0]
        return verdict, database.execute("SELECT count(*) FROM events").fetchone()[0]


def main() -> int:
    parser = argparse.ArgumentParser(prog="make kills", description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    wanted, dice = parser.parse_args().kills, random.Random(1)
    kills = events = 0
    with tempfile.TemporaryDirectory(prefix="kills-") as name, stage.Broker(Path(name)) as broker:
        config = {"broker": {"url": broker.url}, "doors": [{"name": "left", "state_topic": "left"}]}
        command = stage.garagectl(Path(name), "home", config, "watch", "--plain")
        file = Path(name, "home-state/history.sqlite")
        while kills < wanted:
            kills += kill_in_a_write(command, broker.port, file, dice)
            verdict, count = check(file)
            if verdict != "ok" or count < events or list(file.parent.glob("*.damaged*")):
                print(f"after {kills} kills: {verdict}; {events} events became {count}")
                return 1
            events = count
    print(f"{kills} kills in mid-write, each with a clean integrity check; {events} events")
    print(stage.machine())
    return 0


sys.exit(main())
