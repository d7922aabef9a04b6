"""Ten times as much of anything in the config may cost twelve times as much."""

import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, processor_times, row

FEW, MANY = 500, 5000
RUNS = 3
MESSAGES = 500

Entry = Mapping[str, object]
Sections = Mapping[str, list[Entry]]


def each(count: int, **keys: str | list[str] | int) -> list[Entry]:
    """Entries in which `#` stands for the entry's number."""

    def fill(value: str | list[str] | int, number: int) -> object:
        if isinstance(value, list):
            return [fill(item, number) for item in value]
        return value.replace("#", str(number)) if isinstance(value, str) else value

    return [{key: fill(value, n) for key, value in keys.items()} for n in range(count)]


def hooks(count: int) -> list[Entry]:
    return each(count, name="hook#", type="command", command=["true"])


def alerts(count: int) -> Sections:
    rules = each(count, device="s#", above=1_000_000)
    return {"sensors": each(count, name="s#"), "alerts": rules, "notifiers": hooks(1)}


def doors(count: int) -> Sections:
    keys = {"state_topic": "s#", "command_topic": "s#/set", "state_closed": "0"}
    return {"doors": each(count, name="s#", **keys)}


def one_sensor(**keys: object) -> Sections:
    return {"sensors": [{"name": "s0", **keys}]}


# Each has a device s0, and all topics that it reads are among s0, s1 and so on, or `all`.
HOUSES: dict[str, Callable[[int], Sections]] = {
    "doors": doors,
    "doors on one command topic": lambda n: {
        "doors": each(
            n, name="s#", state_topic="s#", state_closed=0, command_topic="set", payload_toggle="#"
        )
    },
    "sensors on one JSON topic": lambda n: {
        "sensors": each(n, name="s#", state_topic="all", json_path="k#")
    },
    "templates on one JSON topic": lambda n: {
        "sensors": each(n, name="s#", state_topic="all", value_template="{{ value_json.k# }}")
    },
    "scenes": lambda n: {
        "switches": each(n, name="s#", state_off=0),
        "scenes": each(n, name="scene#", steps=["set s# on"]),
    },
    "steps of a scene": lambda n: {
        "switches": each(n, name="s#", state_off=0),
        "scenes": [{"name": "scene", "steps": [f"set s{i} on" for i in range(n)]}],
    },
    "screens": lambda n: {
        "sensors": each(n, name="s#"),
        "screens": each(n, name="screen#", tiles=["s#"]),
    },
    "alerts": alerts,
    "alerts on one sensor": lambda n: {
        **one_sensor(),
        "alerts": each(n, device="s0", above=5),
        "notifiers": hooks(1),
    },
    "notifiers, each with an alert": lambda n: {
        **one_sensor(),
        "alerts": each(n, name="alert#", device="s0", above=5, notify="hook#"),
        "notifiers": hooks(n),
    },
    "words of a map": lambda n: one_sensor(map={str(i): f"word{i}" for i in range(n)}),
    "state topics of a sensor": lambda n: one_sensor(state_topic=[f"s{i}" for i in range(n)]),
    "availability topics of a sensor": lambda n: one_sensor(
        availability=each(n, topic="s#", payload_available=0)
    ),
}


def retain_states(broker: stage.Broker, count: int) -> None:
    document = "{" + ",".join(f'"k{n}":0' for n in range(count)) + "}"
    states = [mqtt.publish(f"s{n}", "0", retain=True) for n in range(count)]
    mqtt.exchange(broker.port, [*states, mqtt.publish("all", document, retain=True)])


def command(folder: Path, broker: stage.Broker, house: Sections, *words: str) -> list[str]:
    """A state folder of its own keeps one house's saved readings from the next."""
    name = f"house{len(list(folder.glob('*.json')))}"
    return stage.garagectl(folder, name, {"broker": {"url": broker.url}, **house}, *words)


@contextmanager
def started(watch: list[str], output: Path) -> Iterator[stage.Process]:
    """Yields a watcher once it has shown a state, and then has had nothing to do for a moment."""
    with output.open("wb") as stream, stage.Process(watch, output=stream) as process:
        stage.wait_until("a state", lambda: b'"source":"retained"' in output.read_bytes())
        busy = 0.0
        while (now := sum(process.seconds())) > busy + 0.002:
            busy = now
            time.sleep(0.3)
        yield process


def start_time(folder: Path, broker: stage.Broker, house: Sections) -> float:
    """The median processor milliseconds of a first start, which also saves every reading."""
    times = []
    for _ in range(RUNS):
        with started(command(folder, broker, house, "watch", "--json"), folder / "out") as process:
            times.append(process.seconds()[0] * 1000)
    return statistics.median(times)


@row
def growth(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as large, stage.Broker(folder) as small:
        retain_states(large, MANY)
        retain_states(small, FEW)
        for what, house in HOUSES.items():
            homes = (large, house(MANY)), (small, house(FEW))
            commands = (command(folder, *home, "status", "--timeout", "60") for home in homes)
            reads = processor_times(*commands, runs=RUNS)
            starts = [start_time(folder, *home) for home in homes]
            many, few = (
                f"{read:.0f}, {start:.0f} ms" for read, start in zip(reads, starts, strict=True)
            )
            ratio = max(reads[0] / reads[1], starts[0] / starts[1])
            yield Result(f"growth: {MANY:,} {what}", many, f"{FEW}: {few}", ratio, 12)


def message_time(watch: list[str], broker: stage.Broker, output: Path) -> float:
    """Processor microseconds for a message that arrives by itself."""
    with started(watch, output) as process:
        # Only the second round counts, since the history saves every device once at the start.
        for last in (MESSAGES, 2 * MESSAGES):
            before = process.seconds()[0]
            for number in range(last - MESSAGES + 1, last + 1):
                mqtt.exchange(broker.port, [mqtt.publish("s0", str(number))])
                time.sleep(0.005)
            stage.wait_until("the last message", partial(stage.ends_with, output, f'"{last}"'))
        return (process.seconds()[0] - before) / MESSAGES * 1e6


@row
def message(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as broker:
        retain_states(broker, MANY)
        times: dict[int, list[float]] = {MANY: [], FEW: []}
        for count in (MANY, FEW) * 3:
            watch = command(folder, broker, alerts(count), "watch", "--json")
            times[count].append(message_time(watch, broker, folder / "out"))
    many, few = statistics.median(times[MANY]), statistics.median(times[FEW])
    work = f"a message among {MANY:,} sensors with an alert each: CPU"
    yield Result(work, f"{many:.0f} µs", f"{FEW}: {few:.0f} µs", many / few, 1.5)
