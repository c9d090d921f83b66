"""Scans of whole repositories and of one module, against tflint and against reading the files."""

import json
from pathlib import Path

import monorepo

from .bench import USUAL_STATUSES, Bench, terraform_files, work_done
from .markdown import ratio, row, table
from .timing import Command, compare, run

THREADS = (1, 2, 8)


def reading(folder: Path) -> Command:
    return Command(["sh", "-c", "find . -name '*.tf' -print0 | xargs -0 cat"], folder)


def tflint(bench: Bench, folder: Path, *flags: str) -> Command:
    """A repository's own configuration could stop tflint at once, by asking for a plugin that is not installed."""
    configuration = bench.inputs / "tflint.hcl"
    configuration.write_text("")
    options = ["--only=terraform_comment_syntax", f"--config={configuration}", "--format=json", *flags]
    report = bench.inputs / "tflint.json"
    return Command(["tflint", *options], folder, report, most_seconds=600, most_kib="unlimited")


def tflint_remark(command: Command) -> str:
    """It gives up on a folder that it cannot load, as with old syntax, which makes it look faster."""
    assert command.output
    try:
        errors = len(json.loads(command.output.read_text())["errors"])
    except json.JSONDecodeError:
        return " (no report)"
    return f" (errors: {errors})" if errors else ""


def size(folder: Path) -> str:
    files = terraform_files(folder)
    return f"{len(files):,}, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB"


def values(work: dict[str, int]) -> str:
    return f"{work['payloads'] + work['documents']:,}"


def repositories(bench: Bench) -> None:
    if not bench.repositories:
        return
    ours_columns = ["`.tf` files", "Values read", "Time", "Memory"]
    table("Real repositories", "Repository", *ours_columns, "tflint", "Times faster", "Times `find` and `cat`")
    for folder in bench.repositories:
        work = work_done(bench.report(folder))
        lint = tflint(bench, folder, "--recursive")
        read, ours, theirs = compare(reading(folder), bench.scan(folder), lint)
        bench.check_status(folder, ours)
        row(
            folder.name.replace("+", "/"),
            size(folder),
            values(work),
            ours.time,
            ours.memory,
            theirs.time + tflint_remark(lint),
            ratio(theirs.seconds, ours.seconds),
            ratio(ours.seconds, read.seconds),
        )


def check_monorepo(bench: Bench, folder: Path, skipped: int = monorepo.UNKNOWN_PAYLOADS) -> dict[str, int]:
    work = bench.check_work(folder, {"skipped": skipped})
    bench.check(work["payloads"] > 0 and work["documents"] > 0, f"{folder.name} gave {work}")
    return work


def whole_monorepo(bench: Bench) -> None:
    folder = bench.monorepo()
    work = check_monorepo(bench, folder)
    read, ours = compare(reading(folder), bench.scan(folder))
    bench.check_status(folder, ours)
    table("The monorepo", "`.tf` files", "Values read", "Time", "Memory", "`find` and `cat`", "Times that")
    row(size(folder), values(work), ours.time, ours.memory, read.time, ratio(ours.seconds, read.seconds))


def one_module(bench: Bench) -> None:
    folder = bench.monorepo() / monorepo.SAMPLE_ROOT
    work = check_monorepo(bench, folder, skipped=0)
    lint = tflint(bench, folder)
    ours, theirs = compare(bench.scan(folder), lint)
    bench.check_status(folder, ours)
    table("One module, from process start", "`.tf` files", "Values read", "Time", "Memory", "tflint", "Times faster")
    row(
        len(terraform_files(folder)),
        values(work),
        ours.time,
        ours.memory,
        theirs.time + tflint_remark(lint),
        ratio(theirs.seconds, ours.seconds),
    )


def is_same_with_any_threads(bench: Bench, folder: Path, *arguments: str) -> bool:
    outputs = set()
    for count in THREADS:
        scan = run(bench.scan(folder, *arguments, "--format=json", f"--max-workers={count}"))
        has_reported = scan.returncode in USUAL_STATUSES and bool(scan.stdout)
        bench.check(has_reported, f"{folder.name} gave no report with {count} threads")
        outputs.add((scan.returncode, scan.stdout, scan.stderr))
    bench.check(len(outputs) == 1, f"the output for {folder.name} depends on the number of threads")
    return len(outputs) == 1


def threads(bench: Bench) -> None:
    """A clean scan prints little, so the listing of every value is compared too."""
    folders = [bench.monorepo(), *bench.repositories]
    table(f"Output with {', '.join(map(str, THREADS))} threads", "Command", "Repositories with the same bytes")
    for arguments in ([], ["inspect"]):
        same = sum(is_same_with_any_threads(bench, folder, *arguments) for folder in folders)
        row(f"`{' '.join(['tfpayload', *arguments])}`", f"{same} of {len(folders)}")
