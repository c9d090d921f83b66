//! Reads one `.tfpayload.hcl` into settings.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use serde::de::DeserializeOwned;

use super::Settings;
use super::overrides::Switches;
use super::settings::Exclusions;
use crate::finding::Severity;
use crate::machine::ImageError;
use crate::rules;
use crate::source::{Boundary, Problem, ProblemKind, SourceFile, Span, real_path};
use crate::syntax::{Attribute, Block};
use crate::tables::literal;
use crate::wording::nearest;
use crate::workspace::{Assignment, Workspace};

/// Lays a configuration file over `settings`. Its switches are given back, since flags outrank
/// them.
pub fn apply(
    path: &Path,
    workspace: &Workspace,
    allowed_paths: &[PathBuf],
    settings: &mut Settings,
) -> Result<Switches, Problem> {
    let sources = &workspace.sources;
    let file = sources.read_named(path).map_err(|error| {
        let name = sources.name(path);
        Problem::new(format!("the configuration file {name} {error}"))
    })?;
    let body = workspace.values(file, false)?;
    let mut reader = ConfigReader {
        workspace,
        allowed_paths,
        path: &file.path,
        folder: real_path(path.parent().unwrap_or(path)),
        settings,
        switches: Switches::new(),
        has_variables: false,
    };
    for attribute in &body.attributes {
        reader.setting(attribute)?;
    }
    for block in &body.blocks {
        reader.block(block)?;
    }
    Ok(reader.switches)
}

/// Adds a file of variable values, which must exist and parse.
pub fn add_variable_file(
    path: &Path,
    workspace: &Workspace,
    settings: &mut Settings,
) -> Result<(), Problem> {
    // It is listed first, so that the language server watches for a broken file to be mended.
    settings
        .inputs
        .assignments
        .push(Assignment::File(real_path(path)));
    let file = read_variable_file(path, workspace)?;
    workspace.values(file, file.name.ends_with(".json"))?;
    Ok(())
}

pub fn read_variable_file<'w>(
    path: &Path,
    workspace: &'w Workspace,
) -> Result<&'w SourceFile, Problem> {
    workspace.sources.read_named(path).map_err(|error| {
        let name = workspace.sources.name(path);
        Problem::new(format!("the variable file {name} {error}"))
    })
}

pub(super) struct ConfigReader<'a> {
    workspace: &'a Workspace,
    allowed_paths: &'a [PathBuf],
    pub path: &'a Path,
    /// Paths in the file are relative to this.
    folder: PathBuf,
    pub settings: &'a mut Settings,
    switches: Switches,
    has_variables: bool,
}

