"""What a watcher writes to its disk, in whole pages, as the kernel counts it."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, row

# The slowest saves come every five minutes.
WARM_UP, PERIOD = 30, 300
HOOK = [{"name": "hook", "type": "command", "command": ["true"]}]

Meter = Callable[[], tuple[float, int]]


@contextmanager
def metered(
    folder: Path, broker: stage.Broker, name: str, house: Mapping[str, object]
) -> Iterator[Meter]:
    """Runs a watcher. The meter gives its megabytes and fsyncs since the meter was last read."""
    pipe, own = folder / f"{name}.pipe", folder / name
    own.mkdir()
    os.mkfifo(pipe)
    library = stage.compile_c(
        Path(__file__).parent.parent / "count_syncs.c", own, "-shared", "-fPIC"
    )
    config = {"broker": {"url": broker.url}, "notifiers": HOOK, **house}
    watch = stage.garagectl(folder, name, config, "watch", "--plain")
    log = folder / f"{name}-state/garagectl.log"
    with (
        open(os.open(pipe, os.O_RDWR | os.O_NONBLOCK), "rb", 0) as syncs,
        stage.Process(watch, {"LD_PRELOAD": library, "SYNCS": str(pipe)}) as process,
    ):
        stage.wait_until("the watcher", lambda: log.exists() and "connected" in log.read_text())
        total = 0

        def read() -> tuple[float, int]:
            nonlocal total
            words = Path(f"/proc/{process.pid}/io").read_text().split()
            before, total = total, int(words[words.index("write_bytes:") + 1])
            return (total - before) / 1e6, len(syncs.read(65536) or b"")

        yield read


def storm_size(folder: Path, count: int) -> float:
    sensors = [{"name": f"s{n}", "availability_topic": f"a{n}"} for n in range(count)]
    house = {"sensors": sensors, "alerts": [{"device": "s*", "state": "offline"}]}
    with stage.Broker(folder) as broker:
        mqtt.exchange(broker.port, [mqtt.publish(f"s{n}", "on", retain=True) for n in range(count)])
        with metered(folder, broker, f"storm{count}", house) as read:
            time.sleep(6)
            read()
            for number in range(count):
                mqtt.exchange(broker.port, [mqtt.publish(f"a{number}", "offline", retain=True)])
                time.sleep(0.01)
            time.sleep(6)
            return read()[0]


@row
def storm(folder: Path) -> Iterator[Result]:
    many, few = storm_size(folder, 1000), storm_size(folder, 100)
    work = "written when 1,000 devices go offline, 10 ms apart"
    yield Result(work, f"{many:.1f} MB", f"100: {few:.1f} MB", many / few, 12)


def hourly(
    folder: Path, name: str, house: Mapping[str, object], news: Callable[[int], dict[str, str]]
) -> tuple[float, float]:
    """Megabytes and fsyncs an hour. `news` gives the messages of each half second."""
    with stage.Broker(folder) as broker, metered(folder, broker, name, house) as read:
        start = time.monotonic()
        for step in range(2 * (WARM_UP + PERIOD)):
            if step == 2 * WARM_UP:
                read()
            messages = [mqtt.publish(*item, retain=True) for item in news(step).items()]
            mqtt.exchange(broker.port, messages)
            time.sleep(max(0, start + (step + 1) / 2 - time.monotonic()))
        megabytes, syncs = read()
    return megabytes * 3600 / PERIOD, syncs * 3600 / PERIOD


def flap(step: int) -> dict[str, str]:
    return {"left": "open" if step % 2 else "closed"}


def ordinary(step: int) -> dict[str, str]:
    """Each of 40 numbers comes every 20 s, and each of 10 contacts changes every 5 minutes."""
    contacts = {f"s{40 + step // 60 % 10}": "on" if step // 600 % 2 else "off"}
    return {f"s{step % 40}": str(step % 97), **(contacts if step % 60 == 0 else {})}


@row
def wear(folder: Path) -> Iterator[Result]:
    door = {
        "doors": [{"name": "left", "state_topic": "left", "command_topic": "left/set"}],
        "alerts": [{"device": "left", "state": "open", "for": "10m"}],
    }
    sensors = {
        "sensors": [{"name": f"s{n}"} for n in range(50)],
        "alerts": [{"device": "s0", "above": 100}],
    }
    with ThreadPoolExecutor() as pool:
        flapping = pool.submit(hourly, folder, "flapping", door, flap)
        home = pool.submit(hourly, folder, "home", sensors, ordinary)
    megabytes, syncs = flapping.result()
    yield Result("written by a door that flaps twice a second", "", "", megabytes, 20, "MB/h")
    yield Result("its fsyncs", "", "", syncs, 600, "an hour")
    yield Result("written by a home of 50 sensors", "", "", home.result()[0], 10, "MB/h")
