//! The scripts that a `remote-exec` provisioner runs.
//!
//! <https://developer.hashicorp.com/terraform/language/resources/provisioners/remote-exec>

use super::strays::{file_at, file_named};
use crate::eval::{Env, Evaluator};
use crate::syntax::Expr;
use crate::value::{Bounds, Charset, Hole, Material, Origin, Segment, Text, TextBuilder, Value};
use crate::workspace::Definition;

pub struct Provisioner<'a, 'w> {
    block: &'a Definition<'w>,
    resource: &'a Definition<'w>,
}

impl<'a, 'w> Provisioner<'a, 'w> {
    pub fn new(block: &'a Definition<'w>, resource: &'a Definition<'w>) -> Self {
        Self { block, resource }
    }

    /// Over WinRM, or on a Windows host, the script is a batch file instead.
    pub fn runs_remote_shell(&self) -> bool {
        self.block.block.label(0) == "remote-exec"
            && self.connection_has("type", "ssh")
            && self.connection_has("target_platform", "unix")
    }

    pub fn runs_batch_commands(&self) -> bool {
        self.block.block.label(0) == "remote-exec"
            && self.block.expr("inline").is_some()
            && !self.connection_has("type", "ssh")
            && self.connection_has("type", "winrm")
    }

    /// Whether a setting of the connection certainly has its default.
    fn connection_has(&self, setting: &str, default: &str) -> bool {
        for owner in [self.block, self.resource] {
            for connection in owner.blocks("connection") {
                if let Some(attribute) = connection.body.attribute(setting) {
                    return attribute.value.as_literal().as_deref() == Some(default);
                }
            }
        }
        true
    }

    /// The script that an argument gives, a list of several, or null.
    pub fn scripts(evaluator: &mut Evaluator, name: &str, expr: &Expr, env: &Env) -> Value {
        match name {
            "inline" => {
                let commands = Value::from(evaluator.eval(expr, env));
                commands.map_sides(&mut |side| as_one_script(side, &Origin::at(expr.span)))
            }
            "script" => file_at(evaluator, expr, env),
            "scripts" => {
                let list = Value::from(evaluator.eval(expr, env));
                let paths = list.as_items().unwrap_or_default().iter();
                Value::tuple(
                    paths
                        .map(|path| file_named(evaluator, path, expr.span))
                        .collect(),
                )
            }
            _ => Value::null(),
        }
    }
}

/// Terraform writes each command on a line of its own.
fn as_one_script(commands: &Value, origin: &Origin) -> Value {
    let Some(segments) = commands.segments() else {
        return commands.clone();
    };
    let mut script = TextBuilder::default();
    for segment in segments {
        match segment {
            Segment::Item(command) => {
                let Ok(text) = command.to_text() else {
                    return Value::null();
                };
                script.append(&text);
                let line_end = command.origin.clone().without_secrecy();
                script.append(&Text::computed("\n", line_end));
            }
            Segment::Gap(gap) => {
                let lines = Hole {
                    material: Some(Material::Lines),
                    ..gap.derive("lines").into_text(Bounds::ANY, Charset::Any)
                };
                script.append(&Text::hole(lines, origin.clone()));
            }
        }
    }
    Value::from(script.finish()).with_secrecy(commands.own_secrecy())
}
