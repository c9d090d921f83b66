//! Makes findings of the faults that triage leaves: their places, their messages and their
//! identities.

use std::collections::HashSet;
use std::path::Path;

use super::triage::RuleHit;
use super::{SinkUse, Triage, assignments, surroundings};
use crate::finding::{Certainty, Finding, Fix, FormerPlace, Severity, Surroundings};
use crate::source::{Sources, Span};
use crate::value::{Assumptions, Origin};
use crate::wording::listed;

/// Makes a fingerprint of a rule's name, a file, and what tells the finding from others in that
/// file.
pub type Fingerprinter<'a> = &'a dyn Fn(&str, &Path, &str) -> String;

impl Triage {
    pub fn findings(
        &self,
        sink_use: &SinkUse,
        sources: &Sources,
        fingerprint: Fingerprinter,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for hit in self.hits() {
            if let Some(conditions) = self.conditions(hit, sink_use) {
                let is_in_every_variant = self.is_in_every_variant(hit);
                let builder = FindingBuilder {
                    hit,
                    conditions,
                    is_in_every_variant,
                    sink_use,
                    sources,
                };
                findings.push(builder.build(fingerprint));
            }
        }
        findings
    }
}

struct FindingBuilder<'a> {
    hit: &'a RuleHit,
    conditions: Assumptions,
    is_in_every_variant: bool,
    sink_use: &'a SinkUse<'a>,
    sources: &'a Sources,
}

