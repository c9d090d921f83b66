#!/usr/bin/env python3
"""Count the payload attributes that a text search finds and that tfpayload accounts for."""

import argparse
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NAMES = "user_data|user_data_base64|user-data|userdata|custom_data|metadata_startup_script|startup-script"
ATTRIBUTE = re.compile(rf'\s*"?({NAMES})"?\s*=[^=]')
BLOCK = re.compile(r'(\w+)\s+"?([\w-]*)')
LOCAL_SOURCE = re.compile(r'\s*source\s*=\s*"\.')


@dataclass
class Attribute:
    file: str
    line: int
    last_line: int
    text: str


def last_line(lines: list[str], number: int) -> int:
    """An attribute that opens a map is listed at one of its entries."""
    if not lines[number - 1].rstrip().endswith("{"):
        return number
    return next((later for later in range(number, len(lines)) if lines[later].strip() == "}"), number)


def attributes_in(path: Path, name: str) -> Iterator[Attribute]:
    """Those in resources and in calls of remote modules. Any other is only on its way to one."""
    found: list[Attribute] = []
    is_destination = False
    in_comment = False
    lines = path.read_text(errors="replace").splitlines()
    for number, line in enumerate([*lines, "end end"], 1):
        in_comment = (in_comment or line.lstrip().startswith("/*")) and "*/" not in line
        if in_comment:
            continue
        if block := BLOCK.match(line):
            if block[1] not in ("resource", "module", "data", "locals", "variable", "output", "end"):
                continue
            if is_destination:
                yield from found
            found, is_destination = [], block[1] in ("resource", "module")
        elif LOCAL_SOURCE.match(line):
            is_destination = False
        elif ATTRIBUTE.match(line):
            found.append(Attribute(name, number, last_line(lines, number), line.strip()))


def verdict(attribute: Attribute, report: dict[str, Any]) -> str:
    def holds_it(place: dict[str, Any]) -> bool:
        overlaps = place["start"]["line"] <= attribute.last_line and attribute.line <= place["end"]["line"]
        return bool(overlaps and place["filename"] == attribute.file)

    if any(holds_it(value["range"]) for value in report["payloads"]):
        return "listed"
    summary = report["summary"]
    if any(map(holds_it, summary["switched_off"])):
        return "counted as switched off"
    problems = report["errors"] + report.get("notes", [])
    if any(problem.get("range", {}).get("filename") == attribute.file for problem in problems):
        return "in a file with an error or a note"
    return "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repositories", type=Path, help="a folder of checkouts")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    for repository in sorted(args.repositories.iterdir()):
        command = [args.binary.resolve(), "inspect", "--format", "json"]
        report = json.loads(subprocess.run(command, cwd=repository, capture_output=True, check=False).stdout)
        for path in sorted(repository.rglob("*.tf")):
            if path.is_symlink() or not path.is_file():
                continue
            for attribute in attributes_in(path, path.relative_to(repository).as_posix()):
                result = verdict(attribute, report)
                counts[result] += 1
                if result == "missed":
                    print(f"{repository.name}/{attribute.file}:{attribute.line}: {attribute.text[:100]}")
    for result, count in counts.most_common():
        print(f"{count:5} {count / counts.total():6.1%} {result}")


if __name__ == "__main__":
    main()
