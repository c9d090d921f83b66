//! The file of accepted findings: JSON with one finding on each line, sorted, and with no line
//! numbers.

mod matching;

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::engine::Session;
use crate::finding::{Finding, Severity, Surroundings};
use crate::source::disk::write_atomically;
use crate::source::{Problem, ReadError, SourceFile, Sources, real_path};

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct BaselineHeader {
    version: u64,
}

#[derive(Deserialize)]
struct BaselineFile {
    findings: Vec<BaselineEntry>,
}

/// Release 0.1 writes the first four fields, and passes over the others.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct BaselineEntry {
    file: String,
    rule: String,
    address: String,
    fingerprint: String,
    /// The most that is accepted. `None` accepts any.
    #[serde(skip_serializing_if = "Option::is_none")]
    severity: Option<Severity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<Surroundings>,
}

pub struct Baseline(Vec<BaselineEntry>);

/// Why a file cannot be used as a baseline.
enum BaselineFault {
    /// It starts as a baseline does, like one that is cut short or holds a merge conflict.
    Damaged {
        line: usize,
    },
    Empty,
    OtherVersion(u64),
    Foreign,
}

impl Baseline {
    pub fn read(path: &Path, sources: &Sources) -> Result<Self, Problem> {
        const REWRITE: &str = "Write it again with --write-baseline";
        let name = sources.name(path);
        let file = sources
            .read_named(path)
            .map_err(|error| Problem::new(format!("the baseline {name} {error}")))?;
        Self::parse(file).map_err(|fault| {
            Problem::new(match fault {
                BaselineFault::Damaged { line } => {
                    format!("the baseline {name} is damaged at line {line}. {REWRITE}")
                }
                BaselineFault::Empty => format!("the baseline {name} is empty. {REWRITE}"),
                BaselineFault::OtherVersion(version) => other_version(&name, version),
                BaselineFault::Foreign => format!(
                    "{name} is not a baseline, or is too damaged to tell. \
                     Name a file that --write-baseline wrote"
                ),
            })
        })
    }

    fn parse(file: &SourceFile) -> Result<Self, BaselineFault> {
        let text = encoding_rs::UTF_8.decode(file.bytes()).0;
        if text.trim().is_empty() {
            return Err(BaselineFault::Empty);
        }
        let unparsed = |error: serde_json::Error| {
            if starts_as_baseline(&text) {
                BaselineFault::Damaged { line: error.line() }
            } else {
                BaselineFault::Foreign
            }
        };
        let BaselineHeader { version } = serde_json::from_str(&text).map_err(unparsed)?;
        if version != VERSION {
            return Err(BaselineFault::OtherVersion(version));
        }
        let BaselineFile { findings } = serde_json::from_str(&text).map_err(unparsed)?;
        Ok(Self(findings))
    }

    /// Takes the accepted findings out, and says how many there were. Each entry accepts one
    /// finding.
    pub fn remove_from(&self, session: &Session, findings: &mut Vec<Finding>) -> usize {
        let before = findings.len();
        *findings = matching::unaccepted(&self.0, session, std::mem::take(findings));
        before - findings.len()
    }
}

fn other_version(name: &str, version: u64) -> String {
    format!(
        "the baseline {name} has version {version}, and this release reads version {VERSION}. \
         Upgrade tfpayload"
    )
}

/// Other tools also write a `version` and `findings`, so text that is whole JSON must have our
/// entries' fields too.
fn starts_as_baseline(text: &str) -> bool {
    let characters = text.chars().filter(|character| !character.is_whitespace());
    let start: String = characters.take(64).collect();
    if !start.starts_with(&format!(r#"{{"version":{VERSION},"findings":["#)) {
        return false;
    }
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    !is_json || (text.contains(r#""address""#) && text.contains(r#""fingerprint""#))
}

/// Fails if writing a baseline to `path` would destroy something else.
fn check_replaceable(path: &Path, sources: &Sources) -> Result<(), Problem> {
    let name = sources.name(path);
    let reason = match sources.read_named(path).map(Baseline::parse) {
        Err(ReadError::Missing)
        | Ok(Ok(_) | Err(BaselineFault::Damaged { .. } | BaselineFault::Empty)) => return Ok(()),
        Ok(Err(BaselineFault::OtherVersion(_))) => {
            format!("is not a baseline of version {VERSION}")
        }
        Ok(Err(BaselineFault::Foreign)) | Err(ReadError::NotRegular) => {
            "is not a baseline".to_owned()
        }
        Err(error) => error.to_string(),
    };
    Err(Problem::new(format!(
        "{name} {reason}, so --write-baseline does not replace it. \
         Name another file, or delete this one first"
    )))
}

/// The finding's file, as an entry names it.
fn file_of(finding: &Finding, session: &Session) -> String {
    let file = session.sources().file(finding.span.file);
    session.fingerprints.file_name(&file.path)
}

pub fn write(path: &Path, session: &Session, findings: &[Finding]) -> Result<(), Problem> {
    check_replaceable(path, session.sources())?;
    let entry = |finding: &Finding| BaselineEntry {
        file: file_of(finding, session),
        rule: finding.rule.name.to_owned(),
        address: finding.address.clone(),
        fingerprint: finding.fingerprint.clone(),
        severity: Some(finding.severity),
        context: finding.surroundings.clone(),
    };
    let mut entries: Vec<BaselineEntry> = findings.iter().map(entry).collect();
    entries.sort();
    let lines: Vec<String> = entries
        .iter()
        .map(|entry| format!("\n    {}", serde_json::json!(entry)))
        .collect();
    let text = format!(
        "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
        lines.join(",")
    );
    write_atomically(&real_path(path), text.as_bytes()).map_err(|error| {
        Problem::new(format!(
            "cannot write {}: {error}",
            session.sources().name(path)
        ))
    })
}
