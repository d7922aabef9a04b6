"""What every campaign sets up: a private Mosquitto, a home folder and the program."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Self

PROJECT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("GARAGECTL", str(PROJECT / ".build/release/garagectl"))
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"


class Process(subprocess.Popen[bytes]):
    """A program that ends with its `with` block, or with this script."""

    def __init__(
        self,
        arguments: Sequence[str],
        environment: Mapping[str, str] | None = None,
        output: IO[bytes] | int = subprocess.DEVNULL,
    ) -> None:
        super().__init__(
            ["setpriv", "--pdeathsig", "KILL", *arguments],
            env={"PATH": PATH, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0,
        )

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.wait()

    def figure(self, name: str) -> int:
        """A number from /proc/PID/status, such as VmRSS in KiB."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))

    def seconds(self) -> tuple[float, float]:
        """How long it has run on a processor, and how long it has queued for one."""
        ran, queued, _ = Path(f"/proc/{self.pid}/schedstat").read_text().split()
        return int(ran) / 1e9, int(queued) / 1e9


class Broker:
    """A Mosquitto on a loopback port. It is stock but for the lines in `settings`."""

    def __init__(self, folder: Path, *settings: str) -> None:
        self.reservation = reserve_port()
        self.port: int = self.reservation.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.config = folder / f"mosquitto-{self.port}.conf"
        lines = [f"listener {self.port} 127.0.0.1", "allow_anonymous true", "user root", *settings]
        self.config.write_text("\n".join(lines) + "\n")
        self.start()

    def __enter__(self) -> Self:
        wait_until("Mosquitto to listen", self.is_listening)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.reservation.close()

    def start(self) -> None:
        self.process = Process(["mosquitto", "-c", str(self.config)])

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def reserve_port() -> socket.socket:
    """Bound but not listening, this keeps a port for a Mosquitto, across restarts too."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation


def certificate(folder: Path) -> tuple[str, str]:
    """Makes a self-signed certificate for 127.0.0.1. Returns its file and its key's."""
    file, key = str(folder / "cert.pem"), str(folder / "key.pem")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=bench"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", file]
    subprocess.run([*request.split(), *options], check=True, capture_output=True)
    return file, key


def garagectl(home: Path, name: str, config: Mapping[str, object], *words: str) -> list[str]:
    """Writes a config with a state folder of its own, and returns a command line that uses it."""
    file = home / f"{name}.json"
    file.touch(mode=0o600)
    file.write_text(json.dumps({"state_dir": str(home / f"{name}-state"), **config}))
    return [PROGRAM, *words, "--config", str(file)]


def wait_until(what: str, condition: Callable[[], bool], patience: float = 120) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {patience} s in vain for {what}")
        time.sleep(0.01)


def ends_with(file: Path, text: str) -> bool:
    """Whether the text is in the last few lines of the file."""
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - 2000))
        return text.encode() in stream.read()


def compile_c(source: Path, folder: Path, *flags: str) -> str:
    """Uses the C compiler that comes with Swift."""
    product = str(folder / source.stem)
    subprocess.run(["clang", "-O2", "-Wall", str(source), "-o", product, *flags], check=True)
    return product


def table_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |\n"


def print_row(*cells: object) -> None:
    # In one write, since several threads may print.
    print(table_row(*cells), end="", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "")
    load = os.getloadavg()
    return f"{os.cpu_count()} cores, {model}; load {load[0]:.1f} (1 min), {load[1]:.1f} (5 min)"


def faketime_library() -> Path:
    return next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
