#!/usr/bin/env python3
"""Count what Terraform repositories hold, to compare the synthetic monorepo with real ones.

Text is counted with patterns, which is close for formatted code. Documents and payloads are counted by tfpayload.
"""

import argparse
import json
import os
import re
import resource
import statistics
from collections import Counter
from pathlib import Path

from measure.bench import PROJECT
from measure.timing import Command, run

SCANS = 3
PATTERNS = {
    "resources": r'^resource "',
    "data sources": r'^data "',
    "variables": r'^variable "',
    "outputs": r'^output "',
    "module calls": r'^module "',
    "count or for_each": r"^  (?:count|for_each) +=",
    "policy data sources": r'^data "aws_iam_policy_document"',
    "policies in jsonencode": r"policy +=\s*jsonencode\(",
    "policies in heredocs": r"policy += <<",
    "statements": r'^ +(?:statement|dynamic "statement") \{|\bEffect"? *[=:]',
    "other jsonencode": r"^(?!.*policy +=).*\b(?:json|yaml)encode\(",
}
LOCALS_BLOCK = re.compile(r"^locals \{\n(.*?)^\}", re.M | re.S)
LOCAL_SOURCE = re.compile(r'^  source += "(\.\.?/[^"]*)"', re.M)


def count_text(text: str) -> Counter[str]:
    counts = Counter({name: len(re.findall(pattern, text, re.M)) for name, pattern in PATTERNS.items()})
    counts["locals"] = sum(len(re.findall(r"^  [\w-]+ +=", block, re.M)) for block in LOCALS_BLOCK.findall(text))
    counts["local module calls"] = len(LOCAL_SOURCE.findall(text))
    return counts


def count_files(folder: Path) -> tuple[Counter[str], dict[str, float]]:
    """What grows with the size of a repository, and what does not."""
    files = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.relative_to(folder).parts]
    sources = [path for path in files if path.suffix == ".tf"]
    counts = Counter({"modules": len({path.parent for path in sources})})
    callers: Counter[str] = Counter()
    for path in sources:
        text = path.read_text(errors="replace")
        counts["kB"] += len(text)
        counts.update(count_text(text))
        callers.update(os.path.normpath(path.parent / source) for source in LOCAL_SOURCE.findall(text))
    counts["kB"] //= 1000
    counts["folders"] = len({path.parent for path in files})
    counts["called modules"] = len(callers)
    counts[".tfvars files"] = sum(path.name.endswith((".tfvars", ".tfvars.json")) for path in files)
    counts["other files"] = len(files) - len(sources) - counts[".tfvars files"]
    return counts, {".tf files": len(sources), "most calls of one module": max(callers.values(), default=0)}


def count_values(binary: Path, folder: Path) -> tuple[Counter[str], dict[str, float]]:
    """The same for the values that tfpayload lists."""
    listing = run(Command([str(binary), "inspect", "--format=json"], folder)).stdout
    values = [value for value in json.loads(listing)["payloads"] if value["coverage"] != "skipped"]
    sizes = {
        kind: [value["size"]["min"] for value in values if value["kind"] == kind] for kind in ("document", "payload")
    }
    counts = Counter({f"{kind}s read": len(sizes[kind]) for kind in sizes})
    counts["documents with holes"] = sum(v["kind"] == "document" and v["coverage"] == "partial" for v in values)
    return counts, {f"mean size of a {kind}": statistics.fmean(sizes[kind] or [0]) for kind in sizes}


def processor_seconds(command: Command) -> float:
    """Unlike the time on the clock, it hardly depends on what else the machine is doing."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime - before.ru_utime) + (after.ru_stime - before.ru_stime)


def density(binary: Path, folder: Path) -> dict[str, float]:
    file_counts, file_facts = count_files(folder)
    value_counts, value_facts = count_values(binary, folder)
    thousands = max(file_facts[".tf files"], 1) / 1000
    rates = {name: count / thousands for name, count in {**file_counts, **value_counts}.items()}
    seconds = min(processor_seconds(Command([str(binary)], folder)) for _ in range(SCANS))
    cost = {"processor ms for a scan, per MB": seconds * 1e6 / max(file_counts["kB"], 1)}
    return {**{f"{name} per 1,000": rate for name, rate in rates.items()}, **file_facts, **value_facts, **cost}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--binary", type=Path, default=PROJECT / "target/release/tfpayload")
    args = parser.parse_args()
    columns = [density(args.binary.resolve(), folder) for folder in args.folders]
    print("Rates are per 1,000 .tf files. The columns are", ", ".join(str(folder) for folder in args.folders))
    for name in columns[0]:
        print(f"{name:34}" + "".join(f"{column.get(name, 0):8,.0f}" for column in columns))


if __name__ == "__main__":
    main()
