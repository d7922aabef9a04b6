"""A loopback port behind which a broker is far away."""

import queue
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def distant(port: int, round_trip: float) -> Iterator[int]:
    """Yields a port that leads to `port`, with `round_trip` seconds there and back."""
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def accept() -> None:
            while True:
                near = listener.accept()[0]
                # The kernel has finished the TCP handshake at once, so the first bytes pay for it.
                established = time.monotonic() + round_trip
                far = socket.create_connection(("127.0.0.1", port))
                for end in near, far:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                carry(near, far, round_trip / 2, established)
                carry(far, near, round_trip / 2, 0)

        in_background(accept)
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def carry(source: socket.socket, sink: socket.socket, delay: float, earliest: float) -> None:
    """Bytes leave no sooner than `earliest`, and arrive `delay` seconds later."""
    under_way: queue.Queue[tuple[float, bytes]] = queue.Queue()

    def take() -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                under_way.put((max(time.monotonic(), earliest) + delay, data))
        under_way.put((0, b""))

    def deliver() -> None:
        for due, data in iter(under_way.get, (0, b"")):
            time.sleep(max(0, due - time.monotonic()))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)

    in_background(take)
    in_background(deliver)


def in_background(job: Callable[[], None]) -> None:
    """The job ends when one of its sockets does."""

    def run() -> None:
        with suppress(OSError):
            job()

    threading.Thread(target=run, daemon=True).start()
