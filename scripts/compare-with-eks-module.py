#!/usr/bin/env python3
"""Compare the model of terraform-aws-modules/eks with the module's own source, and record the source's answers.

Needs a clone of terraform-aws-modules/terraform-aws-eks with its tags. tfpayload evaluates the source, and the script
also checks that this gives the module's rendered fixtures line for line.
"""

import argparse
import base64
import itertools
import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

RELEASES = "18.0.0 18.31.2 19.21.0 20.0.0 20.5.0 20.8.4 20.9.0 20.14.0 20.24.0 20.37.1 21.0.0 21.19.0".split()
IMAGES = [
    "",
    'ami_type = "AL2_x86_64"',
    'ami_type = "AL2023_x86_64_STANDARD"',
    'ami_type = "AL2023_x86_64_NVIDIA"',
    'ami_type = "BOTTLEROCKET_x86_64"',
    'ami_type = "WINDOWS_CORE_2022_x86_64"',
    'platform = "al2023"',
    'platform = "bottlerocket"',
    'platform = "windows"',
]
SWITCHES = ["", "enable_bootstrap_user_data = true", "create_launch_template = false"]
TEXT_HOOKS = ["pre_bootstrap_user_data", "bootstrap_extra_args", "post_bootstrap_user_data"]
PART_HOOKS = ["cloudinit_pre_nodeadm", "cloudinit_post_nodeadm"]
RECORD = Path(__file__).parent.parent / "testdata/oracle/eks_module.tsv"


def run(binary: Path, folder: Path, *arguments: str) -> Any:
    return json.loads(subprocess.run([binary.resolve(), *arguments], cwd=folder, capture_output=True).stdout)


def check_out(clone: Path, release: str, folder: Path) -> None:
    folder.mkdir()
    archive = subprocess.run(["git", "-C", clone, "archive", f"v{release}"], capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def wrong_fixtures(binary: Path, module: Path) -> int:
    tests = module / "tests/user-data"
    pattern = r'base64decode\((module\.\w+\.user_data)\)\s+filename = "\$\{path.module\}/([^"]+)"'
    fixtures = re.findall(pattern, (tests / "outputs.tf").read_text())
    (module / ".git").mkdir()
    values = run(binary, tests, "eval", f"[{', '.join(output for output, _ in fixtures)}]")
    wrong = [
        name
        for (_, name), value in zip(fixtures, values, strict=True)
        if base64.b64decode(value).splitlines() != (tests / name).read_bytes().splitlines()
    ]
    print(f"rendered fixtures: {len(fixtures)}; different: {wrong}")
    return len(wrong)


def write_call(folder: Path, source: str, groups: list[tuple[str, str]]) -> None:
    """Each hook of each group is a file of its own, so that `inspect` says which ones a payload holds."""
    lines = ['module "eks" {', source]
    for kind in ["eks_managed", "self_managed"]:
        lines.append(f"{kind}_node_groups = {{")
        for number, (own_kind, settings) in enumerate(groups):
            if own_kind != kind:
                continue
            for hook in TEXT_HOOKS + PART_HOOKS:
                (folder / f"{number}.{hook}").write_text(f"# {number} {hook}")
            hooks = [f'{hook} = file("{number}.{hook}")' for hook in TEXT_HOOKS]
            hooks += [f'{hook} = [{{ content = file("{number}.{hook}") }}]' for hook in PART_HOOKS]
            lines.append(f"g{number} = {{ {', '.join([*hooks, settings])} }}")
        lines.append("}")
    (folder / "main.tf").write_text("\n".join([*lines, "}", ""]))


def delivered(report: Any, attribute: str) -> tuple[set[str], set[str]]:
    """The files that the payloads hold, and the addresses of the payloads that cannot be evaluated."""
    payloads = [payload for payload in report["payloads"] if payload["attribute"].endswith(attribute)]
    files = {source["filename"] for payload in payloads for source in payload["sources"]}
    return files, {payload["address"] for payload in payloads if "fails" in (payload["reason"] or "")}


def is_refused(release: str, kind: str, settings: str) -> bool:
    """Whether the plan fails, because the release does not know this kind of image."""
    number = [int(part) for part in release.split(".")]
    if "al2023" in settings:
        return number < [20, 5]
    return "NVIDIA" in settings and kind == "self_managed" and [20, 9] <= number < [20, 25]


def compare(binary: Path, clone: Path, release: str) -> tuple[list[str], int]:
    groups = [
        (kind, ", ".join(filter(None, [image, switch, 'ami_id = "ami-1"'])))
        for kind, image, switch in itertools.product(["eks_managed", "self_managed"], IMAGES, SWITCHES)
        if kind == "eks_managed" or "bootstrap" not in switch
    ]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_call(folder, f'source = "terraform-aws-modules/eks/aws"\nversion = "{release}"', groups)
        by_model, _ = delivered(run(binary, folder, "inspect", "-f", "json"), ".user_data")
        check_out(clone, release, folder / "eks")
        write_call(folder, 'source = "./eks"', groups)
        by_source, failed = delivered(run(binary, folder, "inspect", "-f", "json", "main.tf"), "user_data")
        wrong = wrong_fixtures(binary, folder / "eks") if release == RELEASES[-1] else 0
    rows = []
    for number, (kind, settings) in enumerate(groups):
        if is_refused(release, kind, settings) or any(f'"g{number}"' in address for address in failed):
            continue
        source, model = ([h for h in TEXT_HOOKS + PART_HOOKS if f"{number}.{h}" in it] for it in (by_source, by_model))
        if source != model:
            print(f"{release} {kind} {settings}: the source uses {source}, and the model {model}")
            wrong += 1
        rows.append(f"{release}\t{kind}\t{settings}\t{' '.join(source) or '-'}\n")
    return rows, wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("clone", type=Path)
    args = parser.parse_args()
    results = [compare(args.binary, args.clone, release) for release in RELEASES]
    rows = [row for release_rows, _ in results for row in release_rows]
    RECORD.write_text("".join(rows))
    wrong = sum(count for _, count in results)
    print(f"node groups: {len(rows)}; differences: {wrong}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
