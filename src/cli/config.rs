//! `.tfpayload.hcl`. Our own parser supplies the places for errors, and hcl-rs the values.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use serde::de::DeserializeOwned;

use crate::catalog::Sink;
use crate::engine::{Exclusions, Settings};
use crate::rules;
use crate::source::{Boundary, Problem, Sources, Span, real_path, repository_root};
use crate::syntax::{self, Attribute, Block};
use crate::wording::nearest;
use crate::workspace::Assignment;

pub const FILE_NAME: &str = ".tfpayload.hcl";

/// The rules that are switched on or off, by name.
pub type Switches = HashMap<&'static str, bool>;

/// The nearest file at or above `start`, up to the repository's root; without one, up to the working directory.
pub fn find(start: &Path, working_directory: &Path) -> Option<PathBuf> {
    let top = if start.is_dir() && !start.starts_with(working_directory) {
        repository_root(start).unwrap_or(start).to_owned()
    } else {
        crate::engine::surroundings(start, Some(working_directory))
    };
    let candidates =
        start.ancestors().take_while(|folder| folder.starts_with(&top)).map(|folder| folder.join(FILE_NAME));
    // A link could lead out of the repository.
    candidates.into_iter().find(|path| {
        path.canonicalize().is_ok_and(|real| Boundary::around(&[], &top, std::slice::from_ref(&top)).contains(&real))
    })
}

/// The real path of a file of variable values that exists and parses.
pub fn values_file(path: &Path, sources: &Sources) -> Result<PathBuf, Problem> {
    let file = sources
        .read_named(path)
        .map_err(|error| Problem::new(format!("the variable file {} {error}", sources.name(path))))?;
    syntax::parse_values(file, file.name.ends_with(".json"))?;
    Ok(file.path.clone())
}

pub fn apply(path: &Path, sources: &Sources, settings: &mut Settings) -> Result<Switches, Problem> {
    let file = sources
        .read_named(path)
        .map_err(|error| Problem::new(format!("the configuration file {} {error}", sources.name(path))))?;
    let body = syntax::parse_values(file, false)?;
    let config = Config { sources, folder: real_path(path.parent().unwrap_or(path)) };
    body.attributes.iter().try_for_each(|attribute| config.setting(attribute, settings))?;
    let (mut switches, mut has_variables) = (Switches::new(), false);
    for block in &body.blocks {
        if let Some(nested) = block.body.blocks.first() {
            return Err(invalid(
                nested.header,
                format!("a block does not belong here. For an object, write `{} = {{ ... }}`", nested.kind),
            ));
        }
        match (&*block.kind, block.labels.len()) {
            ("rule", 1) => switches.extend(config.rule(block, settings)?),
            ("sink", 1) => config.sink(block, settings)?,
            ("variables", 0) if !std::mem::replace(&mut has_variables, true) => {
                settings.inputs.assignments.push(Assignment::Block(file.path.clone()))
            }
            _ => {
                return Err(invalid(
                    block.header,
                    "expected `rule \"NAME\"`, `sink \"NAME\"` or one `variables` block".to_owned(),
                ));
            }
        }
    }
    Ok(switches)
}

fn invalid(span: Span, message: String) -> Problem {
    Problem::at(span, crate::source::ProblemKind::InvalidConfiguration, message)
}

fn unknown_setting(attribute: &Attribute, known: &[&str]) -> Problem {
    let hint = nearest(&attribute.name, known.iter().copied())
        .map_or_else(|| format!("The settings here are {}", known.join(", ")), |name| format!("Did you mean {name}?"));
    invalid(attribute.name_span, format!("there is no setting named {}. {hint}", attribute.name))
}

struct Config<'a> {
    sources: &'a Sources,
    /// Paths in the file are relative to this.
    folder: PathBuf,
}

