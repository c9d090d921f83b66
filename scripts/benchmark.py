#!/usr/bin/env -S python3 -u
"""Measure the figures in docs/performance.md. Needs hyperfine 1.20 or later, and tflint for the comparisons with it.

It prints Markdown tables. It exits with 1 if tfpayload gave a wrong answer. A slow one does not fail the run.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import cases, editor, growth, scans
from measure.bench import PROJECT, Bench, terraform_files

PARTS = {
    "repositories": scans.repositories,
    "monorepo": scans.whole_monorepo,
    "module": scans.one_module,
    "tenfold": growth.growth_in_modules,
    "growth": growth.growth_in_one_direction,
    "editor": editor.language_server,
    "fleets": cases.fleets,
    "hostile": cases.hostile_inputs,
    "threads": scans.threads,
}


def checkouts(folders: list[Path], min_files: int) -> list[Path]:
    found = [path.resolve() for folder in folders for path in sorted(folder.iterdir()) if path.is_dir()]
    return [path for path in found if len(terraform_files(path)) >= min_files]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=PROJECT / "target/release/tfpayload")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART", help=", ".join(PARTS))
    parser.add_argument(
        "--repositories", type=Path, nargs="+", default=[], metavar="DIR", help="folders of checkouts, to scan each"
    )
    parser.add_argument("--min-files", type=int, default=100, help="pass over checkouts with fewer .tf files (100)")
    parser.add_argument(
        "--also", type=Path, nargs="+", default=[], metavar="CHECKOUT", help="checkouts to scan, whatever their size"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the inputs here, and reuse its monorepos")
    args = parser.parse_args()

    binary = str(args.binary.resolve())
    repositories = checkouts(args.repositories, args.min_files)
    if args.repositories and not repositories:
        parser.error(f"no checkout has {args.min_files} .tf files")
    for checkout in args.also:
        if not checkout.is_dir():
            parser.error(f"{checkout} is not a folder")
        if checkout.resolve() not in repositories:
            repositories.append(checkout.resolve())
    needs_tflint = "module" in args.only or ("repositories" in args.only and repositories)
    for program in [binary, "hyperfine", "timeout", *(["tflint"] if needs_tflint else [])]:
        if not shutil.which(program):
            parser.error(f"{program} was not found")

    with TemporaryDirectory() as scratch:
        bench = Bench(binary, (args.keep or Path(scratch)).resolve(), repositories)
        bench.inputs.mkdir(parents=True, exist_ok=True)
        for name in args.only:
            PARTS[name](bench)
    for failure in bench.failures:
        print(f"FAILED: {failure}", file=sys.stderr)
    return 1 if bench.failures else 0


if __name__ == "__main__":
    sys.exit(main())
