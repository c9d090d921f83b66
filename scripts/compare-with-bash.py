#!/usr/bin/env python3
"""Compare tfpayload's syntax errors with those of `bash -n`, on valid scripts and on seeded mutations.

No script is run. With --record, write bash's answers for the scripts in testdata/oracle/shell instead.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

ORACLE = Path(__file__).resolve().parent.parent / "testdata" / "oracle" / "shell"
FIRST_LINE = re.compile(r"#! ?/(usr/)?bin/(env )?(ba)?sh\b")
LARGEST_SCRIPT = 30_000

# Each slip is the text that it looks for, and what it puts in its place.
SLIPS = {
    "no closing keyword": (r"\b(fi|done|esac)\b", ""),
    "no then or do": (r"\b(then|do)\b", ""),
    "no semicolon": (r";;?", ""),
    "no quote": (r"[\"'`]", ""),
    "no bracket": (r"[(){}]|\]\]", ""),
    "no line break": (r"\n", " "),
    "no line": (r"(?m)^.+\n", ""),
    "no space": (r"(?<=[^ \n]) ", ""),
    "no backslash": (r"\\", ""),
    "a stray character": (r"(?<= )", None),
    "an indented terminator": (r"(?m)^(?=E[ON][A-Z]+$)", "  "),
}


@dataclass(frozen=True)
class Mutation:
    slip: str
    start: int
    end: int
    inserted: str

    def applied(self, script: str) -> str:
        return script[: self.start] + self.inserted + script[self.end :]


def mutations(script: str, count: int, chance: random.Random) -> list[Mutation]:
    """Pick slips at random, leaving the first line alone."""
    body = script.index("\n") + 1
    places = {name: list(re.compile(pattern).finditer(script, body)) for name, (pattern, _) in SLIPS.items()}
    possible = [name for name in SLIPS if places[name]]
    picked = []
    for _ in range(count if possible else 0):
        name = chance.choice(possible)
        place = chance.choice(places[name])
        inserted = SLIPS[name][1]
        picked.append(Mutation(name, *place.span(), chance.choice("\"'`(){};|&<") if inserted is None else inserted))
    return picked


def bash_verdict(script: str) -> str:
    """`warned` is for a here-document that the end of the script closes."""
    run = subprocess.run(
        ["bash", "-O", "extglob", "-n"], input=script, capture_output=True, text=True, errors="replace"
    )
    if run.returncode or re.search("syntax error|expected", run.stderr):
        return "refused"
    return "warned" if run.stderr else "accepted"


def reported(binary: Path, scripts: list[str]) -> dict[int, str]:
    """The message for each script with a syntax error or warning of its own."""
    with TemporaryDirectory() as folder:
        for index, script in enumerate(scripts):
            module = Path(folder, str(index))
            module.mkdir()
            (module / "boot.sh").write_text(script)
            (module / "main.tf").write_text(
                'resource "vultr_startup_script" "it" {\n  script = filebase64("boot.sh")\n}\n'
            )
        run = subprocess.run([binary.resolve(), "--format", "json"], cwd=folder, capture_output=True, check=False)
    report = json.loads(run.stdout)
    if report["errors"]:
        raise SystemExit(report["errors"][0]["message"])
    return {
        int(Path(issue["range"]["filename"]).parts[0]): f"line {issue['range']['start']['line']}: {issue['message']}"
        for issue in report["issues"]
        # bash -n does not look into the scripts that a script writes or quotes.
        if issue["rule"]["name"] == "script_invalid_syntax" and issue["message"].startswith("script of")
    }


def valid_scripts(folders: list[Path]) -> dict[str, Path]:
    scripts: dict[str, Path] = {}
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.is_file() and path.stat().st_size <= LARGEST_SCRIPT:
            text = path.read_bytes().decode(errors="replace")
            is_plain = "\n" in text and not re.search("[\r\0\ufffd]", text)
            if FIRST_LINE.match(text) and is_plain and text not in scripts and bash_verdict(text) == "accepted":
                scripts[text] = path
    return scripts


def compare(binary: Path, folders: list[Path], each: int) -> None:
    chance = random.Random(1)
    cases = []
    for script, path in valid_scripts(folders).items():
        cases.append(("original", "accepted", script, str(path)))
        for mutation in mutations(script, each, chance):
            mutant = mutation.applied(script)
            line = script.count("\n", 0, mutation.start) + 1
            # Such a here-document may run on to a later terminator, which bash does not mind.
            kind = "indented terminator" if "terminator" in mutation.slip else "other slip"
            cases.append((kind, bash_verdict(mutant), mutant, f"{path}:{line} {mutation}"))
    found = reported(binary, [script for _, _, script, _ in cases])
    counts: Counter[tuple[str, str]] = Counter()
    hits: Counter[tuple[str, str]] = Counter()
    for index, (kind, verdict, _, name) in enumerate(cases):
        counts[kind, verdict] += 1
        hits[kind, verdict] += index in found
        if (index in found) == (verdict == "accepted"):
            print(verdict, name, found.get(index, ""))
    for kind, verdict in sorted(counts):
        print(f"{kind}, {verdict} by bash: {hits[kind, verdict]} of {counts[kind, verdict]} reported")


def record() -> None:
    chance = random.Random(1)
    lines = []
    for path in sorted(ORACLE.glob("*.sh")):
        script = path.read_text(encoding="ascii")
        for mutation in dict.fromkeys([Mutation("none", 0, 0, ""), *mutations(script, 250, chance)]):
            verdict = bash_verdict(mutation.applied(script))
            lines.append(json.dumps([path.name, mutation.start, mutation.end, mutation.inserted, verdict]) + "\n")
    (ORACLE / "answers.jsonl").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, nargs="?")
    parser.add_argument("folders", type=Path, nargs="*", help="where to look for shell scripts")
    parser.add_argument("--mutations", type=int, default=3, help="for each script (default: 3)")
    parser.add_argument("--record", action="store_true")
    args = parser.parse_args()
    if args.record:
        record()
    elif args.folders:
        compare(args.binary, args.folders, args.mutations)
    else:
        parser.error("give a binary and folders, or --record")


if __name__ == "__main__":
    main()
