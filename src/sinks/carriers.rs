//! What may carry a script or a cloud-config in one module, judged without evaluating.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use super::text_places::TextPlaces;
use crate::eval::INPUTS_NAME;
use crate::source::{Problem, Sources};
use crate::syntax::{self, Access, Expr, ExprKind, Name, TemplatePart};
use crate::workspace::text_signs::{self, HEADERS};
use crate::workspace::{Definition, Module};

/// Functions whose results hold nothing of a script that they are given.
const OPAQUE_FUNCTIONS: [&str; 14] = [
    "yamldecode",
    "jsondecode",
    "csvdecode",
    "length",
    "keys",
    "can",
    "md5",
    "sha1",
    "sha256",
    "sha512",
    "base64sha256",
    "base64sha512",
    "regex",
    "regexall",
];

/// Files that are not scripts.
const DATA_ENDINGS: [&str; 16] = [
    ".json", ".pub", ".pem", ".crt", ".cer", ".key", ".pfx", ".md", ".csv", ".zip", ".xml", ".sql",
    ".js", ".html", ".hcl", ".graphql",
];

/// The data sources that make text of other text.
pub const RENDERERS: [&str; 3] = [
    "template_file",
    "cloudinit_config",
    "template_cloudinit_config",
];

pub struct Carriers<'w> {
    sources: &'w Sources,
    pub(super) module: &'w Module,
    /// The blocks that may send such text somewhere, or call a module that does.
    pub senders: Vec<Definition<'w>>,
    /// The outputs that may carry it, and the other blocks that render a template. They are read
    /// only where their module is the root.
    pub(super) others: Vec<Definition<'w>>,
    pub(super) problems: Vec<&'w Problem>,
    /// The variables that may carry it.
    pub(super) variables: BTreeSet<Name>,
    /// The locals that may, each with the places in it.
    pub(super) locals: BTreeMap<Name, TextPlaces>,
    /// By the name of a call, the outputs that may carry it.
    pub(super) calls: BTreeMap<String, BTreeSet<Name>>,
    pub(super) outputs: BTreeSet<Name>,
    /// Whether each file that has been read may be such text.
    first_lines: RefCell<HashMap<PathBuf, bool>>,
}

impl<'w> Carriers<'w> {
    /// Before any search. `inputs` are the variables that may be given such text.
    pub(super) fn new(sources: &'w Sources, module: &'w Module, inputs: &BTreeSet<Name>) -> Self {
        Self {
            sources,
            module,
            senders: Vec::new(),
            others: Vec::new(),
            problems: Vec::new(),
            variables: inputs.clone(),
            locals: BTreeMap::new(),
            calls: BTreeMap::new(),
            outputs: BTreeSet::new(),
            first_lines: RefCell::default(),
        }
    }

    pub(super) fn files_read(&self) -> Vec<PathBuf> {
        self.first_lines.borrow().keys().cloned().collect()
    }

    /// Whether the file that a path names may be such text. One that cannot be read may.
    fn may_name_carrier(&self, path: &Expr) -> bool {
        let ending = path.literal_ending();
        if DATA_ENDINGS.iter().any(|data| ending.ends_with(data)) {
            return false;
        }
        // PowerShell has no header.
        let Some(relative) = path_in_module(path).filter(|_| !ending.contains(".ps1")) else {
            return true;
        };
        let path = path_clean::clean(self.module.folder.join(relative));
        let mut first_lines = self.first_lines.borrow_mut();
        *first_lines
            .entry(path)
            .or_insert_with_key(|path| match self.sources.read(path) {
                Ok(file) => may_start_with_header(file.text()),
                Err(_) => true,
            })
    }

    pub(super) fn count(&self) -> usize {
        let outputs: usize = self.calls.values().map(BTreeSet::len).sum();
        self.variables.len() + self.locals.len() + outputs
    }

    /// Whether source text has a sign, or may refer to a carrier.
    pub(super) fn may_be_in(&self, text: &str) -> bool {
        if text_signs::appear_in(text.as_bytes()) {
            return true;
        }
        if self.count() == 0 {
            return false;
        }
        memchr::memchr_iter(b'.', text.as_bytes()).any(|dot| {
            let before = &text[..dot];
            let name = || syntax::leading_name(&text[dot + 1..]);
            before.ends_with("var") && self.variables.contains(name())
                || before.ends_with("local") && self.locals.contains_key(name())
                || before.ends_with("module") && self.calls.contains_key(name())
        })
    }

    /// Whether a block, or one inside it, has an argument that may carry such text.
    pub fn may_send(&self, block: &Definition) -> bool {
        let has_argument = block.attributes().iter().any(|argument| {
            text_signs::names_payload(&argument.name)
                || mentions_script_file(&argument.value)
                || self.carries(&argument.value)
        });
        has_argument
            || block.block.body.blocks.iter().any(|inner| {
                &*inner.kind == "provisioner" || self.may_send(&Definition::new(inner))
            })
    }

