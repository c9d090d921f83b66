//! Which payload the argument of `render` means.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Invocation;
use crate::engine::{ListedSink, Session};
use crate::plan::address::is_instance_of;
use crate::source::disk::{self, PathKind};
use crate::source::real_path;

/// The addresses that are suggested in place of one that does not exist.
const MOST_SUGGESTIONS: usize = 5;
const MOST_LISTED: usize = 20;

pub struct RenderTarget<'a> {
    /// An address or a path, as it was typed.
    address: &'a str,
    /// The real path, if it names a file.
    pub file: Option<PathBuf>,
    attribute: Option<&'a str>,
}

impl<'t> RenderTarget<'t> {
    pub fn new(address: &'t str, attribute: Option<&'t str>, working_directory: &Path) -> Self {
        let path = real_path(&working_directory.join(address));
        let is_file = disk::path_kind(&path).is_ok_and(|kind| !matches!(kind, PathKind::Folder));
        Self {
            address,
            file: is_file.then_some(path),
            attribute,
        }
    }

    pub fn among<'a, 's>(&self, sinks: &'a [ListedSink<'s>]) -> Vec<&'a ListedSink<'s>> {
        match &self.file {
            Some(file) => sinks.iter().filter(|sink| sink.depends_on(file)).collect(),
            None => at_address(sinks, self.address),
        }
    }
}

/// The one sink that a target means, or a message that lists what it could mean.
pub fn choose<'a, 's>(
    invocation: &Invocation,
    session: &Session,
    sinks: &'a [ListedSink<'s>],
    target: &RenderTarget,
) -> Result<&'a ListedSink<'s>, String> {
    let address = target.address;
    let mut candidates = target.among(sinks);
    if candidates.is_empty() && target.file.is_some() {
        return Err(format!("no payload reads {address}"));
    }
    if sinks.is_empty() {
        return Err(format!(
            "there is no payload at {address}, nor any other here"
        ));
    }
    let is_here = |sink: &ListedSink| sink.folder == invocation.working_directory;
    let list = |sinks: &[&ListedSink]| {
        let mut lines = String::new();
        for sink in sinks.iter().take(MOST_LISTED) {
            lines += &format!("\n  {}  {}", sink.address(), sink.attribute());
            if let Some(name) = sink.environment() {
                lines += &format!("  (environment {name})");
            }
            if !is_here(sink) {
                lines += &format!("  (in {})", session.sources().name(&sink.folder));
            }
        }
        if sinks.len() > MOST_LISTED {
            lines += &format!("\n  and {} more", sinks.len() - MOST_LISTED);
        }
        lines
    };

    if candidates.is_empty() {
        return Err(format!(
            "there is no payload at {address}. The nearest are these, and `tfpayload inspect` \
             lists all:{}",
            list(&nearest(sinks, address))
        ));
    }
    prefer(&mut candidates, is_here);
    prefer(&mut candidates, |sink| sink.environment().is_some());
    if let Some(name) = target.attribute {
        if !candidates
            .iter()
            .any(|sink| is_named(sink.attribute(), name))
        {
            return Err(format!(
                "{address} has no payload in {name}. It has:{}",
                list(&candidates)
            ));
        }
        candidates.retain(|sink| is_named(sink.attribute(), name));
    } else {
        prefer(&mut candidates, |sink| sink.is_catalogued());
        prefer(&mut candidates, |sink| {
            sink.is_payload() && !sink.is_minor()
        });
    }
    if let [only] = candidates[..] {
        return Ok(only);
    }
    let advice = if target.file.is_some() {
        "Pick one by its address"
    } else if candidates.iter().any(|sink| sink.environment().is_some()) {
        "Pick one by its key, with --environment, with --attribute or with --chdir"
    } else {
        "Pick one by its key, with --attribute or with --chdir"
    };
    Err(format!(
        "{address} names several payloads. {advice}:{}",
        list(&candidates)
    ))
}

/// An address that holds the typed text comes first, as when the modules were left out.
fn nearest<'a, 's>(sinks: &'a [ListedSink<'s>], address: &str) -> Vec<&'a ListedSink<'s>> {
    let mut sinks: Vec<&ListedSink> = sinks.iter().filter(|sink| !sink.is_minor()).collect();
    sinks.sort_by_cached_key(|sink| {
        let own = sink.address();
        (!own.contains(address), strsim::levenshtein(own, address))
    });
    let mut seen = HashSet::new();
    sinks.retain(|sink| seen.insert((sink.address(), sink.attribute(), &sink.folder)));
    sinks.truncate(MOST_SUGGESTIONS);
    sinks
}

fn at_address<'a, 's>(sinks: &'a [ListedSink<'s>], address: &str) -> Vec<&'a ListedSink<'s>> {
    let exact: Vec<_> = sinks
        .iter()
        .filter(|sink| sink.address() == address)
        .collect();
    if !exact.is_empty() {
        return exact;
    }
    // Instances that do not differ are listed once, without their keys.
    let fits = |sink: &&ListedSink| {
        is_instance_of(address, sink.address()) || is_instance_of(sink.address(), address)
    };
    sinks.iter().filter(fits).collect()
}

/// Keeps only the preferred candidates, if there are any.
fn prefer(candidates: &mut Vec<&ListedSink>, is_preferred: impl Fn(&ListedSink) -> bool) {
    if candidates.iter().any(|sink| is_preferred(sink)) {
        candidates.retain(|sink| is_preferred(sink));
    }
}

/// Whether `name` is an attribute's whole path, or the last name or key in it.
fn is_named(attribute: &str, name: &str) -> bool {
    let last = attribute
        .rsplit(['[', '.', ' '])
        .next()
        .unwrap_or(attribute);
    attribute == name || last.replace([']', '"'], "") == name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_is_named_whole_or_by_its_last_step() {
        let cases = [
            ("os_profile.custom_data", "os_profile.custom_data", true),
            ("os_profile.custom_data", "custom_data", true),
            ("os_profile.custom_data", "os_profile", false),
            (r#"metadata["user-data"]"#, "user-data", true),
            ("user_data_base64", "user_data", false),
        ];
        for (attribute, name, expected) in cases {
            assert_eq!(
                is_named(attribute, name),
                expected,
                "{name} for {attribute}"
            );
        }
    }
}
