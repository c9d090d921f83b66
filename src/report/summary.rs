//! What a run checked and what it did not, as sentences or as data.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::{FileRange, Report, printable};
use crate::engine::{Coverage, PayloadKind};
use crate::wording::{counted, grouped, listed};

#[derive(Serialize)]
pub struct RunSummary<'a> {
    payloads: Tally,
    keys_and_certificates: Tally,
    documents: Tally,
    environments: usize,
    /// The payload attributes of blocks that have no instance.
    switched_off: Vec<FileRange<'a>>,
    modules_not_downloaded: Vec<MissingModule<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    terragrunt_sources_not_read: Vec<MissingModule<'a>>,
    #[serde(skip)]
    pub cut_short: Option<CutShort>,
    #[serde(skip)]
    pub points_to_inspect: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Tally {
    exact: usize,
    partial: usize,
    skipped: usize,
}

#[derive(Serialize)]
struct MissingModule<'a> {
    source: &'a str,
    /// The root modules that call it.
    roots: &'a BTreeSet<String>,
}

impl<'a> MissingModule<'a> {
    fn all(roots_by_source: &'a BTreeMap<String, BTreeSet<String>>) -> Vec<Self> {
        let entries = roots_by_source.iter();
        entries
            .map(|(source, roots)| Self { source, roots })
            .collect()
    }
}

/// What limits kept from being checked whole.
#[derive(Serialize)]
pub struct CutShort {
    values: usize,
    /// Of resources and modules. Their values were never looked for.
    instances: usize,
}

impl<'a> RunSummary<'a> {
    pub fn of(report: &'a Report) -> Self {
        let analysis = report.analysis;
        let mut switched_off: Vec<_> = analysis.unseen.switched_off().collect();
        switched_off.sort_by_key(|span| (&report.sources.file(span.file).name, span.start));
        let mut summary = Self {
            payloads: Tally::default(),
            keys_and_certificates: Tally::default(),
            documents: Tally::default(),
            environments: analysis.environments().len(),
            switched_off: switched_off
                .into_iter()
                .map(|span| report.range(span))
                .collect(),
            modules_not_downloaded: MissingModule::all(&analysis.unseen.modules),
            terragrunt_sources_not_read: MissingModule::all(&analysis.unseen.unit_sources),
            cut_short: None,
            points_to_inspect: true,
        };
        let mut values = 0;
        for value in &analysis.payloads {
            summary.tally_of(value.kind).add(value.coverage);
            values += usize::from(value.is_cut_short);
        }
        let instances = analysis.instances_left_out;
        if values + instances > 0 {
            summary.cut_short = Some(CutShort { values, instances });
        }
        summary
    }

    fn tally_of(&mut self, kind: PayloadKind) -> &mut Tally {
        match kind {
            PayloadKind::Payload => &mut self.payloads,
            PayloadKind::Document => &mut self.documents,
            PayloadKind::SshKey | PayloadKind::Certificate => &mut self.keys_and_certificates,
        }
    }

    fn write_checked(&self, out: &mut Formatter) -> fmt::Result {
        let kinds = [
            (self.payloads, "payload", "payloads"),
            (
                self.keys_and_certificates,
                "key or certificate",
                "keys and certificates",
            ),
            (self.documents, "document", "documents"),
        ];
        let mut all = Tally::default();
        let mut shares = Vec::new();
        for (tally, one, several) in kinds {
            all.exact += tally.exact;
            all.partial += tally.partial;
            all.skipped += tally.skipped;
            let (checked, found) = (figure(tally.checked()), tally.checked() + tally.skipped);
            match found {
                0 => {}
                1 => shares.push(format!("{checked} of 1 {one}")),
                _ => shares.push(format!("{checked} of {} {several}", figure(found))),
            }
        }
        if shares.is_empty() {
            out.write_str("No payload, key, certificate or document found")?;
            self.write_environments(out)?;
            return out.write_str(".");
        }
        write!(out, "Checked {}", shares.join(", "))?;
        self.write_environments(out)?;
        let [exact, partial, skipped] = [all.exact, all.partial, all.skipped].map(figure);
        write!(
            out,
            ": {exact} exact, {partial} partial, {skipped} skipped."
        )
    }

