"""What all parts share: the binary, the generated inputs, and the checks that failed."""

import json
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import monorepo
from synthetic.hcl import Files, write_files

from .timing import Command, Timing, run

PROJECT = Path(__file__).resolve().parent.parent.parent
# Clean, a file that could not be checked, and findings. Any other is a crash or the cap on time.
USUAL_STATUSES = (0, 1, 2)
NOTHING_WRONG = {"findings": 0, "skipped": 0, "errors": 0, "notes": 0}

Report = dict[str, Any]


@dataclass
class Bench:
    binary: str
    inputs: Path
    repositories: list[Path]
    failures: list[str] = field(default_factory=list)

    def check(self, is_right: bool, failure: str) -> None:
        """A figure means nothing if the work was not done, so a wrong answer fails the run."""
        if not is_right:
            self.failures.append(failure)

    def check_status(self, folder: Path, timing: Timing) -> None:
        self.check(timing.status in USUAL_STATUSES, f"a scan of {folder.name} ended with status {timing.status}")

    def check_work(self, folder: Path, expected: dict[str, int]) -> dict[str, int]:
        """The report must have these counts, and nothing wrong that they do not name."""
        work = work_done(self.report(folder))
        wanted = NOTHING_WRONG | expected
        self.check(wanted.items() <= work.items(), f"{folder.name} gave {work}, and not {wanted}")
        return work

    def monorepo(self, name: str = "monorepo", scale: int = 1) -> Path:
        """It takes a while to write, so one that is already there is used."""
        folder = self.inputs / name
        if not folder.exists():
            unfinished = self.inputs / f"{name}.unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            monorepo.write(unfinished, scale)
            unfinished.rename(folder)
            # Otherwise the kernel writes it to disk while a scan is timed.
            os.sync()
        return folder

    def repository(self, name: str, files: Files) -> Path:
        folder = self.inputs / name
        shutil.rmtree(folder, ignore_errors=True)
        (folder / ".git").mkdir(parents=True)
        write_files(folder, files)
        return folder

    def scan(self, folder: Path, *arguments: str) -> Command:
        return Command([self.binary, *arguments], folder)

    def report(self, folder: Path) -> Report:
        return self.parse_report(folder, run(self.scan(folder, "--format=json")).stdout)

    def parse_report(self, folder: Path, output: bytes) -> Report:
        """A scan that printed no report fails the run, and counts as having done nothing."""
        try:
            report: Report = json.loads(output)
        except json.JSONDecodeError:
            self.check(False, f"{folder.name} gave no report")
            return {}
        return report


def work_done(report: Report) -> dict[str, int]:
    summary = report.get("summary", {})
    payloads, documents = summary.get("payloads", {}), summary.get("documents", {})
    return {
        "payloads": payloads.get("exact", 0) + payloads.get("partial", 0),
        "documents": documents.get("exact", 0) + documents.get("partial", 0),
        "skipped": payloads.get("skipped", 0) + documents.get("skipped", 0),
        "environments": summary.get("environments", 0),
        "findings": len(report.get("issues", [])),
        "errors": len(report.get("errors", [])),
        "notes": len(report.get("notes", [])),
    }


def terraform_files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*.tf") if path.is_file()]
