//! The sinks that `platforms` finds in manifests, as the rest of the engine takes them.

use std::path::{Path, PathBuf};

use super::{Analysis, Discovery, ListedSink, Session};
use crate::catalog::Catalog;
use crate::check::{RelatedValues, SinkUse};
use crate::platforms::{self, ManifestScan, ManifestSink, ScanView};
use crate::value::Assumptions;
use crate::workspace::{RootInputs, Workspace};

/// The configuration of each manifest's own folder applies to it.
pub fn sinks<'s>(
    session: &'s Session,
    discovery: &Discovery,
    analysis: &mut Analysis,
) -> Vec<ListedSink<'s>> {
    let ManifestScan {
        sinks,
        problems,
        secret_spans,
        touched,
    } = platforms::scan_manifests(&SessionView { session, discovery });
    analysis.problems.extend(problems);
    analysis.secret_spans.extend(secret_spans);
    analysis.touched.extend(touched);
    let mut listed = Vec::new();
    for sink in sinks {
        if let Ok(checker) = session.checker(&sink.folder) {
            listed.push(ListedSink {
                checker,
                folder: sink.folder.clone(),
                sink_use: as_use(sink),
            });
        }
    }
    listed
}

fn as_use(found: ManifestSink) -> SinkUse {
    SinkUse {
        instance: None,
        sink: found.sink,
        block_name: found.address.clone(),
        address: found.address,
        attribute: found.attribute,
        span: found.span,
        other_places: found.other_places,
        calls: found.calls,
        provider: String::new(),
        value: found.value,
        related: RelatedValues::of_platform(found.platform),
        assumed: Assumptions::default(),
        conditions: Assumptions::default(),
        trace: found.trace,
        listed_only_if_large: false,
        is_unlisted: false,
        switches: Vec::new(),
    }
}

struct SessionView<'s, 'd> {
    session: &'s Session,
    discovery: &'d Discovery,
}

impl<'s> ScanView<'s> for SessionView<'s, '_> {
    fn workspace(&self) -> &'s Workspace {
        &self.session.workspace
    }

    fn roots(&self) -> &[PathBuf] {
        &self.discovery.roots
    }

    fn manifest_files(&self) -> &[PathBuf] {
        &self.discovery.manifests
    }

    fn settings(&self, folder: &Path) -> Option<(&'s Catalog, &'s RootInputs)> {
        let settings = self.session.checker(folder).ok()?.settings;
        Some((settings.catalog(), &settings.inputs))
    }

    fn is_excluded(&self, file: &Path) -> bool {
        self.session.excludes_file(file)
    }
}
