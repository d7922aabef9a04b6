"""A garage door made with ha-mqtt-discoverable, on the loopback port that is given."""

import sys
import threading

from ha_mqtt_discoverable import DeviceInfo, Settings
from ha_mqtt_discoverable.sensors import Cover, CoverInfo


def obey(_client, _data, message):
    word = message.payload.decode()
    print("got", word, flush=True)
    if word == "OPEN":
        cover.opening()
        threading.Timer(0.2, cover.open).start()
    elif word == "CLOSE":
        cover.closing()
        threading.Timer(0.2, cover.closed).start()


device = DeviceInfo(name="garage", identifiers="g")
cover = Cover(
    Settings(
        mqtt=Settings.MQTT(host="127.0.0.1", port=int(sys.argv[1])),
        entity=CoverInfo(name="door", device_class="garage", unique_id="g1", device=device),
        manual_availability=True,
    ),
    obey,
    retain=True,
)
cover.write_config()
cover.set_availability(True)
cover.closed()
threading.Event().wait()
