"""One door's short life: a few commands, some at once, while a few things go wrong."""

import asyncio
import os
import random
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.chaos.door import TRAVEL, Door
from campaigns.chaos.network import PRESS, Network

TIMEOUT, TRAVEL_TIME, SETTLE_TIME = 2, 3, 0.15
TARGETS = {"open": "open", "close": "closed"}
# The moments that matter last microseconds, so a fault waits for the nth packet of some kind.
# An answer is the kind that a sender gets last before it presses.
CUES = [("packet", 8), ("packet", 60), ("answer", 3), ("answer", 9), ("press", 1), ("press", 2)]


@dataclass
class Run:
    """One process. Its payload is its own, so every press can be traced to whoever sent it."""

    words: list[str]
    payload: str
    process: stage.Process
    output: Path
    start: float = field(default_factory=time.monotonic)
    end: float = float("inf")
    code: int | None = None
    was_signalled: bool = False
    # Time that it could not use: stopped by a fault, or waiting for a busy processor.
    excused: float = 0

    @property
    def verb(self) -> str:
        return self.words[0]

    def signal(self, number: int) -> None:
        if self.code is None:
            os.killpg(self.process.pid, number)


@dataclass(frozen=True)
class Subject:
    """What is on trial: garagectl, or a script in its place."""

    script: Path | None = None
    preload: str = ""


Fault = Callable[["Episode", random.Random], Awaitable[None]]


