"""Home Assistant, embedded, as the reference for templates and discovery.

    home_assistant.py FOLDER templates FILE    renders each [template, payload] of a JSON list
    home_assistant.py FOLDER mqtt PORT HTTP    prints each state that it reads from a local broker

Under `mqtt`, "DOMAIN SERVICE" on the topic test/call calls that service for all entities.
The `hass` program would load analytics, which reaches for the internet.
"""

import asyncio
import json
import sys
from pathlib import Path

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.auth import auth_manager_from_config
from homeassistant.components import mqtt
from homeassistant.helpers.template import Template
from homeassistant.setup import async_setup_component


def render(hass, template, payload):
    try:
        return Template(template, hass).async_render_with_possible_json_value(payload, None)
    except Exception:  # noqa: BLE001  A template can raise anything that Python can.
        return None


async def start(hass):
    Path(hass.config.path("configuration.yaml")).touch()
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)


async def follow(hass, port, http_port):
    @core.callback
    def show(event):
        if state := event.data["new_state"]:
            report = {"name": state.name, "state": state.state}
            print(json.dumps(report), flush=True)

    async def call(message):
        await hass.services.async_call(*message.payload.split(), {"entity_id": "all"})

    await start(hass)
    hass.auth = await auth_manager_from_config(hass, [], [])
    hass.bus.async_listen("state_changed", show)
    settings = {"http": {"server_host": ["127.0.0.1"], "server_port": int(http_port)}}
    for domain in ("homeassistant", "http", "mqtt"):
        assert await async_setup_component(hass, domain, settings), domain
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="test",
        data={"broker": "127.0.0.1", "port": int(port), "protocol": "5"},
        options={},
        source="user",
        version=2,
        minor_version=1,
        unique_id=None,
        discovery_keys={},
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    assert entry.state is config_entries.ConfigEntryState.LOADED, entry.state
    await mqtt.async_subscribe(hass, "test/call", call)
    await asyncio.Event().wait()


async def main(folder, job, *arguments):
    hass = core.HomeAssistant(folder)
    if job == "mqtt":
        await follow(hass, *arguments)
    else:
        cases = json.loads(Path(arguments[0]).read_text())
        print(json.dumps([render(hass, *case) for case in cases]))


asyncio.run(main(*sys.argv[1:]))
