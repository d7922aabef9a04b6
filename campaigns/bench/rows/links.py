"""Devices that have a connection each, as Electric Imp agents do."""

import os
import statistics
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from campaigns import stage
from campaigns.bench.measure import Result, row, timed


class Agent(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(b'{"connected":true}')


class Cloud(HTTPServer):
    request_queue_size = 64


def own_time(command: list[str]) -> float:
    """Processor milliseconds, without those of the `curl`s that it starts."""
    with stage.Process(command) as process:
        # Until it is reaped, its figures stay.
        end = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        if end is None or end.si_status != 0:
            raise RuntimeError(f"failed: {' '.join(command)}")
        return process.seconds()[0] * 1000


@row
def agents(folder: Path) -> Iterator[Result]:
    with Cloud(("127.0.0.1", 0), Agent) as cloud:
        threading.Thread(target=cloud.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{cloud.server_port}"

        def status_time(count: int) -> float:
            entries = [
                {"name": f"a{n}", "agent_id": f"agent{n}", "base_url": url} for n in range(count)
            ]
            words = "status", "--timeout", "120"
            command = stage.garagectl(folder, f"agents{count}", {"agents": entries}, *words)
            return statistics.median(own_time(command) for _ in range(3))

        many, few = status_time(500), status_time(50)
        cloud.shutdown()
    yield timed("`status` of 500 agents: its own CPU", many, "50", few, 12)
