//! What is reported: severities, certainty, locations and fixes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::source::Span;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Notice,
    Warning,
    Error,
}

impl Severity {
    /// Picks a format's spelling.
    pub fn spelled<T>(self, [error, warning, notice]: [T; 3]) -> T {
        match self {
            Self::Error => error,
            Self::Warning => warning,
            Self::Notice => notice,
        }
    }

    pub fn title(self) -> &'static str {
        self.spelled(["Error", "Warning", "Notice"])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// True whatever the holes hold.
    Proven,
    /// It depends on a compressed size, or on sources that disagree.
    Estimated,
    /// True on one side of an unknown condition.
    Conditional,
}

impl Certainty {
    /// The one place where certainty becomes severity.
    pub fn cap(self, severity: Severity) -> Severity {
        if self == Self::Proven {
            severity
        } else {
            severity.min(Severity::Warning)
        }
    }
}

/// What reports say about a rule.
#[derive(Debug)]
pub struct RuleInfo {
    pub name: &'static str,
    pub severity: Severity,
    /// The rule's folder under `rules/`.
    pub family: &'static str,
    /// Its Markdown page: a title, a one-line summary, and the rest.
    pub page: &'static str,
}

impl RuleInfo {
    pub fn summary(&self) -> &'static str {
        self.page
            .lines()
            .filter(|line| !line.is_empty())
            .nth(1)
            .unwrap_or_default()
    }

    /// The summary and the paragraph after it, on one line.
    pub fn description(&self) -> String {
        let paragraphs = self.page.split("\n\n").skip(1).take(2);
        let prose = paragraphs.take_while(|paragraph| !paragraph.starts_with(['#', '|']));
        let words: Vec<&str> = prose.flat_map(str::split_whitespace).collect();
        words.join(" ")
    }

    /// The page's address, which is empty as long as the package names no repository.
    pub fn link(&self) -> String {
        match env!("CARGO_PKG_REPOSITORY") {
            "" => String::new(),
            repository => format!(
                "{repository}/blob/main/rules/{}/{}.md",
                self.family, self.name
            ),
        }
    }
}

/// A span, and the text that replaces it.
pub type Edit = (Span, String);

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: &'static str,
    pub edits: Vec<Edit>,
    /// The configuration applies today, and the fix changes what it sends.
    pub changes_applied_value: bool,
}

impl Fix {
    pub const REPLACEMENT_WARNING: &str =
        "This changes a value that applies today, which can replace a running machine";
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static RuleInfo,
    pub severity: Severity,
    pub certainty: Certainty,
    /// One line that ends with `help`.
    pub message: String,
    pub help: String,
    pub span: Span,
    /// The sink, the module calls and other places that matter, each with a label.
    pub related: Vec<(Span, String)>,
    /// The module calls from the root to the sink, then the sink. Empty in a root module.
    pub callers: Vec<Span>,
    pub address: String,
    pub attribute: String,
    /// Each environment and address that has this fault at this place. The first is the one that
    /// the message describes.
    pub occurrences: Vec<Occurrence>,
    /// What the finding is known by in a baseline, whatever line it is on.
    pub fingerprint: String,
    /// Tells it from others with the same fingerprint.
    pub surroundings: Option<Surroundings>,
    pub former_place: FormerPlace,
    pub fix: Option<Fix>,
    pub is_fixed: bool,
    /// It is about a planned value, which has no place of its own and shares one with others.
    pub is_from_plan: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Occurrence {
    /// The root module, as reports show it.
    pub module: String,
    pub environment: Option<String>,
    pub address: String,
    pub certainty: Certainty,
}

impl Finding {
    /// Sorted, and each once.
    pub fn environments(&self) -> BTreeSet<&str> {
        self.occurrences
            .iter()
            .filter_map(|it| it.environment.as_deref())
            .collect()
    }
}

/// Where release 0.1 put such a finding. If that is another place, its baselines know the finding
/// by another fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormerPlace {
    Same,
    InSameFile,
    Anywhere,
    /// In the same file, as a finding of the rule with this name.
    UnderRule(&'static str),
}

impl Finding {
    /// The rule under which release 0.1 reported it.
    pub fn former_rule(&self) -> &'static str {
        match self.former_place {
            FormerPlace::UnderRule(name) => name,
            _ => self.rule.name,
        }
    }
}

/// A short digest of each [`Landmark`] of a finding. Baselines store these.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Surroundings(String);

/// Text near a finding, in the order of the digests in [`Surroundings`].
#[derive(Clone, Copy)]
pub enum Landmark {
    Line,
    /// The line that opens the block that the finding is in.
    Parent,
    Grandparent,
    /// The other lines of that block.
    Siblings,
    Previous,
    Next,
}

impl Surroundings {
    /// Enough to tell a few lines apart, and too little to recover one.
    const DIGITS: usize = 2;

    pub fn of(landmarks: [&str; 6]) -> Self {
        let shortened = landmarks.map(|text| digest(&[text])[..Self::DIGITS].to_owned());
        Self(shortened.concat())
    }

    pub fn digest_of(&self, landmark: Landmark) -> Option<&str> {
        let start = landmark as usize * Self::DIGITS;
        self.0.get(start..start + Self::DIGITS)
    }
}

/// A fingerprint of some words. Baselines store these, so it must never change.
pub fn digest(words: &[&str]) -> String {
    Sha256::digest(words.join("\0"))[..10]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
