//! What may hold a payload and was never looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Checker;
use super::survey::SinkAttributes;
use crate::catalog::has_no_payload;
use crate::source::Span;
use crate::workspace::UnitSource;

#[derive(Default)]
pub struct Unseen {
    /// The address of each module that is not downloaded, with the root modules that call it.
    pub modules: BTreeMap<String, BTreeSet<String>>,
    /// The same for the sources of Terragrunt units, with the units that run each.
    pub unit_sources: BTreeMap<String, BTreeSet<String>>,
    attributes: SinkAttributes,
}

impl Unseen {
    pub(super) fn append(&mut self, other: Self) {
        for (address, roots) in other.modules {
            self.modules.entry(address).or_default().extend(roots);
        }
        for (address, units) in other.unit_sources {
            self.unit_sources.entry(address).or_default().extend(units);
        }
        self.attributes.live.extend(other.attributes.live);
        self.attributes.absent.extend(other.attributes.absent);
    }

    /// The payload attributes of blocks that have an instance nowhere, in no order.
    pub fn switched_off(&self) -> impl Iterator<Item = Span> {
        let SinkAttributes { live, absent } = &self.attributes;
        absent.difference(live).copied()
    }
}

impl Checker<'_> {
    pub(super) fn unseen_in(&self, root: &Path, mut attributes: SinkAttributes) -> Unseen {
        let mut unseen = Unseen::default();
        if !self.wants_all_of(root) {
            return unseen;
        }
        attributes
            .absent
            .retain(|span| !self.session.is_excluded(*span));
        unseen.attributes = attributes;
        if let Some(unit) = self.inputs.terragrunt_unit()
            && let Some(address) = unit
                .unread_source
                .as_ref()
                .and_then(UnitSource::remote_address)
            && !has_no_payload(&address)
        {
            let units = BTreeSet::from([self.sources().name(unit.folder())]);
            unseen.unit_sources.insert(address, units);
        }
        // A plan holds the resources of every module.
        if self.inputs.plan.is_some() {
            return unseen;
        }
        let mut addresses = self.resolver(root).missing_downloads();
        addresses.retain(|address| !has_no_payload(address));
        // Downloads belong to a root, so a called module's are its callers' to report.
        if addresses.is_empty() || self.session.workspace.is_called(root) {
            return unseen;
        }
        for address in addresses {
            let roots = BTreeSet::from([self.sources().name(root)]);
            unseen.modules.insert(address, roots);
        }
        unseen
    }
}
