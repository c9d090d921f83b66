#!/usr/bin/env python3
"""Measure how far tfpayload's estimate of `base64gzip()` is from Terraform's and OpenTofu's true length.

Needs `terraform` and `tofu` on PATH. The files are only compressed, never run.
"""

import argparse
import json
import os
import statistics
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

PROGRAMS = ["terraform", "tofu"]
# Classes of the true compressed size, in bytes: from the first figure up to the second.
SIZE_CLASSES = [(0, 512), (512, 2048), (2048, 8192), (8192, 1 << 30)]
# tfpayload bounds the work for one root module, so each module gets only a few files.
FILES_PER_MODULE = 10
CONFIGURATION = """
sink "measured" {
  resources  = ["measured"]
  attributes = ["value"]
  guest      = "data"
  encoding   = "base64"
  limit      = { max = 1000000000, unit = "base64" }
}
"""


def read_texts(folder: Path) -> list[bytes]:
    """The content of each file under a folder that `file()` can read."""
    texts = []
    for path in sorted(folder.rglob("*")):
        if not path.is_file():
            continue
        content = path.read_bytes()
        try:
            content.decode()
        except UnicodeDecodeError:
            print(f"passing over {path}, which is not UTF-8")
            continue
        texts.append(content)
    return texts


def run(command: list[str], folder: Path, text: str = "") -> str:
    environment = {**os.environ, "CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": os.devnull}
    try:
        done = subprocess.run(
            command, cwd=folder, input=text, env=environment, capture_output=True, text=True, check=True
        )
    except FileNotFoundError:
        raise SystemExit(f"{command[0]} is not installed") from None
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"{command[0]} failed:\n{error.stderr or error.stdout}") from None
    return done.stdout


def true_lengths(program: str, scratch: Path, count: int) -> list[int]:
    """The length of `base64gzip()` of each numbered file, in characters."""
    names = " ".join(str(index) for index in range(count))
    (scratch / "names").write_text(names)
    expression = 'join(" ", [for name in split(" ", file("names")) : length(base64gzip(file(name)))])'
    printed = run([program, "console", "-no-color"], scratch, expression)
    return [int(length) for length in printed.splitlines()[-1].strip('"').split()]


def estimated_lengths(binary: Path, scratch: Path, count: int) -> list[int]:
    """The same, as `tfpayload inspect` gives it."""
    (scratch / ".tfpayload.hcl").write_text(CONFIGURATION)
    for index in range(count):
        module = scratch / f"module_{index // FILES_PER_MODULE}"
        module.mkdir(exist_ok=True)
        block = f'resource "measured" "file_{index}" {{ value = base64gzip(file("../{index}")) }}\n'
        (module / f"{index}.tf").write_text(block)
    report = json.loads(run([str(binary.resolve()), "inspect", "--format", "json"], scratch))
    lengths = {payload["address"]: payload["size"]["min"] for payload in report["payloads"]}
    return [lengths[f"measured.file_{index}"] for index in range(count)]


def decoded_size(base64_length: int) -> int:
    return base64_length // 4 * 3


def print_band(estimates: list[int], truths: list[int]) -> None:
    print("  compressed bytes  files  least  median  greatest  difference in bytes")
    for low, high in SIZE_CLASSES:
        pairs = [pair for pair in zip(estimates, truths, strict=True) if low <= decoded_size(pair[1]) < high]
        if not pairs:
            continue
        ratios = [estimate / truth for estimate, truth in pairs]
        differences = [decoded_size(estimate) - decoded_size(truth) for estimate, truth in pairs]
        print(
            f"  {f'from {low}':16}  {len(pairs):5}  {min(ratios):.3f}  {statistics.median(ratios):6.3f}"
            f"  {max(ratios):8.3f}  {min(differences):+} to {max(differences):+}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the tfpayload command")
    parser.add_argument("folder", type=Path, help="holds the templates and scripts to compress")
    args = parser.parse_args()
    texts = read_texts(args.folder)
    if not texts:
        raise SystemExit(f"{args.folder} holds no text file")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / ".git").mkdir()
        for index, text in enumerate(texts):
            (scratch / str(index)).write_bytes(text)
        estimates = estimated_lengths(args.binary, scratch, len(texts))
        for program in PROGRAMS:
            version = run([program, "version"], scratch).splitlines()[0]
            print(f"tfpayload's estimate divided by the length from {version}:")
            print_band(estimates, true_lengths(program, scratch, len(texts)))


if __name__ == "__main__":
    main()
