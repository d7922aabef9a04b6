"""The history after one year and after ten: its size, and how long a question takes."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, median_times, row

SENSORS, DAY = 50, 86400
NAMES = [f"sensor{n}" for n in range(SENSORS)]
STEPS = "WITH RECURSIVE steps(n) AS (SELECT ?1 UNION ALL SELECT n + 1 FROM steps WHERE n + 1 < ?2)"


def watch_once(command: list[str], broker: stage.Broker, folder: Path) -> None:
    """The program itself makes the file and its devices."""
    with (folder / "out").open("wb") as out, stage.Process(command, output=out) as watcher:
        stage.wait_until("the door", lambda: stage.ends_with(folder / "out", "closed"))
        mqtt.exchange(broker.port, [mqtt.publish(name, "7.25") for name in NAMES])
        stage.wait_until("the numbers", lambda: (folder / "out").read_text().count("7.25") >= 50)
        watcher.terminate()
        watcher.wait()


def add_numbers(database: sqlite3.Connection, table: str, first: int, last: int) -> None:
    """In a watcher's order, all sensors for each step, since that decides how full pages get."""
    extremes = "NULL, NULL" if table == "minutes" else "10.1 + n % 7, 30.1 + n % 7"
    database.execute(
        f"{STEPS} INSERT OR IGNORE INTO {table} SELECT id, n, 20.1 + n % 9, {extremes}"
        " FROM steps CROSS JOIN devices WHERE kind = 'sensor'",
        (first, last),
    )


def add_openings(database: sqlite3.Connection, first: int, last: int) -> None:
    """Four a day, each with two commands and four states, and a new watcher every day."""
    (door,) = database.execute("SELECT id FROM devices WHERE kind = 'door'").fetchone()
    steps = [
        (0, "command", None, None, "open", 0, "cron", 1),
        (1, "state", "opening", "closed", None, None, None, 0),
        (12, "state", "open", "opening", None, None, None, 0),
        (200, "command", None, None, "close", 0, "cron", 1),
        (201, "state", "closing", "open", None, None, None, 0),
        (212, "state", "closed", "closing", None, None, None, 0),
    ]
    database.executemany(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 1)",
        (
            (door, (start + delay) * 10**6, *rest)
            for start in range(first + 600, last - 600, DAY // 4)
            for delay, *rest in steps
        ),
    )
    database.executemany(
        "INSERT INTO watches VALUES (?, 1, ?, ?, NULL, NULL, 1)",
        ((str(day), day * 10**6, (day + DAY - 60) * 10**6) for day in range(first, last, DAY)),
    )


@row
def history(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as broker:
        door = {"name": "left", "state_topic": "left"}
        sensors = [{"name": name} for name in NAMES]
        config = {"broker": {"url": broker.url}, "doors": [door], "sensors": sensors}
        mqtt.exchange(broker.port, [mqtt.publish("left", "closed", retain=True)])
        watch_once(stage.garagectl(folder, "home", config, "watch", "--json"), broker, folder)
    file, now = folder / "home-state/history.sqlite", int(time.time()) - 3600
    sizes = []
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("DELETE FROM minutes")
        add_numbers(database, "minutes", (now - 30 * DAY) // 60, now // 60)
        start = now - 3650 * DAY
        for days in (335, 3620 - 335):
            add_numbers(database, "hours", start // 3600, start // 3600 + days * 24)
            add_openings(database, start, start + days * DAY)
            start += days * DAY
            database.commit()
            sizes.append(file.stat().st_size / 1e6)
        add_openings(database, start, now)
        database.commit()
        database.execute("PRAGMA journal_mode = WAL")
    yield Result("the history of 50 sensors and a door after a year", "", "", sizes[0], 80, "MB")
    yield Result("each further year", "", "", (sizes[1] - sizes[0]) / 9, 25, "MB")
    for name, kind in (("left", "a door"), ("sensor7", "a number")):
        forms: list[list[str]] = [[], ["--graph"], ["--json"], ["--csv"]]
        for since, work in (("1d", "a day of ten years"), ("3650d", "all ten years")):
            words = ["history", name, "--since", since]
            commands = [stage.garagectl(folder, "home", config, *words, *form) for form in forms]
            times = median_times(*commands, runs=7)
            each = "list {:.0f}, graph {:.0f}, JSON {:.0f}, CSV {:.0f} ms".format(*times)
            result = Result(f"`history` of {kind}: {work}", each, "", max(times), 100, "ms")
            yield result if since == "1d" else result.published()
