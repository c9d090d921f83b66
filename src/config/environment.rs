//! Reads the `environment` blocks of a configuration file.

use std::path::PathBuf;

use super::file::{ConfigReader, invalid, unknown_setting};
use crate::source::{Problem, Span};
use crate::syntax::{Attribute, Block, ExprKind};
use crate::workspace::Assignment;

#[derive(Clone, Default)]
pub struct EnvironmentBlock {
    pub name: String,
    /// Real paths, weakest first. They are read when the environment is analysed, so that a broken
    /// one stops no other environment.
    pub files: Vec<PathBuf>,
    pub variables: Option<Assignment>,
    pub workspace: Option<String>,
}

impl ConfigReader<'_> {
    pub(super) fn environment(&mut self, block: &Block) -> Result<(), Problem> {
        let name = block.label(0);
        if block.labels.len() != 1 || name.is_empty() || name.contains(',') {
            let message = "an environment needs one name, without a comma: `environment \"NAME\"`";
            return Err(invalid(block.header, message));
        }
        if self
            .settings
            .environments
            .iter()
            .any(|known| known.name == name)
        {
            let message = format!("there is already an environment named {name}");
            return Err(invalid(block.header, message));
        }
        let mut environment = EnvironmentBlock {
            name: name.to_owned(),
            ..EnvironmentBlock::default()
        };
        for attribute in &block.body.attributes {
            match &*attribute.name {
                "var_files" => environment.files = self.paths(attribute)?,
                "workspace" => environment.workspace = Some(self.value(attribute)?),
                "variables" => {
                    check_object(attribute)?;
                    self.take_variables(&mut environment, attribute.name_span)?;
                }
                _ => {
                    return Err(unknown_setting(
                        attribute,
                        &["var_files", "variables", "workspace"],
                    ));
                }
            }
        }
        for nested in &block.body.blocks {
            if &*nested.kind != "variables"
                || !nested.labels.is_empty()
                || !nested.body.blocks.is_empty()
            {
                let message =
                    "the only block here is `variables`, which holds `NAME = VALUE` lines";
                return Err(invalid(nested.header, message));
            }
            self.take_variables(&mut environment, nested.header)?;
        }
        self.settings.environments.push(environment);
        Ok(())
    }

    fn take_variables(
        &self,
        environment: &mut EnvironmentBlock,
        place: Span,
    ) -> Result<(), Problem> {
        if environment.variables.is_some() {
            return Err(invalid(place, "this environment has `variables` already"));
        }
        let name = Some(environment.name.clone());
        environment.variables = Some(Assignment::Block(self.path.to_owned(), name));
        Ok(())
    }
}

fn check_object(attribute: &Attribute) -> Result<(), Problem> {
    if let ExprKind::Object(items) = &attribute.value.kind
        && items.iter().all(|(key, _)| key.as_literal().is_some())
    {
        return Ok(());
    }
    let message = "variables: expected an object such as `{ NAME = VALUE }`";
    Err(invalid(attribute.value.span, message))
}
