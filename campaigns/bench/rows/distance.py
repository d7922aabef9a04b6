"""Round trips to a distant broker, which is what a command costs on a real network."""

import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench import relay
from campaigns.bench.measure import Result, median_times, row

ROUND_TRIP = 0.2
RUNS = 5
# A door that was sent a command counts as moving, so each press gets a door of its own.
DOORS = [
    {
        "name": f"door{n}",
        "state_topic": f"door{n}/state",
        "command_topic": f"door{n}/set",
        "availability_topic": f"door{n}/online",
    }
    for n in range(3 * RUNS)
]


class Site:
    """The doors on a broker, as clients reach them through one distant port."""

    def __init__(self, folder: Path, port: int, certificate: str | None) -> None:
        self.output = folder / "out"
        broker = {"url": f"{'mqtts' if certificate else 'mqtt'}://127.0.0.1:{port}"}
        self.options = ["-h", "127.0.0.1", "-p", str(port), "--nodelay"]
        if certificate:
            broker["ca_file"] = certificate
            self.options += ["--cafile", certificate]
        self.command = stage.garagectl(folder, f"far{port}", {"broker": broker, "doors": DOORS})
        config = {"broker": {**broker, "lease": "off"}, "doors": DOORS}
        self.without_lease = stage.garagectl(folder, f"far{port}-off", config)

    def garagectl(self, *words: str) -> list[str]:
        return [*self.command, *words]

    @contextmanager
    def watched(self) -> Iterator[None]:
        output = self.output
        with (
            output.open("wb") as stream,
            stage.Process(self.garagectl("watch", "--json"), output=stream),
        ):
            stage.wait_until("the watcher", lambda: stage.ends_with(output, DOORS[-1]["name"]))
            yield


@contextmanager
def site(folder: Path, *, tls: bool) -> Iterator[tuple[Site, int]]:
    """Also yields the broker's own port, which is near and has no TLS."""
    certificate, key = stage.certificate(folder)
    with stage.reserve_port() as reservation:
        secure = reservation.getsockname()[1]
        listener = f"listener {secure} 127.0.0.1", f"certfile {certificate}", f"keyfile {key}"
        with (
            stage.Broker(folder, "set_tcp_nodelay true", *listener, "tls_version tlsv1.3") as near,
            relay.distant(secure if tls else near.port, ROUND_TRIP) as port,
        ):
            for kind, text in ("availability_topic", "online"), ("state_topic", "closed"):
                mqtt.exchange(near.port, (mqtt.publish(d[kind], text, retain=True) for d in DOORS))
            yield Site(folder, port, certificate if tls else None), near.port


def in_trips(work: str, ours: float, other: str, theirs: float, target: float) -> Result:
    """The times are in milliseconds."""
    beside = f"{other}: {theirs / 1000 / ROUND_TRIP:.1f} round trips"
    return Result(work, f"{ours:.0f} ms", beside, ours / 1000 / ROUND_TRIP, target, "round trips")


@row
def reads(folder: Path) -> Iterator[Result]:
    for tls, where, target in (False, "", 2.4), (True, " over TLS 1.3", 3.4):
        with site(folder, tls=tls) as (far, _):
            questions = ["status", "door0"], ["is", "door0", "closed"], ["check", "door0"]
            commands = [far.garagectl(*words) for words in questions]
            subscriber = ["mosquitto_sub", *far.options, "-t", "door0/state", "-C", "1"]
            theirs, *alone = median_times(subscriber, *commands, runs=RUNS)
            with far.watched():
                helped = median_times(*commands, runs=RUNS)
        work, other = (
            f"far away: the slowest of `status`, `is` and `check`{where}",
            "`mosquitto_sub`",
        )
        yield in_trips(work, max(alone), other, theirs, target)
        yield in_trips("the same with a watcher", max(helped), other, theirs, 1.4)


def time_to_press(command: list[str], topic: str, port: int) -> float:
    """Milliseconds from the spawn until a client beside the broker has the message."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as door:
        buffer = bytearray()

        def receive(kind: int) -> None:
            while not any(header == kind for header, _ in mqtt.take_packets(buffer)):
                if not (data := door.recv(4096)):
                    raise ConnectionError("the broker hung up")
                buffer.extend(data)

        door.sendall(mqtt.connect() + mqtt.subscribe(topic) + mqtt.packet(mqtt.PINGREQ))
        receive(mqtt.PINGRESP)
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            receive(mqtt.PUBLISH)
            return (time.perf_counter() - start) * 1000


@row
def press(folder: Path) -> Iterator[Result]:
    with site(folder, tls=False) as (far, port):

        def opening(program: list[str], doors: list[dict[str, str]]) -> float:
            return statistics.median(
                time_to_press([*program, "open", d["name"], "--no-wait"], d["command_topic"], port)
                for d in doors
            )

        publisher = ["mosquitto_pub", *far.options, "-t", "other/set", "-m", "OPEN"]
        theirs = statistics.median(time_to_press(publisher, "other/set", port) for _ in range(RUNS))
        alone = opening(far.command, DOORS[:RUNS])
        unleased = opening(far.without_lease, DOORS[RUNS : 2 * RUNS])
        with far.watched():
            helped = opening(far.command, DOORS[2 * RUNS :])
    work = "far away: from `open` to the press"
    yield in_trips(work, alone, "`mosquitto_pub`", theirs, 4.6).published()
    yield in_trips("the same with the lease off", unleased, "`mosquitto_pub`", theirs, 2.6)
    yield in_trips("the same with the lease and a watcher", helped, "`mosquitto_pub`", theirs, 5.9)
