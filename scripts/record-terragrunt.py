#!/usr/bin/env python3
"""Record what Terragrunt makes of the units in testdata/oracle/terragrunt.txt.

Needs `terragrunt`, `terraform` and `git` on PATH. The units use no provider, command or network.
The answer is the inputs that `terragrunt render` gives. For a case with a module, it is that module's
`local.answer` in `terraform console`, as Terragrunt starts it.
"""

import json
import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

ORACLE = Path(__file__).resolve().parent.parent / "testdata" / "oracle"
UNIT = "live/unit"


def cases() -> dict[str, dict[str, str]]:
    """The files of each case, by its title."""
    found = {}
    for case in re.split(r"^=== ", (ORACLE / "terragrunt.txt").read_text(), flags=re.MULTILINE)[1:]:
        title, text = case.split("\n", 1)
        parts = [f"{UNIT}/terragrunt.hcl", *re.split(r"^--- (.*)\n", text, flags=re.MULTILINE)]
        found[title] = dict(zip(parts[::2], parts[1::2], strict=True))
    return found


def terragrunt(arguments: list[str], root: Path, given: str = "") -> str | None:
    """What it prints, or None if it fails."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(root), "TG_TF_PATH": "terraform", "CHECKPOINT_DISABLE": "1"}
    run = subprocess.run(
        ["terragrunt", *arguments],
        cwd=root / UNIT,
        env=environment,
        input=given,
        capture_output=True,
        text=True,
        check=False,
    )
    return run.stdout.replace(str(root), "<root>") if run.returncode == 0 else None


def answer(files: dict[str, str]) -> object:
    with TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        if any(name.endswith(".tf") for name in files):
            printed = terragrunt(["run", "--tf-forward-stdout", "--", "console"], root, "jsonencode(local.answer)\n")
            return json.loads(json.loads(printed.splitlines()[-1])) if printed else "failed"
        printed = terragrunt(["render", "--json"], root)
        return json.loads(printed)["inputs"] if printed else "failed"


def main() -> None:
    answers = {title: answer(files) for title, files in cases().items()}
    (ORACLE / "terragrunt.json").write_text(json.dumps(answers, indent=2) + "\n")


if __name__ == "__main__":
    main()
