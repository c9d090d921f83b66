//! Runs the command on files in a scratch repository.

// Each test binary uses its own share of these.
#![allow(dead_code)]

pub mod cases;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use libtest_mimic::Trial;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

pub const SCRIPT: &str = "#!/bin/sh\necho hello\n";
/// One error, at line 2, column 15.
pub const MISSING_BASE64: &str =
    "resource \"aws_launch_template\" \"web\" {\n  user_data = \"#!/bin/sh\\necho hello\\n\"\n}\n";

pub fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("testdata")
        .join(path)
}

/// A test that is named at run time, and fails by panicking as any other does.
pub fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

pub struct Repo {
    /// The repository is a folder in this, so that there is an outside.
    scratch: tempfile::TempDir,
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Repo {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let repo = Self {
            scratch: tempfile::tempdir().unwrap(),
        };
        fs::create_dir_all(repo.path(".git")).unwrap();
        for (name, text) in files {
            repo.write(name, text);
        }
        repo
    }

    pub fn with_main(text: &str) -> Self {
        Self::new(&[("main.tf", text)])
    }

    pub fn copy_of(folder: &Path) -> Self {
        let repo = Self::new(&[]);
        repo.copy(folder, "");
        repo
    }

    pub fn copy(&self, folder: &Path, to: &str) {
        for entry in walkdir::WalkDir::new(folder) {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(folder).unwrap();
                self.write(Path::new(to).join(name), fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.scratch
            .path()
            .canonicalize()
            .unwrap()
            .join("repo")
            .join(name)
    }

    /// A file's address, as an editor would send it.
    pub fn uri(&self, name: &str) -> String {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
            .remove(b'/')
            .remove(b'.')
            .remove(b'-')
            .remove(b'_');
        format!(
            "file://{}",
            utf8_percent_encode(self.path(name).to_str().unwrap(), ESCAPED)
        )
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tfpayload"));
        command
            .args(arguments)
            .current_dir(self.path(""))
            .env_clear();
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments), "")
    }

    /// The JSON report.
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--format", "json"]].concat())
            .json()
    }

    /// `file:line severity rule` for each finding of a run that has no errors.
    pub fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let report = self.json(arguments);
        assert_eq!(report["errors"], serde_json::json!([]));
        findings(&report)
    }

    /// The output of a command that succeeds.
    pub fn output(&self, arguments: &[&str]) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{arguments:?}: {}", run.err);
        run.out
    }
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self {
            status: output
                .status
                .code()
                .unwrap_or_else(|| panic!("killed: {err}")),
            out,
            err,
        }
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.err, "");
        serde_json::from_str(&self.out).unwrap()
    }
}

/// A list in a report. Only `notes` may be absent, since a report without notes leaves the list
/// out.
#[track_caller]
pub fn items<'v>(report: &'v Value, name: &str) -> &'v [Value] {
    match report.get(name) {
        Some(Value::Array(items)) => items,
        None if name == "notes" => &[],
        _ => panic!("there is no list named {name} in {report}"),
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn findings(report: &Value) -> Vec<String> {
    let describe = |issue: &Value| {
        let (range, rule) = (&issue["range"], &issue["rule"]);
        format!(
            "{}:{} {} {}",
            text(&range["filename"]),
            range["start"]["line"],
            text(&rule["severity"]),
            text(&rule["name"])
        )
    };
    items(report, "issues").iter().map(describe).collect()
}

#[track_caller]
pub fn assert_contains(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

/// Compares text with a file under `testdata/`. With `UPDATE_SNAPSHOTS` set, writes the file
/// instead.
#[track_caller]
pub fn assert_snapshot(name: &str, text: &str) {
    assert!(
        !name.starts_with("released/"),
        "released files are never rewritten"
    );
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(testdata(name), text).unwrap();
    }
    assert_eq!(text, fs::read_to_string(testdata(name)).unwrap(), "{name}");
}
