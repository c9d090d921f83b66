#!/usr/bin/env python3
"""Records the plans that Terraform and OpenTofu make of testdata/plans/code.

Both must be on the path. Every command runs under `unshare -n`, so none can reach a network.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

PLANS = Path(__file__).resolve().parent.parent / "testdata" / "plans"
VARIABLES = ["-var=motd=Production\nChanges need a ticket", "-var=token=made-up-token"]


def record(program: str, plugins: Path) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(PLANS / "code", Path(scratch) / "code")

        def run(*arguments: str) -> bytes:
            return subprocess.check_output(
                ["unshare", "-n", program, *arguments],
                cwd=folder,
                env={**os.environ, "AWS_EC2_METADATA_DISABLED": "true"},
            )

        run("init", f"-plugin-dir={plugins}")
        run("plan", "-out=tfplan", *VARIABLES)
        return run("show", "-json", "tfplan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin-dir", type=Path, required=True, help="holds the aws and cloudinit providers")
    plugins = parser.parse_args().plugin_dir.resolve()
    for program in ["terraform", "tofu"]:
        (PLANS / f"{program}.json").write_bytes(record(program, plugins))


if __name__ == "__main__":
    main()
