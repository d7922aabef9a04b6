"""How soon a hub sees a change, and how soon its command reaches the relay."""

import socket
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench import relay
from campaigns.bench.measure import Result, latency, row
from campaigns.bench.rows.distance import DOORS, ROUND_TRIP, RUNS

CHANGES = 100
PREFIX = "garagectl/home"


class Neighbour:
    """A client beside the broker, which plays both the doors and the hub."""

    def __init__(self, link: socket.socket) -> None:
        self.link = link
        self.buffer = bytearray()
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.sendall(mqtt.connect() + mqtt.subscribe("#"))

    def time(self, packet: bytes, topic: str, payload: str) -> float:
        """Milliseconds from sending the packet until that message comes."""
        awaited = mqtt.field(topic) + payload.encode()
        start = time.perf_counter()
        self.link.sendall(packet)
        while all(body != awaited for _, body in mqtt.take_packets(self.buffer)):
            if not (data := self.link.recv(65536)):
                raise ConnectionError("the broker hung up")
            self.buffer.extend(data)
        return (time.perf_counter() - start) * 1000


@contextmanager
def published(folder: Path, near: int, port: int) -> Iterator[Neighbour]:
    """A watcher reaches the broker through `port`, and publishes doors that are closed."""
    doors = DOORS[:RUNS]
    for kind, text in ("availability_topic", "online"), ("state_topic", "closed"):
        mqtt.exchange(near, (mqtt.publish(door[kind], text, retain=True) for door in doors))
    config = {
        "broker": {"url": f"mqtt://127.0.0.1:{port}"},
        "doors": doors,
        "publish": {"doors": [door["name"] for door in doors], "allow": ["open"]},
    }
    with (
        socket.create_connection(("127.0.0.1", near), timeout=30) as link,
        stage.Process(stage.garagectl(folder, "hub", config, "watch", "--json")),
    ):
        neighbour = Neighbour(link)
        neighbour.time(b"", f"{PREFIX}/status", "online")
        yield neighbour


@row
def mirror(folder: Path) -> Iterator[Result]:
    with (
        stage.Broker(folder, "set_tcp_nodelay true") as broker,
        published(folder, broker.port, broker.port) as hub,
    ):
        times = []
        for number in range(CHANGES):
            time.sleep(0.2)
            door, state = DOORS[number % RUNS], ("open", "closed")[number // RUNS % 2]
            change = mqtt.publish(door["state_topic"], state, retain=True)
            times.append(hub.time(change, f"{PREFIX}/{door['name']}/state", state))
    yield latency("from a door's change to its mirror for a hub", times, 5).published()


@row
def hub_command(folder: Path) -> Iterator[Result]:
    with (
        stage.Broker(folder, "set_tcp_nodelay true") as broker,
        relay.distant(broker.port, ROUND_TRIP) as port,
        published(folder, broker.port, port) as hub,
    ):
        times = []
        for door in DOORS[:RUNS]:
            time.sleep(1)
            command = mqtt.publish(f"{PREFIX}/{door['name']}/set", "OPEN")
            times.append(hub.time(command, door["command_topic"], "OPEN"))
    # The command's own way to the watcher is half a round trip.
    ours = statistics.median(times) - ROUND_TRIP * 500
    work = "far away: from the arrival of a hub's command to the press"
    yield Result(work, f"{ours:.0f} ms", "", ours / 1000 / ROUND_TRIP, 4, "round trips")
