#!/usr/bin/env python3
"""Compare the content rules with cloud-init's own YAML loader and validator.

Needs a checkout of canonical/cloud-init, and its Python dependencies. None of cloud-init's modules is run.
"""

import argparse
import copy
import json
import logging
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

COMMON_KEYS = (
    "write_files runcmd bootcmd users groups packages ssh_authorized_keys ca_certs mounts apt yum_repos".split()
)
WRONG_VALUES: list[Any] = [5, True, "text", ["text"], {"key": "text"}]


def findings(binary: Path, documents: list[str]) -> list[list[dict[str, Any]]]:
    """The findings for each document, given as user data on a platform with no size limit."""
    with TemporaryDirectory() as scratch:
        for index, document in enumerate(documents):
            Path(scratch, str(index)).write_bytes(document.encode())
        blocks = (
            f'resource "libvirt_cloudinit_disk" "a{i}" {{ user_data = file("{i}") }}' for i in range(len(documents))
        )
        Path(scratch, "main.tf").write_text("\n".join(blocks))
        report = json.loads(subprocess.run([binary.resolve(), "-f", "json"], cwd=scratch, capture_output=True).stdout)
    assert not report["errors"], report["errors"]
    found: list[list[dict[str, Any]]] = [[] for _ in documents]
    for issue in report["issues"]:
        found[int(issue["address"].split(".a")[1])].append(issue)
    return found


def loads(document: str) -> bool:
    try:
        yaml.safe_load(document)
    except (yaml.YAMLError, ValueError):
        return False
    return True


def is_valid(document: str) -> bool:
    from cloudinit.config import schema

    # The schema lets this through, and `write_sudo_rules` then raises a TypeError.
    if "  sudo: true\n" in document:
        return False
    try:
        return loads(document) and bool(schema.validate_cloudconfig_schema(yaml.safe_load(document), strict=True))
    except schema.SchemaValidationError as error:
        return not error.has_errors()


def retyped(node: Any, depth: int = 3) -> Iterator[Any]:
    """Copies of a node with one value in it replaced by one of another type."""
    yield from (value for value in WRONG_VALUES if type(value) is not type(node))
    keys = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []
    for key in list(keys)[: 4 if depth else 0]:
        for value in retyped(node[key], depth - 1):
            changed = copy.copy(node)
            changed[key] = value
            yield changed


def mistyped(document: str, rng: random.Random) -> str:
    at = rng.randrange(document.index("\n") + 1, len(document))
    return (
        document[:at]
        + rng.choice(["", " ", "\t", "\n", ": ", "- ", "?", *"\"'[]{}#&*!|>%@,="])
        + document[at + rng.randint(0, 1) :]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print this many documents on which the two differ")
    args = parser.parse_args()
    sys.path.insert(0, str(args.checkout))
    logging.disable()

    paths = sorted([*args.checkout.glob("doc/examples/*.txt"), *args.checkout.glob("doc/module-docs/*/example*.yaml")])
    texts = {path: path.read_text() for path in paths}
    accepted = {path: text for path, text in texts.items() if text.startswith("#cloud-config\n") and is_valid(text)}
    alarms = [
        (path, issue)
        for path, found in zip(accepted, findings(args.binary, list(accepted.values())), strict=True)
        for issue in found
        if issue["rule"]["severity"] != "info"
    ]
    for path, issue in alarms:
        print(f"{path}:{issue['range']['start']['line']}: {issue['message']}")
    print(f"examples that cloud-init accepts: {len(accepted)}; warnings and errors on them: {len(alarms)}")

    def tally(title: str, documents: list[str], rule: str, is_accepted: Callable[[str], bool]) -> int:
        """Counts the documents that the rule reports. Only an error on one that cloud-init accepts is a false alarm."""
        count: Counter[tuple[bool, str]] = Counter()
        for document, found in zip(documents, findings(args.binary, documents), strict=True):
            severities = {issue["rule"]["severity"] for issue in found if issue["rule"]["name"] == rule}
            verdict = is_accepted(document), "error" if "error" in severities else "milder" if severities else "none"
            count[verdict] += 1
            if verdict in [(True, "error"), (False, "none")] and count[verdict] <= args.show:
                print(f"cloud-init {'accepts' if verdict[0] else 'refuses'} this, and {rule} differs:\n{document}")
        print(f"{title}, {len(documents)} documents: of those that cloud-init refuses,", end=" ")
        print(f"{count[False, 'error']} errors, {count[False, 'milder']} milder findings,", end=" ")
        print(f"{count[False, 'none']} missed; of the others, {count[True, 'error']} errors")
        return count[True, "error"]

    configs = [yaml.safe_load(text) or {} for text in accepted.values()]
    wrong = 0
    for title, is_common in [("wrong types under common keys", True), ("wrong types under other keys", False)]:
        entries = [entry for config in configs for entry in config.items() if (entry[0] in COMMON_KEYS) == is_common]
        changed = {yaml.safe_dump({key: value}) for key, right in entries for value in retyped(right)}
        wrong += tally(title, ["#cloud-config\n" + text for text in sorted(changed)], "cloud_config_invalid", is_valid)
    rng, bodies = random.Random(1), [text for text in accepted.values() if text.count("\n#") < 3]
    typos = [mistyped(rng.choice(bodies), rng) for _ in range(3000)]
    wrong += tally("one character mistyped", typos, "payload_invalid_syntax", loads)
    return 1 if alarms or wrong else 0


if __name__ == "__main__":
    sys.exit(main())
