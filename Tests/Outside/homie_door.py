"""A garage door made with Homie4, on the loopback port that is given."""

import sys
import threading

from homie.device_state import Device_State


class Door(Device_State):
    def set_state(self, state):
        print("got", state, flush=True)


door = Door(
    device_id="garage",
    name="Garage",
    state_values="open,closed,opening,closing",
    mqtt_settings={"MQTT_BROKER": "127.0.0.1", "MQTT_PORT": int(sys.argv[1])},
)
door.update_state("closed")
threading.Event().wait()
