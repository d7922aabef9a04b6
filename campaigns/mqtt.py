"""Just enough MQTT 3.1.1 to play a device."""

import socket
from collections.abc import Iterable

CONNECT, CONNACK, PUBLISH, SUBSCRIBE = 0x10, 0x20, 0x30, 0x82
UNSUBACK, PINGREQ, PINGRESP = 0xB0, 0xC0, 0xD0


def packet(header: int, body: bytes = b"") -> bytes:
    digits, length = bytearray(), len(body)
    while length > 0x7F:
        digits.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([header, *digits, length]) + body


def field(text: str) -> bytes:
    return len(text.encode()).to_bytes(2, "big") + text.encode()


def connect() -> bytes:
    return packet(CONNECT, field("MQTT") + b"\x04\x02\x00\x00" + field(""))


def subscribe(topic: str) -> bytes:
    return packet(SUBSCRIBE, b"\x00\x01" + field(topic) + b"\x00")


def publish(topic: str, payload: str, *, retain: bool = False) -> bytes:
    return packet(PUBLISH | retain, field(topic) + payload.encode())


def take_packets(buffer: bytearray) -> list[tuple[int, bytes]]:
    """Removes the complete packets from the front of the buffer, as header and body."""
    packets = []
    while last := next((i for i in range(1, min(len(buffer), 5)) if buffer[i] < 0x80), 0):
        end = last + 1 + sum((buffer[i] & 0x7F) << 7 * (i - 1) for i in range(1, last + 1))
        if end > len(buffer):
            break
        packets.append((buffer[0], bytes(buffer[last + 1 : end])))
        del buffer[:end]
    return packets


def payload_of(body: bytes) -> str:
    return body[2 + int.from_bytes(body[:2], "big") :].decode(errors="replace")


def exchange(port: int, packets: Iterable[bytes]) -> list[str]:
    """Sends packets, waits until the broker has handled them, and returns the payloads received."""
    with socket.create_connection(("127.0.0.1", port), timeout=120) as link:
        link.sendall(b"".join([connect(), *packets, packet(PINGREQ)]))
        buffer = bytearray()
        payloads: list[str] = []
        while data := link.recv(65536):
            buffer += data
            for header, body in take_packets(buffer):
                if header == PINGRESP:
                    return payloads
                if header & 0xF0 == PUBLISH:
                    payloads.append(payload_of(body))
    raise ConnectionError("the broker hung up")
