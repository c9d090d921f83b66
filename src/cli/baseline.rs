//! The file of accepted findings: JSON with one finding on each line, sorted, and with no line numbers.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::engine::Session;
use crate::finding::Finding;
use crate::source::disk::write_atomically;
use crate::source::{Problem, Sources};

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct BaselineHeader {
    version: u64,
}

#[derive(Deserialize)]
struct BaselineFile {
    findings: Vec<BaselineEntry>,
}

/// Only the fingerprint is matched. The rest is for the person who reviews the file.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct BaselineEntry {
    file: String,
    rule: String,
    address: String,
    fingerprint: String,
}

/// How many findings with each fingerprint are accepted.
#[derive(Clone)]
pub struct Baseline(HashMap<String, usize>);

impl Baseline {
    pub fn read(path: &Path, sources: &Sources) -> Result<Self, Problem> {
        let name = sources.name(path);
        let file = sources.read_named(path).map_err(|error| Problem::new(format!("the baseline {name} {error}")))?;
        let text = encoding_rs::UTF_8.decode(file.bytes()).0;
        let damaged = |error: serde_json::Error| {
            let line = error.line();
            let advice = "Write it again with --write-baseline";
            Problem::new(format!("the baseline {name} is damaged at line {line}. {advice}"))
        };
        let BaselineHeader { version } = serde_json::from_str(&text).map_err(damaged)?;
        if version != VERSION {
            let advice = format!("this release reads version {VERSION}. Upgrade tfpayload");
            return Err(Problem::new(format!("the baseline {name} has version {version}, and {advice}")));
        }
        let mut counts = HashMap::new();
        for entry in serde_json::from_str::<BaselineFile>(&text).map_err(damaged)?.findings {
            *counts.entry(entry.fingerprint).or_default() += 1;
        }
        Ok(Self(counts))
    }

    /// Takes the accepted findings out, and says how many there were.
    pub fn remove_from(&self, session: &Session, findings: &mut Vec<Finding>) -> usize {
        let before = findings.len();
        let mut unused = self.clone();
        findings.retain(|finding| !unused.take(&finding.fingerprint));
        // Only entries that match no finding exactly are tried against aliases.
        findings.retain(|finding| {
            let aliases = session.fingerprints.aliases(&finding.fingerprint);
            !aliases.iter().any(|alias| unused.take(alias))
        });
        before - findings.len()
    }

    /// Uses up one entry with this fingerprint, if there is one.
    fn take(&mut self, fingerprint: &str) -> bool {
        match self.0.get_mut(fingerprint) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }
}

pub fn write(path: &Path, session: &Session, findings: &[Finding]) -> Result<(), Problem> {
    let entry = |finding: &Finding| BaselineEntry {
        file: session.fingerprints.file_name(&session.sources().file(finding.span.file).path),
        rule: finding.rule.name.to_owned(),
        address: finding.address.clone(),
        fingerprint: finding.fingerprint.clone(),
    };
    let mut entries: Vec<BaselineEntry> = findings.iter().map(entry).collect();
    entries.sort();
    let lines: Vec<String> = entries.iter().map(|entry| format!("\n    {}", serde_json::json!(entry))).collect();
    let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","));
    write_atomically(path, text.as_bytes())
        .map_err(|error| Problem::new(format!("cannot write {}: {error}", session.sources().name(path))))
}
