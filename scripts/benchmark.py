#!/usr/bin/env python3
"""Measure the figures in docs/performance.md. Needs hyperfine, and tflint for the comparisons with it."""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import monorepo

PROJECT = Path(__file__).resolve().parent.parent
TFLINT = "tflint --only terraform_comment_syntax"
MEMORY_CAP_KIB = 1 << 20
SOUND_PAYLOAD = 'resource "aws_instance" "sound" { user_data = "#!/bin/sh" }'


def compare(folder: Path, commands: list[str], runs: int, warmup: int = 3) -> list[float]:
    """The median seconds of each command, from one run of hyperfine."""
    with TemporaryDirectory() as scratch:
        results = Path(scratch, "results.json")
        options = ["-N", "--ignore-failure", f"--warmup={warmup}", f"--runs={runs}", f"--export-json={results}"]
        subprocess.run(["hyperfine", *options, *commands], cwd=folder, check=True, capture_output=True)
        return [result["median"] for result in json.loads(results.read_text())["results"]]


def measure(binary: str, folder: Path, memory_cap: str = "unlimited") -> tuple[float, float, int]:
    """Seconds, peak megabytes and exit status of one scan."""
    started = time.perf_counter()
    script = f"ulimit -v {memory_cap}; exec {binary} --format json"
    process = subprocess.Popen(["sh", "-c", script], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return time.perf_counter() - started, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status)


def send(stream: IO[bytes], message: dict[str, Any]) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def receive(stream: IO[bytes]) -> dict[str, Any]:
    length = int(stream.readline().split(b":")[1])
    stream.readline()
    message: dict[str, Any] = json.loads(stream.read(length))
    return message