    /// Whether any argument of a block could get such text from `each.value` or an iterator.
    pub fn repeats_over_text(&self, block: &Definition) -> bool {
        block.expr("for_each").is_some_and(|all| self.carries(all))
    }

    /// Whether the value of an expression may be, or hold, a script or a cloud-config.
    pub fn carries(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Template(parts) if has_header(parts) => return true,
            ExprKind::Call(call) => match &*call.name {
                "file" | "filebase64" | "templatefile" => {
                    return call
                        .arguments
                        .first()
                        .is_some_and(|path| self.may_name_carrier(path));
                }
                "lookup" => return self.places_in_result(call).exist(),
                name if OPAQUE_FUNCTIONS.contains(&name) => return false,
                _ => {}
            },
            ExprKind::Object(entries) => {
                let mut keys = entries.iter().filter_map(|(key, _)| key.as_keyword());
                if keys.any(|key| text_signs::names_payload(&key)) {
                    return true;
                }
            }
            ExprKind::Traversal(base, accesses) => {
                return self.places_in_member(base, accesses).exist();
            }
            _ => {}
        }
        expr.has_operand(&mut |operand| self.carries(operand))
    }

    pub(super) fn is_carrier(&self, root: &str, accesses: &[Access]) -> bool {
        let mut names = Vec::new();
        attribute_names(accesses, &mut names);
        match (root, names.as_slice()) {
            ("var", [name, ..]) => self.variables.contains(*name),
            ("local", [name, ..]) => self.locals.contains_key(*name),
            (INPUTS_NAME, _) => true,
            ("module", [call]) => self.calls.contains_key(*call),
            ("module", [call, output, ..]) => self
                .calls
                .get(*call)
                .is_some_and(|all| all.contains(*output)),
            ("data", [kind, ..]) => RENDERERS.contains(kind),
            (kind, _) => RENDERERS.contains(&kind),
        }
    }
}

fn attribute_names<'e>(accesses: &'e [Access], names: &mut Vec<&'e str>) {
    for access in accesses {
        match access {
            Access::Attribute(name) => names.push(name),
            Access::Splat(each) => attribute_names(each, names),
            Access::Index(_) => {}
        }
    }
}

fn has_header(parts: &[TemplatePart]) -> bool {
    parts.iter().any(|part| match part {
        TemplatePart::Literal(text, _) => text_signs::has_header(text),
        TemplatePart::If(_, then, otherwise) => has_header(then) || has_header(otherwise),
        TemplatePart::For(..) | TemplatePart::Interpolation(..) => false,
    })
}

/// Whether a block is a template, or renders one anywhere inside it.
pub fn renders_template(block: &Definition) -> bool {
    let is_typed = matches!(&*block.block.kind, "resource" | "data");
    let mut inner_blocks = block.block.body.blocks.iter();
    is_typed && RENDERERS.contains(&block.block.label(0))
        || block
            .attributes()
            .iter()
            .any(|own| own.value.renders_template())
        || inner_blocks.any(|inner| renders_template(&Definition::new(inner)))
}

/// Whether a path or a pattern in an expression ends as a shell script's name does.
pub fn mentions_script_file(expr: &Expr) -> bool {
    let ending = expr.literal_ending();
    ending.ends_with(".sh")
        || ending.ends_with(".ps1")
        || expr.has_operand(&mut mentions_script_file)
}

/// A path that is written out, alone or after `path.module`.
fn path_in_module(path: &Expr) -> Option<&str> {
    let ExprKind::Template(parts) = &path.kind else {
        return None;
    };
    match &**parts {
        [TemplatePart::Literal(text, _)] => Some(text),
        [
            TemplatePart::Interpolation(folder, _),
            TemplatePart::Literal(text, _),
        ] => {
            let ExprKind::Traversal(base, accesses) = &folder.kind else {
                return None;
            };
            let is_module = matches!(&**accesses, [Access::Attribute(name)] if &**name == "module");
            if !is_module || base.as_keyword()? != "path" {
                return None;
            }
            text.strip_prefix('/')
        }
        _ => None,
    }
}

/// An interpolation or a directive may give a header too.
fn may_start_with_header(text: &str) -> bool {
    const OTHER_STARTS: [&str; 6] = ["${", "%{", "## template", "Content-Type", "MIME-", "From "];
    let start = text.trim_start_matches('\u{feff}').trim_start();
    let is_below_comments = start.starts_with('#') && start.contains("\n#!/");
    is_below_comments
        || HEADERS
            .iter()
            .chain(&OTHER_STARTS)
            .any(|header| start.starts_with(header))
}
