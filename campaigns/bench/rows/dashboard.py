"""What the dashboard costs, and how soon it answers a key."""

import os
import random
import select
import socket
import statistics
import subprocess
import termios
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, row

TILES, RATE, KEYS = 1000, 10_000, 200
FRAME_START = b"\x1b[?2026h"


class Screen:
    """The far side of the dashboard's terminal."""

    def __init__(self, terminal: int, process: subprocess.Popen[bytes]) -> None:
        self.terminal = terminal
        self.folder = Path(f"/proc/{process.pid}")
        self.output = bytearray()

    def read(self, seconds: float, until: bytes | None = None) -> None:
        deadline, start = time.monotonic() + seconds, len(self.output)
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self.terminal], [], [], left)[0]:
                self.output += os.read(self.terminal, 1 << 16)
                if until and self.output.find(until, start) >= 0:
                    return
        if until:
            raise TimeoutError(f"the dashboard never showed {until!r}")

    def answer_time(self) -> float:
        """Milliseconds from `?` to the last row of the help."""
        start = time.perf_counter()
        os.write(self.terminal, b"?")
        self.read(30, until=b"closes")
        return (time.perf_counter() - start) * 1000

    def processor_seconds(self) -> float:
        return int((self.folder / "schedstat").read_text().split()[0]) / 1e9

    def frames(self) -> int:
        return self.output.count(FRAME_START)


@contextmanager
def dashboard(folder: Path, broker: stage.Broker, tiles: int) -> Iterator[Screen]:
    sensors = [{"name": f"s{n}"} for n in range(tiles)]
    command = stage.garagectl(
        folder, "tiles", {"broker": {"url": broker.url}, "sensors": sensors}, "watch"
    )
    near, far = os.openpty()
    termios.tcsetwinsize(near, (50, 160))
    environment = {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
    with subprocess.Popen(command, stdin=far, stdout=far, stderr=far, env=environment) as process:
        try:
            screen = Screen(near, process)
            screen.read(30, until=b"q")
            screen.read(2)
            yield screen
        finally:
            process.kill()
            os.close(near)
            os.close(far)


def pour(port: int, stop: Event) -> float:
    """Publishes changing values to every tile at a steady rate, and returns the rate reached."""
    with socket.create_connection(("127.0.0.1", port)) as link:
        link.sendall(mqtt.connect())
        start, sent = time.monotonic(), 0
        while not stop.wait(0.005):
            due = int((time.monotonic() - start) * RATE)
            batch = (mqtt.publish(f"s{n % TILES}", str(n % 997)) for n in range(sent, due))
            link.sendall(b"".join(batch))
            sent = due
        return sent / (time.monotonic() - start)


@row
def dashboard_flood(folder: Path) -> Iterator[Result]:
    stop, pauses, times = Event(), random.Random(1), []
    with (
        stage.Broker(folder, "max_queued_messages 0") as broker,
        dashboard(folder, broker, TILES) as screen,
        ThreadPoolExecutor() as pool,
    ):
        rate = pool.submit(pour, broker.port, stop)
        try:
            start, drawn, used = time.monotonic(), screen.frames(), screen.processor_seconds()
            for _ in range(KEYS):
                screen.read(pauses.uniform(0.1, 0.2))
                times.append(screen.answer_time())
                os.write(screen.terminal, b"x")
            elapsed = time.monotonic() - start
            frames = (screen.frames() - drawn) / elapsed
            share = (screen.processor_seconds() - used) / elapsed * 100
        finally:
            stop.set()
    work = f"dashboard, {TILES:,} tiles, {rate.result():,.0f} messages a second: a key's answer"
    spread = f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
    yield Result(work, spread, "", statistics.quantiles(times, n=100)[98], 50, "ms (99%)")
    yield Result("its frames", "", "", frames, 30, "a second")
    yield Result("its processor time", "", "", share, None, "% of a core")


@row
def dashboard_idle(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as broker, dashboard(folder, broker, 24) as screen:
        # Live values, so that each tile has an age to keep true.
        mqtt.exchange(broker.port, (mqtt.publish(f"s{n % 24}", str(n % 37)) for n in range(960)))
        screen.read(5)
        used = screen.processor_seconds()
        screen.read(120)
        share = (screen.processor_seconds() - used) / 120 * 100
    yield Result("an idle dashboard, 24 tiles, 2 min", "", "", share, 0.1, "% of a core")
