"""Drives the simulated brickd with Tinkerforge's own client, and prints what it learns."""

import queue
import sys

from tinkerforge.bricklet_industrial_digital_in_4 import BrickletIndustrialDigitalIn4
from tinkerforge.bricklet_industrial_digital_in_4_v2 import BrickletIndustrialDigitalIn4V2
from tinkerforge.bricklet_industrial_quad_relay import BrickletIndustrialQuadRelay
from tinkerforge.bricklet_industrial_quad_relay_v2 import BrickletIndustrialQuadRelayV2
from tinkerforge.bricklet_io4 import BrickletIO4
from tinkerforge.bricklet_io4_v2 import BrickletIO4V2
from tinkerforge.ip_connection import IPConnection

PATIENCE = 50


def listen(source, callback):
    """Returns a function that waits for the callback's next arguments."""
    heard = queue.Queue()
    source.register_callback(callback, lambda *arguments: heard.put(arguments))
    return lambda: heard.get(timeout=PATIENCE)


link = IPConnection()
link.set_timeout(PATIENCE)
link.connect("127.0.0.1", int(sys.argv[1]))
link.authenticate(sys.argv[2])

announcement = listen(link, link.CALLBACK_ENUMERATE)
link.enumerate()
print(*(announcement()[5] for _ in range(6)))

relay = BrickletIndustrialQuadRelay("XYZ", link)
relay2 = BrickletIndustrialQuadRelayV2("Gh4", link)
contact = BrickletIndustrialDigitalIn4("dX1", link)
contact2 = BrickletIndustrialDigitalIn4V2("Kp7", link)
contacts = [contact, contact2, BrickletIO4("io1", link), BrickletIO4V2("io2", link)]
print(*(each.get_value() for each in contacts))

interrupt = listen(contact, contact.CALLBACK_INTERRUPT)
contact.set_interrupt(1)
change = listen(contact2, contact2.CALLBACK_VALUE)
contact2.set_value_callback_configuration(0, 100, True)

released = listen(relay, relay.CALLBACK_MONOFLOP_DONE)
relay.set_response_expected_all(True)
relay.set_monoflop(1, 1, 1500)
print(interrupt(), change(), released(), relay.get_value(), relay.get_monoflop(0).time)
print(*(each.get_value() for each in contacts))

released = listen(relay2, relay2.CALLBACK_MONOFLOP_DONE)
relay2.set_response_expected_all(True)
relay2.set_monoflop(0, True, 1500)
print(interrupt(), change(), released(), relay2.get_monoflop(0).time)
link.disconnect()