class Episode:
    def __init__(self, seed: int, subject: Subject, broker: stage.Broker, folder: Path) -> None:
        self.seed, self.subject, self.broker, self.folder = seed, subject, broker, folder
        self.state_folder = folder / "disk"
        self.clock_file = folder / "clock"
        self.random = random.Random(seed)
        self.door = Door(
            f"door{seed}",
            self.random.choice(["open", "closed"]),
            has_one_switch=self.random.random() < 0.4,
            quirk=self.random.choices(["none", "deaf", "bounces"], [8, 1, 1])[0],
        )
        self.network = Network(broker.port, self.count_packets)
        self.environment = {"HOME": str(folder), "LD_PRELOAD": subject.preload}
        self.runs: list[Run] = []
        self.diary: list[tuple[float, str]] = []
        self.passed: Counter[str] = Counter()
        self.pending: list[tuple[str, int, Fault, random.Random]] = []
        self.strikes: list[asyncio.Task[None]] = []
        self.is_striking = asyncio.Lock()

    def preload(self, library: str) -> None:
        self.environment["LD_PRELOAD"] += f" {library}"

    async def play(self, faults: list[Fault]) -> None:
        serving = asyncio.create_task(self.door.serve(self.broker.port))
        await asyncio.wait_for(self.door.is_listening.wait(), 120)
        is_watched = not self.subject.script and self.random.random() < 0.4
        watching = [asyncio.create_task(self.run(["watch", "--json"]))] if is_watched else []
        groups = self.plan()
        for fault in faults:
            cue, most = self.random.choice(CUES)
            dice = random.Random(self.random.random())
            self.pending.append((cue, dice.randint(1, most), fault, dice))
        await asyncio.gather(*(self.run(words, after) for after, words in groups))
        self.pending = []
        await asyncio.gather(*self.strikes)
        for run in self.runs:
            run.was_signalled |= run.code is None
            run.signal(signal.SIGTERM)
        await asyncio.gather(*watching)
        await asyncio.sleep(TRAVEL)
        self.network.close()
        serving.cancel()

    def plan(self) -> list[tuple[float, list[str]]]:
        commands, moment = [], 0.0
        is_open = self.door.state == "open"
        for _ in range(self.random.randint(2, 3)):
            usual, opposite = ("close", "open") if is_open else ("open", "close")
            for _ in range(self.random.choice([1, 1, 1, 2, 4])):
                verb = self.random.choices([usual, opposite, "trigger"], [8, 1, 1])[0]
                options = self.random.choices([[], ["--no-wait"], ["--dry-run"]], [17, 2, 1])[0]
                is_bare = verb == "trigger" and options == ["--no-wait"]
                commands.append((moment, [verb, "door", *([] if is_bare else options)]))
            moment += self.random.choice([0.05, 0.3, 0.8, 1.5, TRAVEL_TIME + 0.2, TRAVEL_TIME + 2])
            is_open = not is_open
        return commands

    async def count_packets(self, data: bytes) -> None:
        answer = mqtt.CONNACK if self.subject.script else mqtt.UNSUBACK
        for header, body in mqtt.take_packets(bytearray(data)):
            self.passed.update(packet=1, answer=header == answer, press=len(PRESS.findall(body)))
        due = [entry for entry in self.pending if entry[1] <= self.passed[entry[0]]]
        self.pending = [entry for entry in self.pending if entry not in due]
        for _, _, fault, dice in due:
            self.diary.append((time.monotonic(), f"fault {fault.__name__}"))
            self.strikes.append(asyncio.ensure_future(fault(self, dice)))
        if due:
            await asyncio.sleep(0)
        async with self.is_striking:
            pass

    async def run(self, words: list[str], after: float = 0) -> None:
        await asyncio.sleep(after)
        name = f"run{len(self.runs)}"
        payload, output = f"<press {self.seed} {name}>", self.folder / f"{name}.out"
        with output.open("wb") as stream:
            process = stage.Process(self.command(words, name, payload), self.environment, stream)
        run = Run(words, payload, process, output)
        self.runs.append(run)
        loop, ended = asyncio.get_running_loop(), asyncio.Event()
        handle = os.pidfd_open(process.pid)
        loop.add_reader(handle, ended.set)
        guard = loop.call_later(120, run.signal, signal.SIGKILL)
        await ended.wait()
        guard.cancel()
        loop.remove_reader(handle)
        os.close(handle)
        self.network.catch_up()
        run.excused += process.seconds()[1]
        run.end, run.code = time.monotonic(), process.wait()

    def command(self, words: list[str], name: str, payload: str) -> list[str]:
        topics = [self.door.state_topic, self.door.command_topic]
        if self.subject.script:
            return [str(self.subject.script), str(self.network.port), *topics, payload, *words]
        door = {
            "name": "door",
            "state_topic": topics[0],
            "command_topic": topics[1],
            "payload_toggle": payload,
            "travel_time": TRAVEL_TIME,
            "settle_time": SETTLE_TIME,
        }
        config = {
            "broker": {"url": f"mqtt://127.0.0.1:{self.network.port}"},
            "state_dir": str(self.state_folder),
            "doors": [door],
        }
        limit = [] if words[0] == "watch" else ["--timeout", str(TIMEOUT)]
        return stage.garagectl(self.folder, name, config, *words, *limit)

    def story(self) -> str:
        """All that happened, in order."""
        lines = self.diary + [(moment, f"door is {state}") for moment, state in self.door.history]
        lines += [(moment, f"{payload} left") for payload, moment in self.network.departures]
        lines += [(press.time, f"{press.payload} arrived") for press in self.door.presses]
        for run in self.runs:
            said = "" if run.verb == "watch" else run.output.read_text(errors="replace").strip()
            lines.append((run.start, f"{run.output.stem} starts: {' '.join(run.words)}"))
            lines.append((run.end, f"{run.output.stem} exits {run.code}: {said[:300]}"))
        start = self.door.history[0][0]
        title = f"seed {self.seed}, one switch {self.door.has_one_switch}, quirk {self.door.quirk}"
        return "\n".join([title, *(f"  {at - start:6.3f} {text}" for at, text in sorted(lines))])


async def call(*arguments: str) -> None:
    await asyncio.to_thread(subprocess.run, arguments, check=True, env={"PATH": stage.PATH})
