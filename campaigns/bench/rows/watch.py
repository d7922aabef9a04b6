"""What a running `watch` costs."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, row

MESSAGES = 100_000


def watch(folder: Path, broker: stage.Broker, name: str = "watch") -> list[str]:
    config = {"broker": {"url": broker.url}, "sensors": [{"name": "meter"}]}
    return stage.garagectl(folder, name, config, "watch", "--json")


@contextmanager
def listening(command: list[str], broker: stage.Broker, output: Path) -> Iterator[stage.Process]:
    mqtt.exchange(broker.port, [mqtt.publish("meter", "ready", retain=True)])
    with output.open("wb") as stream, stage.Process(command, output=stream) as process:
        stage.wait_until("the first message", lambda: stage.ends_with(output, "ready"))
        yield process


def take_flood(command: list[str], broker: stage.Broker, output: Path) -> tuple[float, float, int]:
    """Processor milliseconds, peak megabytes, and how many messages it did not print."""
    with listening(command, broker, output) as process:
        values = [f"v{n}" for n in range(MESSAGES - 1)] + ["vend"]
        mqtt.exchange(broker.port, (mqtt.publish("meter", value) for value in values))
        stage.wait_until("the last message", lambda: stage.ends_with(output, "vend"))
        text = output.read_text()
        lost = MESSAGES - text.count('"source":"live"') - text.count('"payload":"v')
        return process.seconds()[0] * 1000, process.figure("VmHWM") * 1024 / 1e6, lost


@row
def flood(folder: Path) -> Iterator[Result]:
    # A stock broker drops what a reader has not taken in time, and that would hide our own losses.
    with stage.Broker(folder, "max_queued_messages 0") as broker:
        subscriber = f"mosquitto_sub -h 127.0.0.1 -p {broker.port} -t meter -F %j".split()
        rounds = [
            [
                take_flood(each, broker, folder / "out")
                for each in (watch(folder, broker), subscriber)
            ]
            for _ in range(5)
        ]
    ours, theirs = (statistics.median(pair[side][0] for pair in rounds) for side in (0, 1))
    peak, lost = (max(pair[0][column] for pair in rounds) for column in (1, 2))
    work = "`watch --json`, 100,000 changing messages: CPU"
    beside = f"`mosquitto_sub -F %j`: {theirs:.0f} ms"
    yield Result(work, f"{ours:.0f} ms", beside, ours / theirs, 1).published()
    yield Result("its memory", "", "", peak, 15, "MB").published()
    yield Result("its losses", "", "", lost, 0, "messages")


@row
def quiet(folder: Path) -> Iterator[Result]:
    with (
        stage.Broker(folder) as still,
        stage.Broker(folder) as busy,
        listening(watch(folder, still, "idle"), still, folder / "idle") as idle,
        listening(watch(folder, busy, "chatty"), busy, folder / "chatty"),
    ):
        time.sleep(5)
        seen = versions(folder / "chatty-state")
        writes: dict[str, list[float]] = {}
        wakes, start = idle.figure("voluntary_ctxt_switches"), time.monotonic()
        while (elapsed := time.monotonic() - start) < 120:
            current = versions(folder / "chatty-state")
            for file, _ in current - seen:
                # SQLite spreads a batch over its log and, now and then, its main file.
                times = writes.setdefault(file.stem, [])
                if file.stem != "history" or not times or elapsed - times[-1] > 1:
                    times.append(elapsed)
            seen = current
            mqtt.exchange(busy.port, [mqtt.publish("meter", f"{elapsed:.2f}")])
            time.sleep(0.1)
        wakes = idle.figure("voluntary_ctxt_switches") - wakes
    yield Result("an idle `watch`, 2 min", "", "", wakes / elapsed, 1, "wake-ups a second")
    most = max(map(len, writes.values())) / 2
    work = "a value that keeps changing, 2 min"
    yield Result(work, "", "", most, 1, "batches a minute for each store")


def versions(folder: Path) -> set[tuple[Path, int]]:
    files = (file for file in folder.glob("[!.]*") if file.is_file())
    return {(file, file.stat().st_mtime_ns) for file in files}