def edit_latencies(binary: str, file: Path, fault: str) -> list[float]:
    """Milliseconds from each edit, which adds or removes a fault, to its diagnostics."""
    with subprocess.Popen(
        [*shlex.split(binary), "--langserver"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        assert server.stdin and server.stdout
        send(server.stdin, {"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        receive(server.stdout)
        send(server.stdin, {"method": "initialized", "params": {}})
        document, latencies = {"uri": file.as_uri(), "text": file.read_text()}, []
        for edit in range(201):
            change = {"text": document["text"] + (fault if edit % 2 else "")}
            method = "textDocument/didChange" if edit else "textDocument/didOpen"
            started = time.perf_counter()
            send(server.stdin, {"method": method, "params": {"textDocument": document, "contentChanges": [change]}})
            while (answer := receive(server.stdout)["params"])["uri"] != document["uri"]:
                pass
            latencies.append((time.perf_counter() - started) * 1000)
            assert len(answer["diagnostics"]) == edit % 2
        server.kill()
    return latencies[1:]


def monorepos(binary: str, scratch: Path) -> None:
    for scale in (1, 10):
        monorepo.write(scratch / f"x{scale}", scale)
    sizes = [file.stat().st_size for file in (scratch / "x1").rglob("*.tf")]
    os.sync()
    commands = [f"{binary} x1", "sh -c \"find x1 -name '*.tf' | xargs cat\"", f"{binary} x10"]
    ours, reading, larger = compare(scratch, commands, runs=20)
    memory, larger_memory = (measure(binary, scratch / name)[1] for name in ("x1", "x10"))
    print(f"monorepo, {len(sizes)} files, {sum(sizes) / 1e6:.1f} MB: {ours * 1000:.0f} ms, {memory:.0f} MB;", end=" ")
    print(f"find and cat {reading * 1000:.0f} ms; ratio {ours / reading:.2f}")
    print(f"ten times that: {larger * 1000:.0f} ms ({larger / ours:.1f}x),", end=" ")
    print(f"{larger_memory:.0f} MB ({larger_memory / memory:.1f}x)")
    module = scratch / "x1" / monorepo.SAMPLE_ROOT
    edits = {
        "templates/init.yaml.tftpl": "runcmd: []\n",
        "compute.tf": 'resource "aws_key_pair" "a" { public_key = "a" }\n',
    }
    for name, fault in edits.items():
        cuts = statistics.quantiles(edit_latencies(binary, module / name, fault), n=100)
        print(f"language server, editing {name}: p50 {cuts[49]:.1f} ms, p95 {cuts[94]:.1f} ms")


def one_module(binary: str, scratch: Path) -> None:
    monorepo.write(scratch / "one", 1)
    os.sync()
    ours, theirs = compare(scratch / "one" / monorepo.SAMPLE_ROOT, [binary, TFLINT], runs=40)
    print(f"one module: {ours * 1000:.1f} ms; tflint {theirs * 1000:.0f} ms; ratio {theirs / ours:.0f}")


def repositories(binary: str, folder: Path) -> None:
    names = " ".join(shlex.quote(path.name) for path in sorted(folder.iterdir()) if path.is_dir())
    ours, theirs = compare(folder, [f"{binary} {names}", f"{TFLINT} --recursive"], runs=3, warmup=0)
    print(f"repositories: {ours * 1000:.0f} ms; tflint {theirs:.1f} s; ratio {theirs / ours:.0f}")


def hostile_inputs(binary: str, scratch: Path) -> None:
    def repeat(match: re.Match[str]) -> str:
        return "".join(match[2].replace("<n>", str(n)).replace("<n+1>", str(n + 1)) for n in range(int(match[1])))

    for index, case in enumerate((PROJECT / "testdata/hostile.txt").read_text().split("\n=== ")[1:]):
        title, body = case.split("\n", 1)
        body = re.sub(r"\A((says|inspect): .*\n)*", "", body)
        body = re.sub(r"<repeat (\d+)>(.*?)</repeat>", repeat, body, flags=re.S)
        write_files(scratch / f"hostile_{index}", f"main.tf\n{body}\n--- zz.tf\n{SOUND_PAYLOAD}")
        seconds, memory, status = measure(binary, scratch / f"hostile_{index}", str(MEMORY_CAP_KIB))
        print(f"{seconds:5.2f} s {memory:4.0f} MB  exit {status}  {title}")


def fleets(binary: str, scratch: Path) -> None:
    cases = (PROJECT / "testdata/fleets.txt").read_text().split("\n=== ")[1:]
    for index, case in enumerate(cases):
        folder = scratch / f"fleet_{index}"
        for source in (cases[0], case):
            body = source.split("\n", 4)[4]
            write_files(folder, f"main.tf\n{body}")
        title, size = case.split("\n")[:2]
        machines = int(size.removeprefix("machines: "))
        rest = 'disks = [10, 20], tags = { a = "b", c = "d" }'
        entries = "".join(f'vm{n} = {{ name = "vm{n}", ip = "10.0.0.{n}", {rest} }}\n' for n in range(machines))
        (folder / "terraform.tfvars").write_text(f"vms = {{\n{entries}}}\n")
        seconds, memory, status = measure(binary, folder, str(MEMORY_CAP_KIB))
        print(f"{seconds:5.2f} s {memory:4.0f} MB  exit {status}  {machines}: {title}")


def environments(binary: str, scratch: Path) -> None:
    """One module of the monorepo, with a payload that differs in each environment."""
    monorepo.write(scratch / "source", 1)
    for count in (1, 10, 100):
        folder = shutil.copytree(scratch / "source" / monorepo.SAMPLE_ROOT, scratch / f"environments_{count}")
        site = 'variable "site" {}\nresource "aws_instance" "site" { user_data = "#!/bin/sh\\necho ${var.site}" }'
        files = "".join(f'\n--- envs/site_{n}.tfvars\nsite = "{n}"' for n in range(count))
        write_files(folder, f"site.tf\n{site}{files}")
        runs = [measure(binary, folder) for _ in range(11)]
        seconds, memory = (statistics.median(run[part] for run in runs) for part in (0, 1))
        print(f"{count} environments: {seconds * 1000:.0f} ms, {memory:.0f} MB")


def write_files(folder: Path, files: str) -> None:
    """Each file is its name on a line and then its text, and `--- ` starts the next."""
    for file in files.split("\n--- "):
        name, _, text = file.partition("\n")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")


def main() -> None:
    parts = {
        "monorepo": monorepos,
        "module": one_module,
        "fleets": fleets,
        "environments": environments,
        "hostile": hostile_inputs,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=PROJECT / "target/release/tfpayload")
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--repositories", type=Path, help="a folder of checkouts, to scan together")
    args = parser.parse_args()
    binary = shlex.quote(str(args.binary.resolve()))
    with TemporaryDirectory() as scratch:
        for name in args.only:
            parts[name](binary, Path(scratch).resolve())
    if args.repositories:
        repositories(binary, args.repositories)


if __name__ == "__main__":
    main()
