"""Runs commands under caps on time and memory, and times them with hyperfine."""

import json
import shlex
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .markdown import duration

MOST_RUNS = 15
# A command that has taken this long in all is not run again.
SECONDS_FOR_A_COMMAND = 3
# The exit status of `timeout`.
TIMED_OUT = 124


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    folder: Path
    # Where the standard output of a timed run goes, if it is wanted.
    output: Path | None = None
    most_seconds: int = 60
    # Of address space, as `ulimit -v` takes it.
    most_kib: int | str = 4_000_000


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    status: int
    runs: int = 1

    @property
    def time(self) -> str:
        return duration(self.seconds)

    @property
    def memory(self) -> str:
        return f"{self.megabytes:,.0f} MB"


def run(command: Command, arguments: list[str] | None = None) -> subprocess.CompletedProcess[bytes]:
    """Runs the command, or other arguments in its folder and under its caps."""
    script = f'ulimit -v {command.most_kib} && exec timeout {command.most_seconds} "$@"'
    capped = ["sh", "-c", script, "sh", *(arguments or command.arguments)]
    return subprocess.run(capped, cwd=command.folder, stdin=subprocess.DEVNULL, capture_output=True)


def time_once(command: Command) -> Timing:
    """Each run has its own hyperfine, whose figure for memory is the peak of all that it has run so far.

    A child of this script would not do: its peak would start at the size of the interpreter that it was forked from.
    """
    with TemporaryDirectory() as scratch:
        export = Path(scratch, "result.json")
        options = ["--shell=none", "--ignore-failure", "--runs=1", f"--output={command.output or 'null'}"]
        hyperfine = run(command, ["hyperfine", *options, f"--export-json={export}", shlex.join(command.arguments)])
        if hyperfine.returncode == TIMED_OUT:
            return Timing(command.most_seconds, 0, TIMED_OUT)
        if hyperfine.returncode != 0:
            raise RuntimeError(f"hyperfine failed: {hyperfine.stderr.decode(errors='replace')}")
        [result] = json.loads(export.read_text())["results"]
    return Timing(result["median"], result["memory_usage_byte"][0] / 1e6, result["exit_codes"][0])


def summarise(runs: list[Timing]) -> Timing:
    """The median time, the highest peak and the worst status. The first of several runs only fills the caches."""
    counted = runs[1:] or runs
    seconds = statistics.median(each.seconds for each in counted)
    megabytes = max(each.megabytes for each in counted)
    return Timing(seconds, megabytes, max(each.status for each in runs), len(counted))


def compare(*commands: Command) -> list[Timing]:
    """The commands take turns, so that a change in the machine's load falls on all of them."""
    runs: list[list[Timing]] = [[] for _ in commands]
    for _ in range(1 + MOST_RUNS):
        for command, earlier in zip(commands, runs, strict=True):
            if sum(each.seconds for each in earlier) < SECONDS_FOR_A_COMMAND:
                earlier.append(time_once(command))
    return [summarise(each) for each in runs]
