"""Writes HCL, and the names and sentences in it."""

import json
import random
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path

NOUNS = """api archive audit backup batch billing cache catalog claims events export gateway identity import ingest
ledger mailer metrics orders portal reports search session storage sync transfer uploads vault web worker""".split()
WORDS = """the name of a resource that is shared between every environment and its owner when enabled for this account
so each team can read logs from private subnets during an upgrade or restore""".split()

Files = dict[str, str]


class Raw(str):
    """An expression, where a plain string would be quoted."""


class Dice(random.Random):
    """A source of names that never repeat, as well as of numbers."""

    serial = 0

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def around(self, mean: float) -> int:
        """A count of at least 1, which is usually small and sometimes large."""
        return 1 + round(self.expovariate(1) * (mean - 1))

    def name(self) -> str:
        self.serial += 1
        return f"{self.choice(NOUNS)}_{self.serial}"

    def sentence(self) -> str:
        return " ".join(self.choices(WORDS, k=self.randint(5, 13))).capitalize()

    def cidr(self) -> str:
        return f"10.{self.randrange(256)}.{self.randrange(256)}.0/24"


def indent(text: str) -> str:
    return textwrap.indent(text, "  ")


def expression(value: object) -> str:
    if isinstance(value, Raw):
        return value
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, Mapping):
        return f"{{\n{indent(attributes(value))}}}"
    if isinstance(value, list):
        members = [expression(member) for member in value]
        if sum(map(len, members)) < 60:
            return f"[{', '.join(members)}]"
        return "[\n" + "".join(indent(f"{member},\n") for member in members) + "]"
    return json.dumps(value)


def attributes(values: Mapping[str, object]) -> str:
    keys = [key if re.fullmatch(r"\w+", key) else f'"{key}"' for key in values]
    width = max(map(len, keys), default=0)
    return "".join(f"{key:{width}} = {expression(value)}\n" for key, value in zip(keys, values.values(), strict=True))


def block(header: str, values: Mapping[str, object], *blocks: str) -> str:
    body = "\n".join(part for part in (attributes(values), *blocks) if part)
    return f"{header} {{\n{indent(body)}}}\n" if body else f"{header} {{}}\n"


def resource(kind: str, name: str, values: Mapping[str, object], *blocks: str) -> str:
    return block(f'resource "{kind}" "{name}"', values, *blocks) + "\n"


def data(kind: str, name: str, values: Mapping[str, object], *blocks: str) -> str:
    return block(f'data "{kind}" "{name}"', values, *blocks) + "\n"


def call(function: str, *arguments: object) -> Raw:
    return Raw(f"{function}({', '.join(map(expression, arguments))})")


def heredoc(text: str) -> Raw:
    return Raw(f"<<-EOT\n{indent(text.rstrip())}\nEOT")


def label(name: str) -> str:
    """What the cloud calls a resource."""
    return "${local.name}-" + name.replace("_", "-")


def tags(name: str) -> Raw:
    return call("merge", Raw("local.tags"), {"Name": label(name)})


def write_files(folder: Path, files: Files) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