    fn write_environments(&self, out: &mut Formatter) -> fmt::Result {
        if self.environments == 0 {
            return Ok(());
        }
        write!(out, " in {}", counted(self.environments, "environment"))
    }

    fn write_skipped(&self, out: &mut Formatter) -> fmt::Result {
        let tallies = [self.payloads, self.keys_and_certificates, self.documents];
        if tallies.iter().all(|tally| tally.skipped == 0) {
            return Ok(());
        }
        out.write_str(
            "\n`tfpayload inspect` says why a value is skipped. --var-file or --plan can supply \
             what is unknown.",
        )
    }

    fn write_switched_off(&self, out: &mut Formatter) -> fmt::Result {
        if self.switched_off.is_empty() {
            return Ok(());
        }
        let place =
            |range: &FileRange| format!("{}:{}", printable(range.filename), range.start.line);
        let places: Vec<String> = self.switched_off.iter().map(place).collect();
        let count = counted(places.len(), "payload");
        write!(
            out,
            "\nNot checked: {count} whose block has no instance, at {}.",
            listed(&places, 3)
        )
    }

    fn write_unit_sources(&self, out: &mut Formatter) -> fmt::Result {
        let modules = &self.terragrunt_sources_not_read;
        if modules.is_empty() {
            return Ok(());
        }
        let sources: Vec<&str> = modules.iter().map(|module| module.source).collect();
        let units = modules.iter().map(|module| module.roots.len()).sum();
        write!(
            out,
            "\nNot checked: the remote code of {} ({}), apart from the inputs. Give a local folder \
             for it in `module_sources`.",
            counted(units, "Terragrunt unit"),
            printable(&listed(&sources, 3)),
        )
    }

    fn write_missing_modules(&self, out: &mut Formatter) -> fmt::Result {
        let modules = &self.modules_not_downloaded;
        let roots: BTreeSet<&String> = modules.iter().flat_map(|module| module.roots).collect();
        let roots: Vec<&String> = roots.into_iter().collect();
        let place = match roots.as_slice() {
            [] => return Ok(()),
            [root] if *root == "." => String::new(),
            _ => format!(" in {}", printable(&listed(&roots, 3))),
        };
        let sources: Vec<&str> = modules.iter().map(|module| module.source).collect();
        let verb = if sources.len() == 1 { "is" } else { "are" };
        write!(
            out,
            "\nNot checked: {} that {verb} not downloaded and may hold payloads ({}). Run \
             `terraform get`{place} first.",
            counted(sources.len(), "module"),
            printable(&listed(&sources, 3)),
        )
    }
}

impl Display for RunSummary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_checked(out)?;
        if let Some(cut_short) = &self.cut_short {
            write!(out, " {cut_short}")?;
        }
        if self.points_to_inspect {
            self.write_skipped(out)?;
        }
        self.write_switched_off(out)?;
        self.write_unit_sources(out)?;
        self.write_missing_modules(out)
    }
}

impl Tally {
    fn add(&mut self, coverage: Coverage) {
        match coverage {
            Coverage::Exact => self.exact += 1,
            Coverage::Partial => self.partial += 1,
            Coverage::Skipped => self.skipped += 1,
        }
    }

    fn checked(self) -> usize {
        self.exact + self.partial
    }
}

impl Display for CutShort {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let values = counted(self.values, "value");
        let instances = counted(self.instances, "instance");
        match (self.values, self.instances) {
            (_, 0) => write!(out, "Limits cut {values} short."),
            (0, _) => write!(out, "Limits left out {instances}."),
            _ => write!(out, "Limits cut {values} short and left out {instances}."),
        }
    }
}

fn figure(count: usize) -> String {
    grouped(count as u64)
}
