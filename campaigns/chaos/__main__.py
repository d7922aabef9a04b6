"""Runs seeded door commands under faults, and counts what must never happen."""

import argparse
import asyncio
import itertools
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from campaigns import mqtt, stage
from campaigns.chaos import faults, judge
from campaigns.chaos.episode import Episode, Subject, call

HERE = Path(__file__).parent


class Campaign:
    def __init__(self, subject: Subject, options: argparse.Namespace, folder: Path) -> None:
        self.subject, self.options, self.folder = subject, options, folder
        self.seeds = itertools.count(options.seed)
        self.counts: Counter[str] = Counter()
        self.stories: list[str] = []
        self.slow_disk = stage.compile_c(HERE / "slow_disk.c", folder, "-shared", "-fPIC")
        self.lag = 0.0
        self.deadline = time.monotonic() + options.minutes * 60

    async def run(self) -> None:
        measuring = asyncio.create_task(self.measure_lag())
        await asyncio.gather(*(self.run_lane() for _ in range(self.options.lanes)))
        measuring.cancel()

    async def measure_lag(self) -> None:
        while True:
            start = time.monotonic()
            await asyncio.sleep(0.05)
            self.lag += max(0, time.monotonic() - start - 0.1)

    async def run_lane(self) -> None:
        with stage.Broker(self.folder) as broker:
            while self.counts["commands"] < self.options.commands:
                if time.monotonic() > self.deadline:
                    return
                await self.run_episode(next(self.seeds), broker)

    async def run_episode(self, seed: int, broker: stage.Broker) -> None:
        episode = Episode(seed, self.subject, broker, self.folder / str(seed))
        episode.state_folder.mkdir(parents=True)
        size = f"size={faults.DISK_SIZE}"
        await call("mount", "-t", "tmpfs", "-o", size, "chaos", str(episode.state_folder))
        dice, lag = random.Random(-seed), self.lag
        chosen = dice.sample(faults.ALL, dice.choice([1, 2, 2, 3]))
        if faults.step_clock in chosen:
            faults.fake_clock(episode)
        if dice.random() < 0.4:
            episode.preload(self.slow_disk)
            episode.diary.append((time.monotonic(), "fault slow_disk"))
        await episode.play(chosen)
        lag = self.lag - lag
        await asyncio.to_thread(stage.wait_until, "the broker", broker.is_listening)
        subscription = [mqtt.subscribe(episode.door.command_topic)]
        retained = await asyncio.to_thread(mqtt.exchange, broker.port, subscription)
        counts = judge.judge(episode, retained, lag)
        self.counts.update(counts)
        self.counts.update(text for _, text in episode.diary)
        wrongs = [wrong for wrong in judge.WRONGS if counts[wrong]]
        if wrongs or self.options.verbose:
            self.stories.append(f"{', '.join(wrongs)}: {episode.story()}")
        await call("umount", str(episode.state_folder))
        shutil.rmtree(episode.folder)


def enter_namespaces() -> None:
    """Starts again with a network and mounts of its own, so that no fault can reach the machine."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    again = [sys.executable, "-m", "campaigns.chaos", *sys.argv[1:], "--inside"]
    os.execvp("unshare", ["unshare", *as_root, "--net", "--mount", *again])


def furnish_namespaces() -> None:
    for kind in "net", "mnt":
        if is_parents_namespace(kind):
            sys.exit("--inside needs namespaces of its own")
    environment = {"PATH": stage.PATH}
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True, env=environment)
    subprocess.run(["nft", "-f", "-"], input=faults.RULES, text=True, check=True, env=environment)
    # libfaketime leaves files here when it is killed.
    subprocess.run(["mount", "-t", "tmpfs", "chaos", "/dev/shm"], check=True, env=environment)


def is_parents_namespace(kind: str) -> bool:
    try:
        return os.readlink(f"/proc/self/ns/{kind}") == os.readlink(
            f"/proc/{os.getppid()}/ns/{kind}"
        )
    except PermissionError:
        # Only a process in another user namespace is hidden from us.
        return False


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m campaigns.chaos", description=__doc__)
    parser.add_argument("--commands", type=int, default=2000, help="for each subject")
    parser.add_argument("--minutes", type=float, default=15, help="the most for each subject")
    parser.add_argument("--seed", type=int, default=1, help="of the first episode")
    parser.add_argument("--lanes", type=int, default=12, help="episodes at once")
    parser.add_argument("--only", choices=["garagectl", "no-locks", "plain-script"])
    parser.add_argument("--verbose", action="store_true", help="tell every episode")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inside:
        enter_namespaces()
    furnish_namespaces()

    results: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory(prefix="chaos-") as name:
        no_lock = stage.compile_c(HERE / "no_lock.c", Path(name), "-shared", "-fPIC")
        subjects = {
            "garagectl": Subject(),
            "no-locks": Subject(preload=no_lock),
            "plain-script": Subject(script=HERE / "plain-script"),
        }
        for title in [options.only] if options.only else subjects:
            print(f"Trying {title}: {options.commands} commands", file=sys.stderr)
            campaign = Campaign(subjects[title], options, Path(name))
            asyncio.run(campaign.run())
            results[title] = campaign.counts
            if title == "garagectl" or options.only:
                print(*campaign.stories, sep="\n\n", flush=True)

    stage.print_header("", *results)
    others = sorted({key for counts in results.values() for key in counts} - {*judge.WRONGS})
    for key in judge.WRONGS + others:
        stage.print_row(key, *(counts[key] for counts in results.values()))
    print(stage.machine())
    return verdict(results, options.commands)


def verdict(results: dict[str, Counter[str]], commands: int) -> int:
    problems = []
    for title, counts in results.items():
        wrongs = sum(counts[wrong] for wrong in judge.WRONGS)
        if title != "garagectl":
            problems += [] if wrongs else [f"the campaign found nothing wrong with: {title}"]
        elif wrongs:
            problems.append(f"garagectl did wrong {wrongs} times")
        elif counts["commands"] < commands or not counts["presses"]:
            problems.append("too few commands ran in the time allowed, or none pressed")
    print(*problems or ["The campaign passed."], sep="\n")
    return 1 if problems else 0


sys.exit(main())
