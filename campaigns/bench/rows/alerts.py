"""How soon a watcher acts, and how soon it answers."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, latency, median_times, row

CHANGES = 200


@row
def hook(folder: Path) -> Iterator[Result]:
    """From before the device connects until the hook, a shell, has written its first byte."""
    pipe = folder / "pipe"
    os.mkfifo(pipe)
    with stage.Broker(folder) as broker, open(os.open(pipe, os.O_RDWR), "rb", 0) as calls:
        command = ["sh", "-c", f"echo >{pipe}"]
        config = {
            "broker": {"url": broker.url},
            "sensors": [{"name": "meter"}],
            "notifiers": [{"name": "hook", "type": "command", "command": command}],
            "alerts": [{"device": "meter"}],
        }
        watch = stage.garagectl(folder, "hook", config, "watch", "--json")
        output = folder / "out"
        with output.open("wb") as stream, stage.Process(watch, output=stream):
            stage.wait_until("the watcher", lambda: stage.ends_with(output, "waiting"))
            times = []
            for number in range(CHANGES):
                time.sleep(0.02)
                start = time.perf_counter()
                mqtt.exchange(broker.port, [mqtt.publish("meter", str(number))])
                calls.read(1)
                times.append((time.perf_counter() - start) * 1000)
    yield latency("from a message to a running hook", times, 20).published()


@row
def watcher(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as broker:
        config = {"broker": {"url": broker.url}, "sensors": [{"name": "live"}, {"name": "kept"}]}
        watch, live, kept = (
            stage.garagectl(folder, "watcher", config, *words)
            for words in (["watch", "--json"], ["status", "live"], ["status", "kept"])
        )
        output = folder / "out"
        with output.open("wb") as stream, stage.Process(watch, output=stream):
            stage.wait_until("the watcher", lambda: stage.ends_with(output, "waiting"))
            news = [mqtt.publish("kept", "1", retain=True), mqtt.publish("live", "heard")]
            mqtt.exchange(broker.port, news)
            stage.wait_until("the reading", lambda: stage.ends_with(output, "heard"))
            ours, retained = median_times(live, kept)
    beside = f"of a retained state: {retained:.1f} ms"
    yield Result("`status` answered by a watcher", f"{ours:.1f} ms", beside, ours / retained)
