//! Arguments that Terraform never sends: the resource is imported, and changes to them are ignored.

use crate::eval::{Evaluator, Instance};
use crate::syntax::prescan::Section;
use crate::syntax::{Access, Expr, ExprKind};

/// `path` is the names of the nested blocks and the attribute.
pub fn is_never_sent(evaluator: &Evaluator, instance: &Instance, path: &[String]) -> bool {
    ignores_changes_to(instance, path) && is_imported(evaluator, instance)
}

pub fn ignores_changes_to(instance: &Instance, path: &[String]) -> bool {
    let lifecycle = instance.definition.blocks("lifecycle");
    let Some(ignored) = lifecycle
        .first()
        .and_then(|block| block.body.attribute("ignore_changes"))
    else {
        return false;
    };
    let ExprKind::Tuple(references) = &ignored.value.kind else {
        return ignored.value.as_keyword().as_deref() == Some("all");
    };
    references.iter().any(|reference| {
        let names = names_in(reference);
        !names.is_empty() && path.starts_with(&names)
    })
}

fn is_imported(evaluator: &Evaluator, instance: &Instance) -> bool {
    let mut steps = evaluator.calls_to(instance.env.scope);
    steps.push(instance);
    let address: Vec<&str> = steps.iter().flat_map(|step| step.name.split('.')).collect();
    let sources = &evaluator.workspace.sources;
    let (imports, _) = evaluator.root().select(sources, Section::Import, &|_| true);
    let mut targets = imports.iter().filter_map(|import| import.expr("to"));
    if targets.any(|target| names_in(target) == address) {
        return true;
    }
    // Only a root holds imports, so the analysis of each caller decides.
    evaluator.workspace.is_called(&evaluator.root().folder)
}

/// The names in a reference, without its keys. JSON writes a reference as a string.
fn names_in(reference: &Expr) -> Vec<String> {
    if let Some(written) = reference.as_keyword() {
        let without_key = |name: &str| name.split('[').next().unwrap_or(name).to_owned();
        return written.split('.').map(without_key).collect();
    }
    let ExprKind::Traversal(base, accesses) = &reference.kind else {
        return Vec::new();
    };
    let mut names = names_in(base);
    for access in accesses {
        if let Access::Attribute(name) = access {
            names.push(name.to_string());
        }
    }
    names
}
