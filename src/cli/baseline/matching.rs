//! Pairs the entries of a baseline with findings, one with one. `docs/baselines.md` gives the
//! rules.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::{BaselineEntry, file_of};
use crate::engine::Session;
use crate::finding::{Finding, FormerPlace, Landmark, Severity, Surroundings};
use crate::source::Span;

/// What must be unchanged round a finding, from the surest match to the loosest.
const LIKENESSES: &[&[Landmark]] = {
    use Landmark::{Grandparent, Line, Next, Parent, Previous, Siblings};
    &[
        &[Line, Parent, Grandparent, Siblings, Previous, Next],
        &[Line, Parent, Grandparent, Previous, Next],
        &[Line, Parent, Grandparent, Previous],
        &[Line, Parent, Grandparent, Next],
        &[Line, Parent, Grandparent],
        &[Line, Parent],
        &[Parent, Grandparent, Siblings],
        &[Line],
        &[Parent],
        &[],
    ]
};

/// The findings that no entry accepts.
pub fn unaccepted(
    entries: &[BaselineEntry],
    session: &Session,
    findings: Vec<Finding>,
) -> Vec<Finding> {
    let mut pairing = Pairing {
        unused: entries.iter().collect(),
        findings: &findings,
        partners: vec![None; findings.len()],
    };
    pairing.by_fingerprint();
    pairing.by_alias(session);
    pairing.by_former_place(session);
    let guesses = pairing.guesses();

    let mut reported = Vec::new();
    for (finding, partner) in findings.iter().zip(&pairing.partners) {
        match partner.map(|entry| entry.severity) {
            None => reported.push(with_twins(finding, &guesses)),
            Some(Some(accepted)) if finding.severity > accepted => {
                reported.push(escalated(finding, accepted));
            }
            Some(_) => {}
        }
    }
    reported
}

struct Pairing<'a> {
    unused: Vec<&'a BaselineEntry>,
    findings: &'a [Finding],
    /// The entry of each finding.
    partners: Vec<Option<&'a BaselineEntry>>,
}

/// The places of accepted findings, by fingerprint and address.
type Guesses<'a> = HashMap<(&'a str, &'a str), Vec<Span>>;

impl<'a> Pairing<'a> {
    /// Where several findings have one fingerprint, each entry takes the one most like it.
    fn by_fingerprint(&mut self) {
        for needs_address in [true, false] {
            for likeness in LIKENESSES {
                for needs_severity in [true, false] {
                    self.pair(
                        |entry| {
                            Some((
                                &entry.fingerprint,
                                needs_address.then_some(&entry.address),
                                entry.severity.filter(|_| needs_severity),
                                digests(entry.context.as_ref(), likeness)?,
                            ))
                        },
                        |finding| {
                            Some((
                                &finding.fingerprint,
                                needs_address.then_some(&finding.address),
                                needs_severity.then_some(finding.severity),
                                digests(finding.surroundings.as_ref(), likeness)?,
                            ))
                        },
                    );
                }
            }
        }
    }

    fn by_alias(&mut self, session: &Session) {
        self.pair(
            |entry| Some(entry.fingerprint.clone()),
            |finding| session.fingerprints.aliases(&finding.fingerprint),
        );
    }

    /// Only release 0.1, which records no severity, knew findings by those places.
    fn by_former_place(&mut self, session: &Session) {
        for needs_file in [true, false] {
            self.pair(
                |entry| {
                    let file = needs_file.then(|| entry.file.clone());
                    let key = (entry.rule.as_str(), &entry.address, file);
                    entry.severity.is_none().then_some(key)
                },
                |finding| {
                    let file = needs_file.then(|| file_of(finding, session));
                    let key = (finding.former_rule(), &finding.address, file);
                    let fits = match finding.former_place {
                        FormerPlace::Same => false,
                        FormerPlace::InSameFile | FormerPlace::UnderRule(_) => needs_file,
                        FormerPlace::Anywhere => !needs_file,
                    };
                    fits.then_some(key)
                },
            );
        }
    }

    /// Gives each finding that has no entry yet an unused one with one of its keys.
    fn pair<Key: Hash + Eq, Keys: IntoIterator<Item = Key>>(
        &mut self,
        key_of_entry: impl Fn(&'a BaselineEntry) -> Option<Key>,
        keys_of_finding: impl Fn(&'a Finding) -> Keys,
    ) {
        let mut waiting: HashMap<Key, VecDeque<usize>> = HashMap::new();
        for (position, entry) in self.unused.iter().enumerate() {
            if let Some(key) = key_of_entry(entry) {
                waiting.entry(key).or_default().push_back(position);
            }
        }
        if waiting.is_empty() {
            return;
        }
        let mut entries: Vec<_> = self.unused.drain(..).map(Some).collect();
        for (finding, partner) in self.findings.iter().zip(&mut self.partners) {
            if partner.is_some() {
                continue;
            }
            let mut keys = keys_of_finding(finding).into_iter();
            if let Some(position) = keys.find_map(|key| waiting.get_mut(&key)?.pop_front()) {
                *partner = entries[position].take();
            }
        }
        self.unused = entries.into_iter().flatten().collect();
    }

    /// The findings whose entries have no context, and so would have taken a twin as readily.
    fn guesses(&self) -> Guesses<'a> {
        let mut guesses = Guesses::new();
        for (finding, partner) in self.findings.iter().zip(&self.partners) {
            if partner.is_some_and(|entry| entry.context.is_none()) {
                let key = (finding.fingerprint.as_str(), finding.address.as_str());
                guesses.entry(key).or_default().push(finding.span);
            }
        }
        guesses
    }
}

/// `None` if a landmark is asked for and not known.
fn digests<'a>(
    surroundings: Option<&'a Surroundings>,
    landmarks: &[Landmark],
) -> Option<Vec<&'a str>> {
    let digest = |landmark: &Landmark| surroundings?.digest_of(*landmark);
    landmarks.iter().map(digest).collect()
}

/// The finding, with the places that may be the new one in its stead.
fn with_twins(finding: &Finding, guesses: &Guesses) -> Finding {
    const MOST_SHOWN: usize = 5;
    const LABEL: &str = "or this one is new: the baseline does not record which it accepts";
    let key = (finding.fingerprint.as_str(), finding.address.as_str());
    let twins = guesses.get(&key).into_iter().flatten().take(MOST_SHOWN);
    let mut reported = finding.clone();
    for twin in twins {
        reported.related.push((*twin, LABEL.to_owned()));
    }
    reported
}

/// The finding, with a message that says why its entry does not hide it.
fn escalated(finding: &Finding, accepted: Severity) -> Finding {
    let mut finding = finding.clone();
    let ending = format!(". {}", finding.help);
    if let Some(fact) = finding.message.strip_suffix(&ending) {
        let accepted = accepted.spelled(["an error", "a warning", "a notice"]);
        finding.message = format!("{fact} (the baseline accepts it only as {accepted}){ending}");
    }
    finding
}
