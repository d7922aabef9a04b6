"""Asking for a state, as a whole process."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, median_times, peak_megabytes, row, timed

SUB = "`mosquitto_sub -C 1`"


def retain_doors(broker: stage.Broker, count: int) -> list[dict[str, str]]:
    doors = [
        {"name": f"door{n}", "state_topic": f"door{n}/state", "command_topic": f"door{n}/set"}
        for n in range(count)
    ]
    states = (mqtt.publish(door["state_topic"], "closed", retain=True) for door in doors)
    mqtt.exchange(broker.port, states)
    return doors


def status(folder: Path, broker: stage.Broker, count: int, *names: str) -> list[str]:
    config = {"broker": {"url": broker.url}, "doors": retain_doors(broker, count)}
    return stage.garagectl(folder, f"doors{count}", config, "status", *names)


def subscriber(port: int, door: int = 0) -> list[str]:
    return f"mosquitto_sub -h 127.0.0.1 -p {port} -t door{door}/state -C 1".split()


@row
def stock(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as broker:
        ours, theirs = median_times(status(folder, broker, 1, "door0"), subscriber(broker.port))
    yield timed("`status DOOR`, stock broker", ours, SUB, theirs, 0.2).published()


@row
def nodelay(folder: Path) -> Iterator[Result]:
    source = Path(__file__).parent.parent / "minimal_client.c"
    client = stage.compile_c(source, folder, "-lmosquitto")
    with stage.Broker(folder, "set_tcp_nodelay true") as broker:
        ours, theirs, least = median_times(
            status(folder, broker, 1, "door0"),
            subscriber(broker.port),
            [client, str(broker.port), "door0/state"],
            runs=500,
        )
    yield timed("`status DOOR`, `set_tcp_nodelay true`", ours, SUB, theirs, 2).published()
    yield timed("the same", ours, "a minimal C client", least, 2).published()


@row
def tls(folder: Path) -> Iterator[Result]:
    certificate, key = stage.certificate(folder)
    with stage.Broker(folder, f"certfile {certificate}", f"keyfile {key}") as broker:
        trust = ["--cafile", certificate]
        publisher = f"mosquitto_pub -h 127.0.0.1 -p {broker.port} -t door0/state -m closed -r -q 1"
        subprocess.run([*publisher.split(), *trust], check=True)
        config = {
            "broker": {"url": f"mqtts://127.0.0.1:{broker.port}", "ca_file": certificate},
            "doors": [{"name": "door0", "state_topic": "door0/state"}],
        }
        ours, theirs = median_times(
            stage.garagectl(folder, "tls", config, "status", "door0"),
            subscriber(broker.port) + trust,
            runs=100,
        )
    yield timed("`status DOOR` over TLS, stock broker", ours, SUB, theirs, 0.5)


@row
def twenty(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as broker:
        each = (subscriber(broker.port, door) for door in range(20))
        ours, *theirs = median_times(status(folder, broker, 20), *each, runs=15)
    yield timed("`status` of 20 doors", ours, f"20 runs of {SUB}", sum(theirs), 0.02)


@row
def thousands(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as broker:
        commands = status(folder, broker, 5000), status(folder, broker, 500)
        many, few = median_times(*commands, runs=15)
        large, small = map(peak_megabytes, commands)
    yield timed("`status` of 5,000 devices", many, "500 devices", few, 12).published()
    yield Result("its memory", f"{large:.1f} MB", f"500 devices: {small:.1f} MB", large / small, 12)
