"""The time from an edit to the open file's diagnostics, inside the monorepo."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import monorepo
from synthetic import modules, payloads
from synthetic.hcl import Dice, write_files

from .bench import Bench
from .language_client import connect
from .markdown import duration, row, table
from .scans import check_monorepo

MOST_EDITS = 100
# Once the answers have taken this long in all, no more edits are made.
SECONDS_FOR_A_FILE = 20
# The pause of a fast typist. Work that an edit leaves for later is under way when the next one comes.
SECONDS_BETWEEN_EDITS = 0.05
CALLERS = 200
POPULAR_MODULE = "platform/modules/popular"


@dataclass(frozen=True)
class Edit:
    """A line that is added to a file. It differs in each version, so that no earlier result can be used."""

    file: str
    line: Callable[[int, bool], str]
    rule: str


def template_line(version: int, has_fault: bool) -> str:
    return f"runcmd: [echo {version}]" if has_fault else f"  - echo {version}"


def resource_line(version: int, has_fault: bool) -> str:
    script = f'"#!/bin/sh\\necho ${{local.name}} {version}\\n"'
    return (
        f'resource "aws_launch_template" "new" {{ user_data = {script if has_fault else f"base64encode({script})"} }}'
    )


TEMPLATE = Edit("templates/init.yaml.tftpl", template_line, "cloud_config_duplicate_key")
CONFIGURATION = Edit("compute.tf", resource_line, "payload_wrong_encoding")


def add_popular_module(folder: Path) -> None:
    """Its callers are roots like the others, so each passes its own name, tags and settings."""
    dice = Dice(2)
    write_files(folder / POPULAR_MODULE, modules.shared_module(dice, []) | payloads.bastion(dice))
    for _ in range(CALLERS):
        name = dice.name()
        files = modules.root_module(dice, name, dice.around(monorepo.FILES_IN_A_ROOT), ["../../modules/popular"])
        write_files(folder / "platform/roots" / name, files)


def time_edits(bench: Bench, title: str, module: Path, edit: Edit) -> None:
    """Every other edit adds a fault, which must be reported on its line and be gone after the next."""
    file = module / edit.file
    text = file.read_text()
    seconds, wrong = [], []
    with connect(bench.binary) as client:
        client.open(file)
        client.finish_analysis()
        for version in range(1, MOST_EDITS + 1):
            time.sleep(SECONDS_BETWEEN_EDITS)
            has_fault = version % 2 == 1
            started = time.perf_counter()
            diagnostics = client.edit(file, version, f"{text}{edit.line(version, has_fault)}\n")
            seconds.append(time.perf_counter() - started)
            found = {(each["code"], each["range"]["start"]["line"]) for each in diagnostics}
            if found != ({(edit.rule, text.count("\n"))} if has_fault else set()):
                wrong.append(f"{title}: edit {version} gave {found or 'nothing'}")
            if version > 1 and sum(seconds) > SECONDS_FOR_A_FILE:
                break
        client.finish_analysis()
        everything = time.perf_counter() - started
    bench.check(not wrong, "; ".join(wrong[:2]))
    percentiles = statistics.quantiles(seconds, n=100, method="inclusive")
    row(title, len(seconds), duration(percentiles[49]), duration(percentiles[94]), duration(everything))


def language_server(bench: Bench) -> None:
    folder = bench.monorepo("editor")
    add_popular_module(folder)
    root, popular = folder / monorepo.SAMPLE_ROOT, folder / POPULAR_MODULE
    check_monorepo(bench, folder)
    table("Language server", "Edited file", "Edits", "Median", "95th percentile", "All files, after the last edit")
    time_edits(bench, "A template with one caller", root, TEMPLATE)
    time_edits(bench, "A `.tf` file of a root", root, CONFIGURATION)
    time_edits(bench, f"A template of a module that {CALLERS} roots call", popular, TEMPLATE)
    time_edits(bench, f"A `.tf` file of a module that {CALLERS} roots call", popular, CONFIGURATION)
