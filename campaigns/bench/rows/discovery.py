"""Finding the devices of a large home."""

import json
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.bench.measure import Result, median_times, row, timed


def announcements(count: int) -> Iterator[bytes]:
    """Ten sensors a device, as Zigbee2MQTT announces them, each with a retained state."""
    for number in range(count):
        device = f"device{number // 10}"
        entity = {
            "name": f"Reading {number % 10}",
            "unique_id": f"sensor{number}",
            "state_topic": f"home/{device}/{number}",
            "value_template": "{{ value_json.value }}",
            "availability": [{"topic": "home/bridge", "value_template": "{{ value_json.state }}"}],
            "device": {"identifiers": [device], "name": device},
        }
        topic = f"homeassistant/sensor/{device}/sensor{number}/config"
        yield mqtt.publish(topic, json.dumps(entity), retain=True)
        yield mqtt.publish(f"home/{device}/{number}", '{"value":7}', retain=True)


def discover(folder: Path, broker: stage.Broker, count: int) -> list[str]:
    mqtt.exchange(broker.port, announcements(count))
    config = {"broker": {"url": broker.url}}
    words = "discover", "--json", "--timeout", "60"
    command = stage.garagectl(folder, f"found{count}", config, *words)
    found = json.loads(subprocess.check_output(command))["devices"]
    if [device["state"] for device in found] != ["7"] * count:
        raise RuntimeError(f"discover missed some of {count} entities")
    return command


def adding(command: list[str]) -> list[str]:
    """The same with --add, on a fresh copy of its config."""
    *words, config = command
    copy = f"{config}.copy"
    script = f"{shlex.join(['cp', config, copy])} && exec {shlex.join([*words, copy, '--add'])}"
    return ["sh", "-c", script]


@row
def discovery(folder: Path) -> Iterator[Result]:
    with stage.Broker(folder) as large, stage.Broker(folder) as small:
        commands = discover(folder, large, 5000), discover(folder, small, 500)
        many, few, many_added, few_added = median_times(*commands, *map(adding, commands), runs=7)
    yield timed("`discover` of 5,000 entities", many, "500 entities", few, 12)
    yield timed("the same with `--add`", many_added, "500 entities", few_added, 12)
