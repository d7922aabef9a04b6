"""The network between the senders and the broker: a proxy that sees each press leave."""

import asyncio
import contextlib
import re
import socket
import time
from collections.abc import Awaitable, Callable

PRESS = re.compile(rb"<[^<>]*press[^<>]*>")


class Network:
    """It reads at once whatever the fault, so a press has left a sender when it is seen here."""

    def __init__(
        self, broker_port: int, before_passing: Callable[[bytes], Awaitable[None]]
    ) -> None:
        self.broker_port, self.before_passing = broker_port, before_passing
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self.listener.getsockname()[1]
        self.departures: list[tuple[str, float]] = []
        self.is_refusing = False
        self.frozen_until = self.delay = self.beat = 0.0
        self.queues: dict[socket.socket, asyncio.Queue[tuple[float, bytes]]] = {}
        self.senders: set[socket.socket] = set()
        self.tasks: set[asyncio.Task[None]] = set()
        self.loop = asyncio.get_running_loop()
        self.loop.add_reader(self.listener, self.accept)

    def close(self) -> None:
        self.loop.remove_reader(self.listener)
        self.listener.close()
        self.cut()

    def cut(self) -> None:
        self.catch_up()
        for task in self.tasks:
            task.cancel()
        for end in self.queues:
            self.loop.remove_reader(end)
            end.close()
        self.queues, self.senders, self.tasks = {}, set(), set()

    def catch_up(self) -> None:
        """Takes in all that has left the senders so far."""
        for end in list(self.senders):
            self.read(end)

    def accept(self) -> None:
        near, far = self.listener.accept()[0], socket.socket()
        if self.is_refusing or far.connect_ex(("127.0.0.1", self.broker_port)):
            near.close()
            far.close()
            return
        self.senders.add(near)
        for source, destination in (near, far), (far, near):
            source.setblocking(False)
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.queues[source] = asyncio.Queue()
            self.loop.add_reader(source, self.read, source)
            self.tasks.add(asyncio.create_task(self.carry(self.queues[source], destination)))

    def read(self, source: socket.socket) -> None:
        try:
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            data = source.recv(65536)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        now = time.monotonic()
        if source in self.senders:
            self.departures += [(press.decode(), now) for press in PRESS.findall(data)]
        self.queues[source].put_nowait((now, data))
        if not data:
            self.loop.remove_reader(source)
            self.senders.discard(source)

    async def carry(self, queue: asyncio.Queue[tuple[float, bytes]], to: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while True:
                arrival, data = await queue.get()
                if data:
                    await self.before_passing(data)
                due = max(arrival + self.delay, self.frozen_until)
                if self.beat:
                    due += -due % self.beat
                await asyncio.sleep(max(0, due - time.monotonic()))
                if not data:
                    return to.shutdown(socket.SHUT_WR)
                to.send(data)
