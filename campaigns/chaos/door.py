"""A door behind a push button: any message starts a standing door, and stops a moving one."""

import asyncio
import contextlib
import time
from dataclasses import dataclass

from campaigns import mqtt

TRAVEL = 0.4


@dataclass(frozen=True)
class Press:
    payload: str
    time: float
    found: str


class Door:
    """`quirk` is "none", "deaf", or "bounces": it touches the ground and goes up again."""

    def __init__(self, name: str, state: str, *, has_one_switch: bool, quirk: str) -> None:
        self.state_topic, self.command_topic = f"{name}/state", f"{name}/set"
        self.has_one_switch, self.quirk = has_one_switch, quirk
        self.history = [(time.monotonic(), state)]
        self.presses: list[Press] = []
        self.is_listening = asyncio.Event()
        self.was_rising = state == "open"
        self.arrival: asyncio.TimerHandle | None = None
        self.writer: asyncio.StreamWriter | None = None

    @property
    def state(self) -> str:
        return self.history[-1][1]

    def shown(self, state: str) -> str:
        return "open" if self.has_one_switch and state != "closed" else state

    def states(self, start: float, end: float) -> list[str]:
        """Where it really was during that time."""
        before = [state for moment, state in self.history if moment <= start][-1:]
        return before + [state for moment, state in self.history if start < moment <= end]

    async def serve(self, port: int) -> None:
        while True:
            with contextlib.suppress(OSError):
                reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
                with contextlib.closing(self.writer):
                    self.writer.write(mqtt.connect() + mqtt.subscribe(self.command_topic))
                    self.report(self.state)
                    self.writer.write(mqtt.packet(mqtt.PINGREQ))
                    await self.listen(reader)
            await asyncio.sleep(0.05)

    async def listen(self, reader: asyncio.StreamReader) -> None:
        buffer = bytearray()
        while data := await reader.read(4096):
            buffer += data
            for header, body in mqtt.take_packets(buffer):
                if header == mqtt.PINGRESP:
                    self.is_listening.set()
                elif header & 0xF0 == mqtt.PUBLISH:
                    self.press(mqtt.payload_of(body))

    def press(self, payload: str) -> None:
        self.presses.append(Press(payload, time.monotonic(), self.state))
        if self.quirk == "deaf":
            return
        if self.arrival:
            self.arrival.cancel()
            self.arrival = None
            self.enter("stopped")
        else:
            self.travel(rising=not self.was_rising)

    def travel(self, *, rising: bool) -> None:
        self.was_rising = rising
        self.enter("opening" if rising else "closing")
        self.arrival = asyncio.get_running_loop().call_later(TRAVEL, self.arrive)

    def arrive(self) -> None:
        self.arrival = None
        if self.quirk == "bounces" and not self.was_rising:
            self.report("closed", "opening")
            self.travel(rising=True)
        else:
            self.enter("open" if self.was_rising else "closed")

    def enter(self, state: str) -> None:
        is_news = self.shown(state) != self.shown(self.state)
        self.history.append((time.monotonic(), state))
        if is_news:
            self.report(state)

    def report(self, *states: str) -> None:
        if self.writer and not self.writer.is_closing():
            packets = (mqtt.publish(self.state_topic, self.shown(s), retain=True) for s in states)
            self.writer.write(b"".join(packets))
