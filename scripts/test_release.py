"""Make a release in a folder with `release.py`, and fetch it as the action does. The program is a stand-in."""

import os
import shutil
import subprocess
import sys
import unittest
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parent.parent
PROGRAM = '#!/bin/sh\n[ "$1" = --version ] && exit 0\necho payload_invalid_syntax\nexit 2\n'
LINUX = "x86_64-unknown-linux-gnu"


class ReleaseTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(TemporaryDirectory(prefix="a release ")))
        self.address = (self.root / "host").as_uri()
        self.dist = self.root / "host/releases/download/v1.2.3"
        self.installed = self.root / "bin"
        shutil.copytree(REPOSITORY / "scripts", self.root / "scripts")
        for name in ["Cargo.lock", "LICENSE-APACHE", "LICENSE-MIT", "src/main.rs", "rules/mod.rs"]:
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(name)
        self.write_manifest(f'repository = "{self.address}"')

    def write_manifest(self, line: str) -> None:
        text = f'[package]\nversion = "1.2.3"\n{line}\n\n[dependencies.other]\nversion = "9"\n'
        (self.root / "Cargo.toml").write_text(text)

    def step(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, self.root / "scripts/release.py", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    def archive(self, target: str, name: str, program: str) -> subprocess.CompletedProcess[str]:
        wheel = self.root / f"{target}.whl"
        with zipfile.ZipFile(wheel, "w") as packed:
            packed.writestr(f"tfpayload-1.2.3.data/scripts/{name}", program)
        return self.step("archive", target, wheel, self.dist)

    def release(self, target: str = LINUX, name: str = "tfpayload", program: str = PROGRAM) -> None:
        self.archive(target, name, program).check_returncode()
        self.step("checksums", self.dist).check_returncode()

    def fetch(self, system: str = "Linux", processor: str = "X64") -> subprocess.CompletedProcess[str]:
        environment = os.environ | {"RUNNER_OS": system, "RUNNER_ARCH": processor}
        command = [self.root / "scripts/fetch-release.sh", self.installed]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def assert_builds(self, reason: str, processor: str = "X64") -> None:
        fetched = self.fetch(processor=processor)
        self.assertEqual(fetched.returncode, 0)
        self.assertIn(reason, fetched.stdout)
        self.assertFalse(self.installed.exists())

    def test_each_runner_gets_its_own_program(self) -> None:
        for system, processor, target, name in [
            ("Linux", "X64", LINUX, "tfpayload"),
            ("Linux", "ARM64", "aarch64-unknown-linux-gnu", "tfpayload"),
            ("macOS", "X64", "x86_64-apple-darwin", "tfpayload"),
            ("macOS", "ARM64", "aarch64-apple-darwin", "tfpayload"),
            ("Windows", "X64", "x86_64-pc-windows-msvc", "tfpayload.exe"),
        ]:
            with self.subTest(target):
                self.release(target, name, f"{PROGRAM}# {target}")
                self.fetch(system, processor).check_returncode()
                self.assertEqual((self.installed / name).read_text(), f"{PROGRAM}# {target}")

    def test_without_a_release_the_action_builds(self) -> None:
        self.assert_builds("could not be downloaded")
        self.assert_builds("no release is made for Linux on ARM", processor="ARM")
        self.write_manifest("")
        self.assert_builds("names no repository")

    def test_source_that_changed_after_the_release_is_built(self) -> None:
        self.release()
        (self.root / "rules/mod.rs").write_text("newer")
        self.assert_builds("the source differs")

    def test_a_program_that_does_not_run_is_built(self) -> None:
        self.release(program=PROGRAM.replace("exit 0", "exit 127"))
        self.assert_builds("does not run")

    def test_a_damaged_archive_is_an_error(self) -> None:
        self.release()
        with (self.dist / f"tfpayload-{LINUX}.tar.gz").open("ab") as archive:
            archive.write(b"\0")
        fetched = self.fetch()
        self.assertEqual(fetched.returncode, 1)
        self.assertIn("does not match its checksum", fetched.stderr)
        self.assertFalse(self.installed.exists())

    def test_a_program_that_finds_nothing_is_not_released(self) -> None:
        self.assertIn("missed the example's fault", self.archive(LINUX, "tfpayload", "#!/bin/sh\n").stderr)
        self.assertFalse(self.dist.exists())

    def test_the_manifest_must_agree_with_the_tag_and_the_address(self) -> None:
        self.assertEqual(self.step("check", "v1.2.3", self.address).returncode, 0)
        self.assertIn("the version in Cargo.toml is 1.2.3", self.step("check", "v1.2.4", self.address).stderr)
        self.assertIn("Set repository", self.step("check", "v1.2.3", f"{self.address}-fork").stderr)
