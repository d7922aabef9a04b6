"""What goes wrong. Each fault undoes itself, and touches only its own episode."""

import asyncio
import contextlib
import random
import signal
import time

from campaigns import stage
from campaigns.chaos.episode import Episode, Fault, Run, call

# Room for the history's write-ahead log, so that the disk is full only when a fault fills it.
DISK_SIZE = 8 << 20

# Loaded in the campaign's own network namespace.
RULES = """
table ip chaos {
  set lost { type inet_service; }
  chain input { type filter hook input priority 0; tcp dport @lost drop; }
}
"""


def a_while(dice: random.Random) -> float:
    return dice.choice([0.05, 0.3, 0.8, 1.2, 2.5, 4])


def victim(episode: Episode, dice: random.Random) -> Run | None:
    running = [run for run in episode.runs if run.code is None]
    return dice.choice(running) if running else None


async def cut_link(episode: Episode, dice: random.Random) -> None:
    episode.network.is_refusing = True
    episode.network.cut()
    await asyncio.sleep(dice.choice([0, a_while(dice)]))
    episode.network.is_refusing = False


async def freeze_link(episode: Episode, dice: random.Random) -> None:
    length = a_while(dice)
    episode.network.frozen_until = time.monotonic() + length
    await asyncio.sleep(length)


async def delay_link(episode: Episode, dice: random.Random) -> None:
    episode.network.delay = dice.choice([0.02, 0.1, 0.3])


async def race_senders(episode: Episode, _: random.Random) -> None:
    """Passes packets in bunches, so that all senders learn the door's state in one instant."""
    episode.network.beat = 0.05


async def drop_packets(episode: Episode, dice: random.Random) -> None:
    element = f"element ip chaos lost {{ {episode.network.port} }}"
    async with episode.is_striking:
        await call("nft", f"add {element}")
    await asyncio.sleep(a_while(dice))
    await call("nft", f"delete {element}")
    # A kernel that still holds a press needs time for its next try.
    await asyncio.sleep(1.5)


async def restart_broker(episode: Episode, dice: random.Random) -> None:
    episode.broker.stop()
    await asyncio.sleep(dice.choice([0, 0.3, 1]))
    episode.broker.start()


async def freeze_broker(episode: Episode, dice: random.Random) -> None:
    process = episode.broker.process
    process.send_signal(signal.SIGSTOP)
    await asyncio.sleep(a_while(dice))
    process.send_signal(signal.SIGCONT)


async def kill_process(episode: Episode, dice: random.Random) -> None:
    await asyncio.sleep(dice.choice([0, 0.0005, 0.002]))
    if run := victim(episode, dice):
        run.was_signalled = True
        run.signal(dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))


async def stop_process(episode: Episode, dice: random.Random) -> None:
    await asyncio.sleep(dice.choice([0, 0.0005, 0.002]))
    if run := victim(episode, dice):
        start = time.monotonic()
        run.signal(signal.SIGSTOP)
        await asyncio.sleep(a_while(dice))
        run.excused += time.monotonic() - start
        run.signal(signal.SIGCONT)


async def fill_disk(episode: Episode, dice: random.Random) -> None:
    if not episode.state_folder.is_mount():
        raise RuntimeError("only a tmpfs of the campaign's own may be filled")
    filler = episode.state_folder / "filler"
    with contextlib.suppress(OSError):
        filler.write_bytes(bytes(DISK_SIZE + 1))
    await asyncio.sleep(a_while(dice))
    filler.unlink(missing_ok=True)


async def step_clock(episode: Episode, dice: random.Random) -> None:
    for _ in range(2):
        draft = episode.clock_file.with_suffix(".new")
        draft.write_text(dice.choice(["+3h", "-3h", "+400d", "-400d", "+10", "-10"]) + "\n")
        draft.replace(episode.clock_file)
        await asyncio.sleep(0.5)


def fake_clock(episode: Episode) -> None:
    """Lets `step_clock` move the wall clock of the episode's processes, and of no others."""
    episode.clock_file.write_text("+0\n")
    episode.preload(str(stage.faketime_library()))
    episode.environment |= {
        "FAKETIME_TIMESTAMP_FILE": str(episode.clock_file),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }


ALL: list[Fault] = [
    cut_link,
    freeze_link,
    delay_link,
    race_senders,
    drop_packets,
    restart_broker,
    freeze_broker,
    kill_process,
    stop_process,
    fill_disk,
    step_clock,
]
