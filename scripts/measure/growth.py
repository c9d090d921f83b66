"""What ten times the work costs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import monorepo
from synthetic import growth
from synthetic.growth import COPIES
from synthetic.hcl import Files

from .bench import Bench, terraform_files
from .markdown import paragraph, ratio, row, table
from .scans import check_monorepo
from .timing import Timing, compare

COLUMNS = ["Ten times the", "From", "Time", "Memory", "Times the time", "Times the memory"]


@dataclass(frozen=True)
class Direction:
    title: str
    write: Callable[[int], Files]
    # Ten times this is within the limits in docs/limits.md.
    size: int
    # What the report must count at a size.
    work: Callable[[int], dict[str, int]]


def services(count: int) -> dict[str, int]:
    """The called module is also checked on its own."""
    return {"payloads": count + 1, "documents": 2 * (count + 1)}


LONG_POLICIES = {"documents": COPIES, "findings": 2 * COPIES}
DIRECTIONS = [
    Direction("Roots that call one module", growth.callers, 200, services),
    Direction("Environments", growth.environments, 100, lambda n: {"environments": n, "findings": 1}),
    Direction("Instances of resources", growth.resource_instances, 1000, lambda n: {"payloads": n}),
    Direction("Instances of modules", growth.module_instances, 500, services),
    Direction(
        f"Statements in each of {COPIES} `jsonencode()`", growth.encoded_statements, 100, lambda _: LONG_POLICIES
    ),
    Direction(f"Statements in each of {COPIES} data sources", growth.statement_blocks, 80, lambda _: LONG_POLICIES),
    Direction("Findings", growth.findings, 1000, lambda n: {"findings": n}),
]


def growth_ratio(before: float, after: float, start_up: float) -> str:
    """In brackets is the ratio without the cost of starting, which would hide growth in a small input."""
    if before <= start_up:
        return ratio(after, before)
    return f"{ratio(after, before)} ({ratio(after - start_up, before - start_up)})"


def print_growth(bench: Bench, title: str, size: int, folders: list[Path], start_up: Timing) -> None:
    before, after = compare(*map(bench.scan, folders))
    bench.check_status(folders[0], before)
    bench.check_status(folders[1], after)
    row(
        title,
        f"{size:,}",
        f"{before.time} to {after.time}",
        f"{before.memory} to {after.memory}",
        growth_ratio(before.seconds, after.seconds, start_up.seconds),
        growth_ratio(before.megabytes, after.megabytes, start_up.megabytes),
    )


def start_table(bench: Bench, title: str) -> Timing:
    """Returns the cost of starting."""
    [start_up] = compare(bench.scan(bench.repository("empty", {"main.tf": ""})))
    table(title, *COLUMNS)
    return start_up


def end_table(start_up: Timing) -> None:
    paragraph(f"Ratios in brackets leave out what an empty module takes: {start_up.time} and {start_up.memory}.")


def growth_in_modules(bench: Bench) -> None:
    folders = [bench.monorepo(), bench.monorepo("monorepo_10", scale=10)]
    whole = check_monorepo(bench, folders[0])
    # The sample root is the only part that is not multiplied.
    sample = bench.check_work(folders[0] / monorepo.SAMPLE_ROOT, {})
    kinds = ("payloads", "documents", "skipped")
    bench.check_work(folders[1], {kind: 10 * whole[kind] - 9 * sample[kind] for kind in kinds})
    modules = len({file.parent for file in terraform_files(folders[0])})
    start_up = start_table(bench, "Growth of the monorepo")
    print_growth(bench, "Modules", modules, folders, start_up)
    end_table(start_up)


def growth_in_one_direction(bench: Bench) -> None:
    start_up = start_table(bench, "Growth in one direction")
    for direction in DIRECTIONS:
        folders = []
        for size in (direction.size, direction.size * 10):
            folder = bench.repository(f"{direction.write.__name__}_{size}", direction.write(size))
            bench.check_work(folder, direction.work(size))
            folders.append(folder)
        print_growth(bench, direction.title, direction.size, folders, start_up)
    end_table(start_up)
