"""Runs each case of testdata/fleets.txt and testdata/hostile.txt once, under a cap on memory."""

import re
from dataclasses import dataclass
from pathlib import Path

from synthetic.hcl import Files

from .bench import PROJECT, Bench, Report, work_done
from .markdown import paragraph, row, table
from .timing import Command, Timing, time_once

MEMORY_CAP_KIB = 1 << 20
MISSING_BASE64 = 'resource "aws_launch_template" "beside" { user_data = "#!/bin/sh" }\n'
INVISIBLE = {"<CR>": "\r", "<TAB>": "\t", "<BOM>": "\ufeff"}


@dataclass(frozen=True)
class Case:
    title: str
    settings: dict[str, list[str]]
    files: Files


def expand(text: str) -> str:
    def repeat(match: re.Match[str]) -> str:
        return "".join(match[2].replace("<n>", str(n)).replace("<n+1>", str(n + 1)) for n in range(int(match[1])))

    for mark, character in INVISIBLE.items():
        text = text.replace(mark, character)
    return re.sub(r"<repeat (\d+)>(.*?)</repeat>", repeat, text, flags=re.S)


def parse(text: str) -> list[Case]:
    """testdata/README.md describes the format. Any `name: value` under the title is a setting."""
    cases = []
    for case in re.split(r"^=== ", text, flags=re.M)[1:]:
        title, _, body = case.partition("\n")
        settings: dict[str, list[str]] = {}
        while setting := re.match(r"([a-z][a-z ]*): (.*)\n", body):
            settings.setdefault(setting[1], []).append(setting[2])
            body = body[setting.end() :]
        # A repeat may hold whole files, so it is expanded first.
        parts = re.split(r"^--- (.*)\n", expand(body), flags=re.M)
        files = dict(zip(["main.tf", *parts[1::2]], parts[::2], strict=True))
        cases.append(Case(title, settings, {name: text for name, text in files.items() if text}))
    return cases


def read(name: str) -> list[Case]:
    return parse((PROJECT / "testdata" / name).read_text())


def scan_once(bench: Bench, folder: Path, arguments: list[str]) -> tuple[Timing, Report]:
    output = bench.inputs / "report.json"
    timing = time_once(Command([bench.binary, "--format=json", *arguments], folder, output, most_kib=MEMORY_CAP_KIB))
    bench.check_status(folder, timing)
    return timing, bench.parse_report(folder, output.read_bytes())


def folder_name(kind: str, case: Case) -> str:
    return "_".join([kind, *re.findall(r"[a-z0-9]+", case.title.lower().replace(",", ""))])


def check_hostile_report(bench: Bench, case: Case, report: Report) -> None:
    """As in tests/bad_input.rs, the report names the cause and still has the fault beside the bad input."""
    issues = report.get("issues", [])
    entries = [*issues, *report.get("errors", []), *report.get("notes", [])]
    for words in case.settings.get("says", []):
        bench.check(any(words in entry["message"] for entry in entries), f"{case.title}: no message says {words!r}")
    bench.check(any(issue["range"]["filename"] == "zz.tf" for issue in issues), f"{case.title}: zz.tf was not checked")


def hostile_inputs(bench: Bench) -> None:
    table("Hostile input", "Case", "Time", "Memory")
    timings = {}
    for case in read("hostile.txt"):
        folder = bench.repository(folder_name("hostile", case), {**case.files, "zz.tf": MISSING_BASE64})
        timing, report = scan_once(bench, folder, " ".join(case.settings.get("args", [])).split())
        check_hostile_report(bench, case, report)
        row(case.title, timing.time, timing.memory)
        timings[case.title] = timing
    slowest = max(timings, key=lambda title: timings[title].seconds)
    largest = max(timings, key=lambda title: timings[title].megabytes)
    paragraph(
        f'The slowest of the {len(timings)} cases is "{slowest}", with {timings[slowest].time}. '
        f'The largest is "{largest}", with {timings[largest].memory}.'
    )


def machine_entries(count: int) -> str:
    rest = 'disks = [10, 20], tags = { a = "b", c = "d" }'
    entries = "".join(f'vm{n} = {{ name = "vm{n}", ip = "10.0.0.{n}", {rest} }}\n' for n in range(count))
    return f"vms = {{\n{entries}}}\n"


def fleets(bench: Bench) -> None:
    table("Fleets", "Case", "Machines", "Time", "Memory")
    cases = read("fleets.txt")
    for case in cases:
        machines = int(case.settings["machines"][0])
        files = {**cases[0].files, **case.files, "terraform.tfvars": machine_entries(machines)}
        timing, report = scan_once(bench, bench.repository(folder_name("fleet", case), files), [])
        work = work_done(report)
        is_complete = work["payloads"] >= machines and not (work["skipped"] or work["errors"] or work["notes"])
        bench.check(is_complete, f"{case.title} gave {work} for {machines} machines")
        row(case.title, f"{machines:,}", timing.time, timing.memory)
