#!/usr/bin/env python3
"""The steps of the release workflow. Each platform is compiled once, as a wheel, which supplies its other files."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parent.parent
# Each Rust target, with VS Code's name for its platform.
TARGETS = {
    "x86_64-unknown-linux-gnu": "linux-x64",
    "aarch64-unknown-linux-gnu": "linux-arm64",
    "x86_64-unknown-linux-musl": "alpine-x64",
    "aarch64-unknown-linux-musl": "alpine-arm64",
    "x86_64-apple-darwin": "darwin-x64",
    "aarch64-apple-darwin": "darwin-arm64",
    "x86_64-pc-windows-msvc": "win32-x64",
}
FOUND_FAULTS = 2


def program_name(target: str) -> str:
    return "tfpayload.exe" if "windows" in target else "tfpayload"


def archive_name(target: str) -> str:
    return f"tfpayload-{target}.zip" if "windows" in target else f"tfpayload-{target}.tar.gz"


def check(tag: str, address: str) -> None:
    """The action finds a release by what Cargo.toml says, so that must be true before one is made."""
    package = tomllib.loads((REPOSITORY / "Cargo.toml").read_text(encoding="utf-8"))["package"]
    if tag != f"v{package['version']}":
        sys.exit(f"The tag is {tag}, but the version in Cargo.toml is {package['version']}.")
    if package.get("repository", "").lower() != address.lower():
        sys.exit(f'Set repository = "{address}" under [package] in Cargo.toml.')


def archive(target: str, wheel: Path, dist: Path) -> None:
    """Copy the wheel to `dist`, beside an archive of its program, which must find the example's fault."""
    with TemporaryDirectory() as folder, zipfile.ZipFile(wheel) as packed:
        program = Path(folder, program_name(target))
        [member] = [name for name in packed.namelist() if name.endswith(f".data/scripts/{program.name}")]
        program.write_bytes(packed.read(member))
        program.chmod(0o755)
        scan = subprocess.run([program, "testdata/example"], cwd=REPOSITORY, capture_output=True)
        if scan.returncode != FOUND_FAULTS or b"payload_invalid_syntax" not in scan.stdout:
            sys.exit(f"The program in {wheel} missed the example's fault:\n{scan.stderr.decode(errors='replace')}")
        for name in ["LICENSE-APACHE", "LICENSE-MIT"]:
            shutil.copy(REPOSITORY / name, folder)
        dist.mkdir(parents=True, exist_ok=True)
        pack(sorted(Path(folder).iterdir()), dist / archive_name(target))
    shutil.copy(wheel, dist)


def pack(files: list[Path], destination: Path) -> None:
    """The files go in with no entry for their folder, whose mode would be given to wherever they are unpacked."""
    if destination.suffix == ".zip":
        with zipfile.ZipFile(destination, "w", zipfile.ZIP_DEFLATED) as zipped:
            for file in files:
                zipped.write(file, file.name)
    else:
        with tarfile.open(destination, "w:gz") as tarred:
            for file in files:
                tarred.add(file, file.name)


def extensions(dist: Path) -> None:
    """Package the VS Code extension with the program of each archive, and once with none."""
    command = [
        "npm",
        "--prefix",
        str(REPOSITORY / "editors/vscode"),
        "run",
        "package",
        "--",
        "--out",
        str(dist.resolve()),
    ]
    subprocess.run(command, check=True)
    for target, platform in TARGETS.items():
        if not (dist / archive_name(target)).exists():
            continue
        with TemporaryDirectory() as folder:
            shutil.unpack_archive(dist / archive_name(target), folder)
            program = Path(folder, program_name(target))
            subprocess.run([*command, "--target", platform, "--binary", str(program)], check=True)


def checksums(dist: Path) -> None:
    """Record which source the release was built from, and then the hash of every file."""
    digest = subprocess.check_output([REPOSITORY / "scripts/source-digest.sh"])
    (dist / "SOURCE_DIGEST").write_bytes(digest)
    files = sorted(file for file in dist.iterdir() if file.name != "SHA256SUMS")
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (dist / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(required=True)

    step = steps.add_parser("check", help=check.__doc__)
    step.add_argument("tag")
    step.add_argument("address")
    step.set_defaults(run=check)

    step = steps.add_parser("archive", help=archive.__doc__)
    step.add_argument("target", choices=TARGETS)
    step.add_argument("wheel", type=Path)
    step.add_argument("dist", type=Path)
    step.set_defaults(run=archive)

    for function in [extensions, checksums]:
        step = steps.add_parser(function.__name__, help=function.__doc__)
        step.add_argument("dist", type=Path)
        step.set_defaults(run=function)

    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
