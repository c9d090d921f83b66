#!/usr/bin/env python3
"""Compare tfpayload's verdict on PowerShell's syntax with that of pwsh's own parser. No script is run.

`measure BINARY FOLDER` tries the .ps1 files of a folder and seeded mutations of them.
`record` writes pwsh's answers for the tests' own scripts to testdata/oracle/powershell.json.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

ORACLE = Path(__file__).resolve().parent.parent / "testdata" / "oracle"
# Prints the first error of each script, or "valid". Those about types and modules depend on what is installed.
PARSE = """
foreach ($script in [IO.File]::ReadAllText($env:SCRIPTS) | ConvertFrom-Json -DateKind String) {
  $errors = $null
  [void][Management.Automation.Language.Parser]::ParseInput($script, [ref]$null, [ref]$errors)
  $ids = @($errors | ForEach-Object ErrorId) -notmatch 'TypeNotFound|ModuleNotFound|ErrorLoadingAssembly'
  if ($ids.Count) { $ids[0] } else { 'valid' }
}
"""
MARKS = "\"'(){}[]|,`$@=;#"
Edit = tuple[int, int, str]


def ask_pwsh(program: str, scripts: list[str]) -> list[str]:
    """The id of each script's first error, or "valid"."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scripts.json"
        path.write_text(json.dumps(scripts))
        command = [program, "-NoProfile", "-NonInteractive", "-Command", f"$env:SCRIPTS = '{path}'\n{PARSE}"]
        answers = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert len(answers) == len(scripts)
    return answers


def ask_tfpayload(binary: Path, scripts: list[str]) -> list[str | None]:
    """The message about each script's syntax."""
    with tempfile.TemporaryDirectory() as name:
        for index, script in enumerate(scripts):
            module = Path(name) / str(index)
            module.mkdir()
            (module / "boot.ps1").write_bytes(f"#!/usr/bin/env pwsh\n{script}".encode())
            (module / "main.tf").write_text('resource "aws_instance" "this" { user_data = file("boot.ps1") }\n')
        output = subprocess.run([binary.resolve(), "--format", "json"], cwd=name, capture_output=True, check=False)
    messages: list[str | None] = [None] * len(scripts)
    for issue in json.loads(output.stdout)["issues"]:
        if issue["rule"]["name"] == "script_invalid_syntax":
            place = issue["range"]
            messages[int(Path(place["filename"]).parts[0])] = f"{place['start']['line'] - 1}: {issue['message']}"
    return messages


def mutation(script: str, chance: random.Random) -> Edit:
    """Delete a mark, insert one, or delete a line: the offset, the length removed and the new text."""
    kind = chance.randrange(3)
    marks = [at for at, character in enumerate(script) if character in MARKS]
    if kind == 0 and marks:
        return chance.choice(marks), 1, ""
    at = chance.randrange(len(script))
    if kind == 1:
        return at, 0, chance.choice(MARKS)
    start = script.rfind("\n", 0, at) + 1
    return start, len(script[start:].partition("\n")[0]), ""


def edited(script: str, edit: Edit) -> str:
    at, length, text = edit
    return script[:at] + text + script[at + length :]


def measure(args: argparse.Namespace) -> None:
    chance = random.Random(args.seed)
    files = {path.name: path.read_bytes().decode("utf-8-sig") for path in sorted(args.folder.glob("*.ps1"))}
    answers = ask_pwsh(args.pwsh, list(files.values()))
    valid = [name for name, answer in zip(files, answers, strict=True) if answer == "valid" and files[name]]
    cases = [("as published", name, files[name]) for name in valid]
    for name in chance.choices(valid, k=args.mutations):
        edit = mutation(files[name], chance)
        line = files[name].count("\n", 0, edit[0]) + 1
        mutant = edited(files[name], edit)
        cases.append(("mutated", f"{name}:{line} {mutant.splitlines()[line - 1 : line]}", mutant))
    scripts = [script for _, _, script in cases]
    counts: Counter[tuple[str, str, str]] = Counter()
    verdicts = zip(cases, ask_pwsh(args.pwsh, scripts), ask_tfpayload(args.binary, scripts), strict=True)
    for (kind, name, _), answer, message in verdicts:
        counts[kind, "valid" if answer == "valid" else "broken", "reported" if message else "passed"] += 1
        if (answer == "valid") == bool(message):
            print(f"{name}: pwsh says {answer}; tfpayload says {message}")
    for key, count in sorted(counts.items()):
        print(*key, count, sep="\t")


def record(args: argparse.Namespace) -> None:
    chance = random.Random(args.seed)
    snippets = (ORACLE / "powershell.txt").read_text().removesuffix("\n").split("\n---\n")
    sample = (ORACLE / "sample.ps1").read_text()
    edits = sorted({mutation(sample, chance) for _ in range(600)})
    answers = ask_pwsh(args.pwsh, snippets + [edited(sample, edit) for edit in edits])
    rows = [json.dumps([*edit, answer]) for edit, answer in zip(edits, answers[len(snippets) :], strict=True)]
    listed = ",\n".join(json.dumps(answer) for answer in answers[: len(snippets)])
    mutations = ",\n".join(rows)
    (ORACLE / "powershell.json").write_text(f'{{"snippets": [\n{listed}\n], "mutations": [\n{mutations}\n]}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pwsh", default="pwsh")
    parser.add_argument("--seed", type=int, default=1)
    commands = parser.add_subparsers(required=True)
    commands.add_parser("record").set_defaults(run=record)
    measuring = commands.add_parser("measure")
    measuring.add_argument("binary", type=Path)
    measuring.add_argument("folder", type=Path)
    measuring.add_argument("--mutations", type=int, default=1500)
    measuring.set_defaults(run=measure)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