impl Config<'_> {
    fn value<T: DeserializeOwned>(&self, attribute: &Attribute) -> Result<T, Problem> {
        let wrong =
            |cause: &dyn std::fmt::Display| invalid(attribute.value.span, format!("{}: {cause}", attribute.name));
        if !attribute.value.free_variables().is_empty() {
            return Err(wrong(&"expected a literal value. A string needs quotes"));
        }
        let mut parsed: HashMap<String, hcl::Value> =
            hcl::from_str(&format!("value = {}\n", self.sources.text(attribute.value.span)))
                .map_err(|_| wrong(&"expected a literal value"))?;
        hcl::from_value(parsed.remove("value").unwrap_or_default()).map_err(|error| wrong(&error))
    }

    fn setting(&self, attribute: &Attribute, settings: &mut Settings) -> Result<(), Problem> {
        let wrong = |message: String| invalid(attribute.value.span, message);
        match &*attribute.name {
            "near_limit" => {
                let share = Some(self.value(attribute)?).filter(|share| *share > 0.0 && *share <= 1.0);
                settings.near_limit =
                    share.ok_or_else(|| wrong("near_limit is a share above 0 and up to 1, such as 0.9".to_owned()))?;
            }
            "exclude" => {
                let glob = |pattern: &String| {
                    GlobBuilder::new(pattern.trim_start_matches("./").trim_matches('/')).literal_separator(true).build()
                };
                let globs = self.value::<Vec<String>>(attribute)?.iter().map(glob).collect::<Result<Vec<_>, _>>();
                let patterns = globs.and_then(GlobSet::new).map_err(|error| wrong(error.to_string()))?;
                settings.excluded = Exclusions { base: self.folder.clone(), patterns };
            }
            "var_files" => {
                let boundary =
                    Boundary::around(std::slice::from_ref(&self.folder), &self.folder, &settings.allowed_paths);
                for name in self.value::<Vec<PathBuf>>(attribute)? {
                    let path = Some(real_path(&self.folder.join(&name))).filter(|real| boundary.contains(real));
                    let path = path.ok_or_else(|| {
                        wrong(format!("{} is outside the repository (see --allow-path)", name.display()))
                    })?;
                    let real = values_file(&path, self.sources)
                        .map_err(|problem| if problem.span.is_some() { problem } else { wrong(problem.message) })?;
                    settings.inputs.assignments.push(Assignment::File(real));
                }
            }
            "variables" => {
                return Err(invalid(attribute.name_span, "`variables` is a block: remove the equals sign".to_owned()));
            }
            _ => return Err(unknown_setting(attribute, &["exclude", "near_limit", "var_files"])),
        }
        Ok(())
    }

    fn rule(&self, block: &Block, settings: &mut Settings) -> Result<Option<(&'static str, bool)>, Problem> {
        let name = rules::named(block.label(0)).map_err(|message| invalid(block.header, message))?.info.name;
        let mut switch = None;
        for attribute in &block.body.attributes {
            match &*attribute.name {
                "enabled" => switch = Some((name, self.value(attribute)?)),
                "severity" => {
                    let severity = self.value(attribute)?;
                    settings
                        .rules
                        .iter_mut()
                        .filter(|(rule, _)| rule.info.name == name)
                        .for_each(|entry| entry.1 = severity);
                }
                _ => return Err(unknown_setting(attribute, &["enabled", "severity"])),
            }
        }
        Ok(switch)
    }

    fn sink(&self, block: &Block, settings: &mut Settings) -> Result<(), Problem> {
        let mut own = hcl::Map::new();
        for attribute in &block.body.attributes {
            let (name, value): (String, hcl::Value) = (attribute.name.to_string(), self.value(attribute)?);
            // Each setting is tried alone, so that an error can point at it.
            if name != "like" {
                let alone = hcl::Value::Object([(name.clone(), value.clone())].into_iter().collect());
                hcl::from_value::<Sink>(alone)
                    .map_err(|error| invalid(attribute.name_span, format!("{name}: {error}")))?;
            }
            own.insert(name, value);
        }
        settings.catalog.to_mut().add(block.label(0), own).map_err(|message| invalid(block.header, message))
    }
}
