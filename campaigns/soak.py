"""Runs `watch` through a flood, many reconnects and a huge payload, and sees that nothing grows."""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from campaigns import mqtt, stage

BATCH = 10_000
# What the allocator may still take after the first tenth of a run.
ALLOWED_GROWTH_KIB = 512


class Watch:
    """A running `watch --json`, whose output is counted and dropped."""

    MARKS = (b'"source":"live"', b'"state":"up"', b'"state":"down"', b"256 KiB")

    def __init__(self, process: stage.Process) -> None:
        self.process = process
        self.counts: Counter[bytes] = Counter()
        threading.Thread(target=self.count, daemon=True).start()

    def count(self) -> None:
        assert self.process.stdout
        rest = b""
        while data := os.read(self.process.stdout.fileno(), 1 << 20):
            lines, _, rest = (rest + data).rpartition(b"\n")
            self.counts.update({mark: lines.count(mark) for mark in self.MARKS})

    def wait_for(self, mark: bytes, count: int) -> None:
        stage.wait_until(f"{count} times {mark.decode()}", lambda: self.counts[mark] >= count)

    def size(self) -> tuple[int, int]:
        """KiB of memory that is its own, and open descriptors."""
        return self.process.figure("RssAnon"), len(os.listdir(f"/proc/{self.process.pid}/fd"))


LIVE, UP, DOWN, DROPPED = Watch.MARKS


@contextmanager
def watching(folder: Path, broker: stage.Broker, **environment: str) -> Iterator[Watch]:
    config = {
        "broker": {"url": broker.url, "keep_alive": 60000},
        "doors": [{"name": "door", "state_topic": "door", "command_topic": "door/set"}],
        "sensors": [{"name": "meter"}, {"name": "probe", "json_path": "a.b", "expire_after": 60}],
    }
    command = stage.garagectl(folder, str(broker.port), config, "watch", "--json")
    with stage.Process(command, environment, subprocess.PIPE) as process:
        watch = Watch(process)
        watch.wait_for(UP, 1)
        yield watch
        process.terminate()
        if process.wait(60) != 0:
            sys.exit(f"watch ended with {process.returncode}")


def stays_flat(title: str, watch: Watch, steps: int, step: Callable[[int], None]) -> bool:
    sizes = []
    for number in range(1, steps + 1):
        step(number)
        sizes.append(watch.size())
    # The least of a few samples, since one may fall into a save or a burst.
    early, late = sizes[steps // 10 :][:10], sizes[-10:]
    (before, had), (after, has) = (map(min, zip(*part, strict=True)) for part in (early, late))
    is_flat: bool = after <= before + ALLOWED_GROWTH_KIB and has <= had
    outcome = "flat" if is_flat else "GROWS"
    stage.print_row(title, f"{before} to {after} KiB", f"{had} to {has}", outcome)
    return is_flat


def flood(folder: Path, messages: int) -> bool:
    def message(number: int) -> bytes:
        if number % 4 == 0:
            return mqtt.publish("door", ["opening", "open", "closing", "closed"][number // 4 % 4])
        if number % 4 == 1:
            return mqtt.publish("probe", f'{{"a":{{"b":{number}}}}}')
        return mqtt.publish("meter", f"a value that is new: {number}")

    with stage.Broker(folder, "max_queued_messages 0") as broker, watching(folder, broker) as watch:

        def step(number: int) -> None:
            mqtt.exchange(broker.port, map(message, range((number - 1) * BATCH, number * BATCH)))
            watch.wait_for(LIVE, number * BATCH)

        return stays_flat(f"{messages:,} messages, none lost", watch, messages // BATCH, step)


def reconnects(folder: Path, count: int) -> bool:
    # The back-off would make this last for hours, so the program's clocks run fast.
    fast = {"LD_PRELOAD": str(stage.faketime_library()), "FAKETIME": "+0 x100"}
    with stage.Broker(folder) as broker, watching(folder, broker, **fast) as watch:

        def step(_: int) -> None:
            ups = watch.counts[UP]
            broker.stop()
            broker.start()
            watch.wait_for(UP, ups + 1)
            mqtt.exchange(broker.port, [mqtt.publish("door", "open")])
            time.sleep(0.06)

        return stays_flat(f"{count:,} broker restarts", watch, count, step)


def huge_payload(folder: Path) -> bool:
    with stage.Broker(folder) as broker:
        mqtt.exchange(broker.port, [mqtt.publish("meter", "x" * 100_000_000, retain=True)])
        with watching(folder, broker) as watch:
            watch.wait_for(DROPPED, 1)
            mqtt.exchange(broker.port, [mqtt.publish("door", "open")])
            watch.wait_for(LIVE, 1)
            (memory, descriptors), peak = watch.size(), watch.process.figure("VmHWM")
            is_calm = watch.counts[DOWN] == 0
    outcome = "dropped with a warning, link kept" if is_calm else "LOST THE LINK"
    stage.print_row("100 MB retained", f"{memory} KiB after a peak of {peak}", descriptors, outcome)
    return is_calm


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m campaigns.soak", description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000_000)
    parser.add_argument("--reconnects", type=int, default=1000)
    options = parser.parse_args()
    if options.messages < BATCH or options.reconnects < 1:
        parser.error(f"it takes at least {BATCH} messages and one reconnect")
    stage.print_header("work", "heap", "descriptors", "outcome")
    with tempfile.TemporaryDirectory(prefix="soak-") as name:
        folder = Path(name)
        passes = [
            huge_payload(folder),
            reconnects(folder, options.reconnects),
            flood(folder, options.messages),
        ]
    print(stage.machine())
    return 0 if all(passes) else 1


sys.exit(main())
