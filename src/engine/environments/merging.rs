//! Makes one finding, or one listed payload, of what several environments give.

use std::collections::{HashMap, HashSet};

use crate::engine::{Checker, Payload};
use crate::finding::{Finding, Occurrence};
use crate::wording::listed;

impl Checker<'_> {
    pub(in crate::engine) fn occurrence(&self, module: &str, finding: &Finding) -> Occurrence {
        Occurrence {
            module: module.to_owned(),
            environment: self.environment_name().map(str::to_owned),
            address: finding.address.clone(),
            certainty: finding.certainty,
        }
    }

    pub(in crate::engine) fn in_environment(&self, payload: Payload) -> Payload {
        Payload {
            environments: self.environment().map(|it| Vec::from_iter(it.name.clone())),
            ..payload
        }
    }
}

/// A finding's message, with a sentence on its environments before the remedy that ends it.
pub fn message_naming(occurrences: &[Occurrence], message: &str, remedy: &str) -> String {
    let Some(sentence) = sentence(occurrences) else {
        return message.to_owned();
    };
    match message.strip_suffix(remedy) {
        Some(fact) => format!("{fact}{sentence}. {remedy}"),
        None => format!("{message}. {sentence}"),
    }
}

/// `None` if no environment has the fault.
fn sentence(occurrences: &[Occurrence]) -> Option<String> {
    let first = occurrences.first()?;
    let mut seen = HashSet::new();
    let (mut equal, mut weaker) = (Vec::new(), Vec::new());
    for occurrence in occurrences {
        if occurrence.environment.is_some()
            && seen.insert((&occurrence.environment, &occurrence.address))
        {
            if occurrence.certainty <= first.certainty {
                equal.push(occurrence);
            } else {
                weaker.push(occurrence);
            }
        }
    }
    let opening = if first.environment.is_some() {
        "Found"
    } else {
        "Also found"
    };
    match (places(&equal, first), places(&weaker, first)) {
        (None, None) => None,
        (None, Some(weaker)) => Some(format!("Possibly also in {weaker}")),
        (Some(equal), None) => Some(format!("{opening} in {equal}")),
        (Some(equal), Some(weaker)) => {
            Some(format!("{opening} in {equal}, and possibly in {weaker}"))
        }
    }
}

/// Such as `environments dev and prod (at a.b)`. The address that the message has named already is
/// left out where it is the only one.
fn places(occurrences: &[&Occurrence], first: &Occurrence) -> Option<String> {
    const MOST_ENVIRONMENTS: usize = 10;
    const MOST_ADDRESSES: usize = 3;
    let mut places = Vec::new();
    let mut seen = HashSet::new();
    for name in occurrences
        .iter()
        .filter_map(|it| it.environment.as_deref())
    {
        if !seen.insert(name) {
            continue;
        }
        let mut addresses = Vec::new();
        // Those that are only counted need no addresses.
        if places.len() < MOST_ENVIRONMENTS {
            let own = occurrences
                .iter()
                .filter(|it| it.environment.as_deref() == Some(name));
            addresses.extend(own.map(|it| &it.address));
        }
        if addresses.iter().all(|address| **address == first.address) {
            places.push(name.to_owned());
        } else {
            places.push(format!(
                "{name} (at {})",
                listed(&addresses, MOST_ADDRESSES)
            ));
        }
    }
    match places.len() {
        0 => None,
        1 => Some(format!("environment {}", places[0])),
        _ => Some(format!(
            "environments {}",
            listed(&places, MOST_ENVIRONMENTS)
        )),
    }
}

/// Lists a payload once for all the environments in which it is described alike. Inputs without a
/// name only stand in for environments, so they list nothing that those have.
pub fn merge_payloads(payloads: Vec<Payload>) -> Vec<Payload> {
    let place = |payload: &Payload| (payload.module.clone(), payload.span);
    let named = payloads
        .iter()
        .filter(|payload| !payload.environment_names().is_empty());
    let covered: HashSet<_> = named.map(place).collect();
    let mut merged: Vec<Payload> = Vec::new();
    let mut alike: HashMap<_, Vec<(Payload, usize)>> = HashMap::new();
    for mut payload in payloads {
        let Some(names) = payload.environments.take() else {
            merged.push(payload);
            continue;
        };
        if names.is_empty() && covered.contains(&place(&payload)) {
            continue;
        }
        let key = (place(&payload), payload.address.clone(), payload.size.min);
        let earlier = alike.entry(key).or_default();
        let outline = without_detail(&payload);
        if let Some((_, position)) = earlier.iter().find(|(other, _)| *other == outline) {
            let known = merged[*position].environments.get_or_insert_default();
            known.extend(names);
            known.dedup();
            continue;
        }
        earlier.push((outline, merged.len()));
        payload.environments = Some(names);
        merged.push(payload);
    }
    merged
}

/// Only `inspect` works out the detail, and it must count the same values as the check.
fn without_detail(payload: &Payload) -> Payload {
    Payload {
        size_if_compressed: None,
        sources: Vec::new(),
        parts: Vec::new(),
        ..payload.clone()
    }
}