impl ConfigReader<'_> {
    pub fn value<T: DeserializeOwned>(&self, attribute: &Attribute) -> Result<T, Problem> {
        let expr = &attribute.value;
        let wrong = |cause: &str| invalid(expr.span, format!("{}: {cause}", attribute.name));
        if !expr.free_variables().is_empty() {
            return Err(wrong("expected a literal value. A string needs quotes"));
        }
        let source = self.workspace.sources.file(expr.span.file).text();
        let Some(value) = literal::to_value(expr, source) else {
            return Err(wrong("expected a literal value"));
        };
        hcl::from_value(value).map_err(|error| wrong(&error.to_string()))
    }

    fn setting(&mut self, attribute: &Attribute) -> Result<(), Problem> {
        match &*attribute.name {
            "near_limit" => self.near_limit(attribute),
            "exclude" => self.exclude(attribute),
            "module_sources" => self.module_sources(attribute),
            "var_files" => self.var_files(attribute),
            "variables" => Err(invalid(
                attribute.name_span,
                "`variables` is a block: remove the equals sign",
            )),
            _ => Err(unknown_setting(
                attribute,
                &["exclude", "module_sources", "near_limit", "var_files"],
            )),
        }
    }

    fn near_limit(&mut self, attribute: &Attribute) -> Result<(), Problem> {
        let share: f64 = self.value(attribute)?;
        if share <= 0.0 || share > 1.0 {
            let message = "near_limit is a share above 0 and up to 1, such as 0.9";
            return Err(invalid(attribute.value.span, message));
        }
        self.settings.near_limit = share;
        Ok(())
    }

    fn exclude(&mut self, attribute: &Attribute) -> Result<(), Problem> {
        let wrong = |error: globset::Error| invalid(attribute.value.span, error.to_string());
        let mut globs = Vec::new();
        for pattern in self.value::<Vec<String>>(attribute)? {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            globs.push(
                GlobBuilder::new(pattern)
                    .literal_separator(true)
                    .build()
                    .map_err(wrong)?,
            );
        }
        let patterns = GlobSet::new(globs).map_err(wrong)?;
        self.settings.excluded = Exclusions {
            base: self.folder.clone(),
            patterns,
        };
        Ok(())
    }

    fn module_sources(&mut self, attribute: &Attribute) -> Result<(), Problem> {
        let scanned = std::slice::from_ref(&self.folder);
        let boundary = Boundary::around(scanned, &self.folder, self.allowed_paths);
        let entries = self.value(attribute)?;
        self.settings.inputs.local_copies =
            super::module_sources::local_copies(entries, &self.folder, &boundary)
                .map_err(|message| invalid(attribute.value.span, message))?;
        Ok(())
    }

    /// The real paths of a list of files, which must be inside the repository.
    pub fn paths(&self, attribute: &Attribute) -> Result<Vec<PathBuf>, Problem> {
        let span = attribute.value.span;
        let mut paths = Vec::new();
        let scanned = std::slice::from_ref(&self.folder);
        let boundary = Boundary::around(scanned, &self.folder, self.allowed_paths);
        for name in self.value::<Vec<PathBuf>>(attribute)? {
            let path = real_path(&self.folder.join(&name));
            if !boundary.contains(&path) {
                let name = name.display();
                return Err(invalid(
                    span,
                    format!("{name} is outside the repository (see --allow-path)"),
                ));
            }
            paths.push(path);
        }
        Ok(paths)
    }

    fn var_files(&mut self, attribute: &Attribute) -> Result<(), Problem> {
        let span = attribute.value.span;
        for path in self.paths(attribute)? {
            self.settings.has_variable_files = true;
            match add_variable_file(&path, self.workspace, self.settings) {
                Ok(()) => {}
                Err(Problem {
                    span: None,
                    message,
                    ..
                }) => return Err(invalid(span, message)),
                Err(located) => return Err(located),
            }
        }
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Result<(), Problem> {
        if &*block.kind == "environment" {
            return self.environment(block);
        }
        if let Some(nested) = block.body.blocks.first() {
            let name = &nested.kind;
            let message =
                format!("a block does not belong here. For an object, write `{name} = {{ ... }}`");
            return Err(invalid(nested.header, message));
        }
        match (&*block.kind, block.labels.len()) {
            ("rule", 1) => self.rule(block),
            ("sink", 1) => self.sink(block),
            ("image", 1) => self.image(block),
            ("variables", 0) if !self.has_variables => {
                self.has_variables = true;
                self.settings
                    .inputs
                    .assignments
                    .push(Assignment::Block(self.path.to_owned(), None));
                Ok(())
            }
            _ => {
                let message = "expected `rule \"NAME\"`, `environment \"NAME\"`, `sink \"NAME\"`, `image \"NAME\"` or one `variables` block";
                Err(invalid(block.header, message))
            }
        }
    }

    fn rule(&mut self, block: &Block) -> Result<(), Problem> {
        let rule =
            rules::named(block.label(0)).map_err(|message| invalid(block.header, message))?;
        for attribute in &block.body.attributes {
            match &*attribute.name {
                "enabled" => {
                    let is_on = self.value(attribute)?;
                    self.switches.insert(rule.info.name, is_on);
                }
                "severity" => {
                    let severity = self.value(attribute)?;
                    self.set_severity(rule.info.name, severity);
                }
                _ => return Err(unknown_setting(attribute, &["enabled", "severity"])),
            }
        }
        Ok(())
    }

    fn set_severity(&mut self, name: &str, wanted: Severity) {
        for (rule, severity) in &mut self.settings.rules {
            if rule.info.name == name {
                *severity = wanted;
            }
        }
    }

    fn settings_of(&self, block: &Block) -> Result<hcl::Map<String, hcl::Value>, Problem> {
        let mut own = hcl::Map::new();
        for attribute in &block.body.attributes {
            own.insert(attribute.name.to_string(), self.value(attribute)?);
        }
        Ok(own)
    }

    fn image(&mut self, block: &Block) -> Result<(), Problem> {
        let own = self.settings_of(block)?;
        let declared = self.settings.images.declare(block.label(0), own);
        declared.map_err(|ImageError(message)| invalid(block.header, message))
    }

    fn sink(&mut self, block: &Block) -> Result<(), Problem> {
        let own = self.settings_of(block)?;
        let Err(error) = self.settings.catalog_mut().add(block.label(0), own) else {
            return Ok(());
        };
        let setting = error.setting.and_then(|name| block.body.attribute(&name));
        Err(invalid(
            setting.map_or(block.header, |attribute| attribute.name_span),
            error.message,
        ))
    }
}

pub(super) fn invalid(span: Span, message: impl Into<String>) -> Problem {
    Problem::at(span, ProblemKind::InvalidConfiguration, message)
}

pub(super) fn unknown_setting(attribute: &Attribute, known: &[&str]) -> Problem {
    let hint = match nearest(&attribute.name, known.iter().copied()) {
        Some(name) => format!("Did you mean {name}?"),
        None => format!("The settings here are {}", known.join(", ")),
    };
    invalid(
        attribute.name_span,
        format!("there is no setting named {}. {hint}", attribute.name),
    )
}