impl FindingBuilder<'_> {
    fn build(&self, fingerprint: Fingerprinter) -> Finding {
        let RuleHit {
            rule,
            diagnosis,
            severity,
            ..
        } = self.hit;
        let span = self.span();
        let is_fallback = diagnosis.may_be_fallback
            && (self.conditions.exclude_several_values()
                || self.conditions.test_member_of_unknown());
        let severity = if is_fallback {
            &Severity::Notice
        } else {
            severity
        };
        Finding {
            rule: &rule.info,
            severity: self.certainty().cap(*severity),
            certainty: self.certainty(),
            message: format!(
                "{}{}. {}",
                diagnosis.fact,
                self.circumstances(),
                diagnosis.remedy
            ),
            help: diagnosis.remedy.clone(),
            span,
            related: self.related(span),
            callers: self.callers(),
            address: self.sink_use.address.clone(),
            attribute: self.sink_use.attribute.clone(),
            occurrences: Vec::new(),
            fingerprint: fingerprint(
                rule.info.name,
                &self.sources.file(span.file).path,
                &self.identity(span),
            ),
            surroundings: self.surroundings(span),
            former_place: if self.is_at_encoded_key(span) {
                FormerPlace::Anywhere
            } else {
                diagnosis.former_place
            },
            fix: self.fix(),
            is_fixed: false,
            is_from_plan: false,
        }
    }

    fn certainty(&self) -> Certainty {
        if self.conditions.is_empty() && self.sink_use.switches.is_empty() {
            self.hit.diagnosis.certainty
        } else {
            Certainty::Conditional
        }
    }

    fn cause(&self) -> Span {
        self.hit
            .diagnosis
            .span
            .or(self.hit.diagnosis.argument)
            .unwrap_or(self.sink_use.span)
    }

    /// Nobody can edit a downloaded module, or a flag, so the finding goes to the nearest place in
    /// the user's files.
    fn span(&self) -> Span {
        let calls = self.sink_use.calls.iter().rev().copied();
        let mut candidates = [self.cause(), self.sink_use.span].into_iter().chain(calls);
        candidates
            .find(|span| self.sources.file(span.file).is_editable())
            .unwrap_or(self.cause())
    }

    fn related(&self, own: Span) -> Vec<(Span, String)> {
        let mut related = self.hit.diagnosis.related.clone();
        related.push((self.cause(), "the cause".to_owned()));
        if let Some(argument) = self.hit.diagnosis.argument {
            related.push((argument, "the caller's argument".to_owned()));
        }
        let offending_text = self.hit.diagnosis.span;
        for name in assignments::behind(&self.sink_use.value, offending_text, self.sources) {
            let variable = self.sources.text(name).trim_matches('"');
            related.push((name, format!("var.{variable} is set here")));
        }
        related.push((self.sink_use.span, self.sink_use.name()));
        related.extend(self.sink_use.other_places.iter().cloned());
        for call in &self.sink_use.calls {
            related.push((*call, "the module call".to_owned()));
        }
        let mut seen = HashSet::from([own]);
        related
            .retain(|(span, _)| seen.insert(*span) && !self.sources.file(span.file).is_argument());
        related
    }

    fn callers(&self) -> Vec<Span> {
        if self.sink_use.calls.is_empty() {
            return Vec::new();
        }
        let mut callers: Vec<Span> = self.hit.diagnosis.argument.into_iter().collect();
        callers.extend(&self.sink_use.calls);
        callers.push(self.sink_use.span);
        callers
    }

    /// The conditions and the defaults that the finding rests on, in parentheses.
    fn circumstances(&self) -> String {
        let mut clauses = Vec::new();
        let switches = self.sink_use.switches.iter();
        let switches: Vec<String> = switches.map(|name| format!("var.{name}")).collect();
        if !switches.is_empty() {
            clauses.push(format!(
                "once it is switched on by {}",
                listed(&switches, 3)
            ));
        }
        let sides: Vec<&str> = self
            .conditions
            .iter()
            .map(|(guard, side)| guard.describe(*side))
            .collect();
        if !sides.is_empty() {
            clauses.push(format!("when {}", listed(&sides, 4)));
        }
        let mut names = self.sink_use.trace.defaults.clone();
        names.extend(
            self.hit
                .diagnosis
                .machine_defaults
                .iter()
                .flatten()
                .cloned(),
        );
        let defaults: Vec<String> = names.iter().map(|name| format!("var.{name}")).collect();
        if !defaults.is_empty() {
            let noun = if defaults.len() == 1 {
                "default"
            } else {
                "defaults"
            };
            clauses.push(format!("with the {noun} of {}", listed(&defaults, 3)));
        }
        if clauses.is_empty() {
            String::new()
        } else {
            format!(" ({})", clauses.join("; "))
        }
    }

    fn fix(&self) -> Option<Fix> {
        let fix = self.hit.diagnosis.fix.as_ref()?;
        // A fix to the sink's own expression must suit every variant. One to a call suits any
        // variant that makes it.
        let suits_every_variant = self.is_in_every_variant && self.certainty() == Certainty::Proven;
        if self.hit.diagnosis.span.is_none() && !suits_every_variant {
            return None;
        }
        for (span, _) in &fix.edits {
            let file = self.sources.file(span.file);
            if !file.is_editable() || !file.is_utf8() || file.name.ends_with(".json") {
                return None;
            }
        }
        Some(fix.clone())
    }

    /// Offending text is known by what it says, and a faulty sink by its name, so neither depends
    /// on a line number.
    fn identity(&self, span: Span) -> String {
        if self.hit.diagnosis.span.is_none() {
            return format!("{} {}", self.sink_use.block_name, self.sink_use.attribute);
        }
        // A digest of a short secret could be reversed.
        if self.holds_secret_at(span) {
            return String::new();
        }
        self.sources.text(span).split_whitespace().collect()
    }

    /// `None` for a finding that is known by its sink's name, which needs nothing more.
    fn surroundings(&self, span: Span) -> Option<Surroundings> {
        self.hit.diagnosis.span?;
        let mut secrets = Vec::new();
        if self.sink_use.value.summary().secrecy.is_secret() {
            let text = self.sink_use.value.to_text().ok()?;
            text.for_each_leaf(&mut |piece| {
                if piece.origin.secrecy.is_secret() {
                    secrets.extend(piece.origin.span);
                }
            });
        }
        surroundings::at(self.sources.file(span.file), span, &secrets)
    }

    fn holds_secret_at(&self, span: Span) -> bool {
        self.sink_use.value.summary().secrecy.is_secret()
            && self.has_piece(|origin| {
                origin.secrecy.is_secret() && origin.span.is_some_and(|own| own.contains(span))
            })
    }

    /// Whether the place is a key in the argument of `jsonencode()` or `yamlencode()`.
    fn is_at_encoded_key(&self, span: Span) -> bool {
        self.hit.diagnosis.span.is_some() && self.has_piece(|origin| origin.is_key_at(span))
    }

    fn has_piece(&self, is_wanted: impl Fn(&Origin) -> bool) -> bool {
        let Ok(text) = self.sink_use.value.to_text() else {
            return false;
        };
        let mut is_found = false;
        text.for_each_leaf(&mut |piece| is_found |= is_wanted(&piece.origin));
        is_found
    }
}
