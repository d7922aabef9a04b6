"""How soon a rule acts, and what rules cost while they do not."""

import socket
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, latency, row
from campaigns.bench.rows.growth import (
    Sections,
    command,
    each,
    message_time,
    retain_states,
    started,
)

FEW, MANY = 10, 1000
FIRINGS = 100
IDLE_SECONDS = 30


def house(rules: int) -> Sections:
    """No rule is about the sensor s0."""
    return {
        "sensors": each(MANY + 1, name="s#"),
        "switches": [{"name": "lamp"}],
        "rules": each(rules + 1, name="r#", when="s# above 5", do="set lamp on")[1:],
    }


@row
def rule(folder: Path) -> Iterator[Result]:
    """Until the broker has passed the command on, so a little more than until it is submitted."""
    with stage.Broker(folder, "set_tcp_nodelay true") as broker:
        retain_states(broker, MANY + 1)
        watch = command(folder, broker, house(FIRINGS), "watch", "--json")
        with (
            started(watch, folder / "out"),
            socket.create_connection(("127.0.0.1", broker.port), timeout=10) as link,
        ):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link.sendall(mqtt.connect() + mqtt.subscribe("lamp/set"))
            times = []
            for number in range(1, FIRINGS + 1):
                time.sleep(0.05)
                start = time.perf_counter()
                link.sendall(mqtt.publish(f"s{number}", "9", retain=True))
                while b"lamp/set" not in link.recv(4096):
                    pass
                times.append((time.perf_counter() - start) * 1000)
                link.sendall(mqtt.publish("lamp", "on", retain=True))
    yield latency("from a message to a rule's command", times, 10).published()


@row
def idle_rules(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as broker:
        retain_states(broker, MANY + 1)
        times: dict[int, list[float]] = {MANY: [], FEW: []}
        for count in (MANY, FEW) * 3:
            watch = command(folder, broker, house(count), "watch", "--json")
            times[count].append(message_time(watch, broker, folder / "out"))
        watches = (command(folder, broker, house(count), "watch", "--json") for count in (MANY, 0))
        with (
            started(next(watches), folder / "a") as one,
            started(next(watches), folder / "b") as two,
        ):
            time.sleep(5)
            before = [process.figure("voluntary_ctxt_switches") for process in (one, two)]
            time.sleep(IDLE_SECONDS)
            after = [process.figure("voluntary_ctxt_switches") for process in (one, two)]
    many, few = statistics.median(times[MANY]), statistics.median(times[FEW])
    work = f"a message beside {MANY:,} rules about other devices: CPU"
    yield Result(work, f"{many:.0f} µs", f"{FEW}: {few:.0f} µs", many / few, 1.2)
    ruled, plain = ((end - start) / IDLE_SECONDS for start, end in zip(before, after, strict=True))
    work = f"an idle `watch` with {MANY:,} rules: wake-ups a second"
    yield Result(work, f"{ruled:.2f}", f"with none: {plain:.2f}", ruled / plain, 1.2)
