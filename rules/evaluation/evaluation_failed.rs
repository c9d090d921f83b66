//! Terraform cannot compute a sink's value: a template or a file that it needs is at fault.

use std::collections::{HashMap, HashSet};

use crate::check::{Check, Diagnosis, RuleContext, Standing};
use crate::finding::{Fix, Severity};
use crate::limits;
use crate::script::expansions::{Expansion, ShellEvidence};
use crate::source::{Span, spelling};
use crate::value::{
    ErrorSite, EvalError, FileUse, MeantFile, NameUse, PathCorrection, TemplateCall, TemplateText,
};
use crate::wording::{counted, listed};

pub const CHECKS: &[Check] = &[Check::AnyValue(check)];

const RENDERED_HERE: &str = "the template is rendered here";
/// The further places of one fault that a finding shows.
const MOST_PLACES: usize = 20;

fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(error) = context.value.as_error() else {
        return Vec::new();
    };
    let failure = |remedy: &str| cannot_compute(context, error, remedy).at(error.span());
    vec![match error {
        EvalError::Invalid { site, .. } => match site {
            ErrorSite::Configuration => return Vec::new(),
            ErrorSite::CollectionAsText => {
                failure("Make text of it, as join(\" \", ...) and jsonencode(...) do")
                    .standing(Standing::WithoutDefaults)
            }
            ErrorSite::NullAsText => failure("Give it a value, or test for null with `%{ if }`")
                .standing(Standing::ForEveryInput),
            ErrorSite::Template(call) => {
                failure("Correct the expression, or the value that the call gives it")
                    .related(*call, RENDERED_HERE)
                    .standing(Standing::ForEveryInput)
            }
        },
        EvalError::Refused { remedy, .. } => failure(remedy),
        EvalError::Policy(_) => return Vec::new(),
        EvalError::MissingVariables { uses, call } => {
            return missing_variables(context, uses, call);
        }
        EvalError::BareNames { uses, string } => return bare_names(context, uses, *string),
        EvalError::MissingSecretVariable { .. } => {
            failure("Add it to the call's variables, or write `$${` where `${` is plain text")
                .moved()
        }
        EvalError::TemplateSyntax {
            message,
            span,
            call,
        } => template_syntax(context, message, *span, call),
        EvalError::NotUtf8 { is_utf16: true, .. }
        | EvalError::NotUtf8 {
            function: "templatefile",
            ..
        } => failure("Save it as UTF-8"),
        EvalError::NotUtf8 { .. } => failure("Read it with filebase64(), or save it as UTF-8"),
        EvalError::MissingFile { file, meant } => {
            let (remedy, severity) = missing_file(file, meant.as_deref());
            failure(&remedy).at_most(severity)
        }
        EvalError::GzipCall {
            call,
            name,
            wrapper,
        } => failure("Use base64gzip(), which also encodes")
            .with_fix(gzip_fix(context, *call, *name, *wrapper)),
    }]
}

fn cannot_compute(
    context: &RuleContext,
    cause: impl std::fmt::Display,
    remedy: impl Into<String>,
) -> Diagnosis {
    Diagnosis::new(
        format!("{} cannot be computed: {cause}", context.name),
        remedy,
    )
}

/// A pipeline may make the file before Terraform runs, unless another file shows a mistake.
fn missing_file(file: &FileUse, meant: Option<&MeantFile>) -> (String, Severity) {
    let Some(meant) = meant else {
        let remedy =
            "Correct the path, or list the file in .gitignore if it is made before Terraform runs";
        return (remedy.to_owned(), Severity::Notice);
    };
    let remedy = match &meant.correction {
        PathCorrection::Spelling { written, meant } => {
            format!("Write `{meant}` for `{written}` in the path")
        }
        PathCorrection::FromModule(path) => {
            format!("Write the path as `\"${{path.module}}/{path}\"`")
        }
    };
    if file.is_from_default {
        (remedy, Severity::Notice)
    } else {
        (remedy, Severity::Warning)
    }
}

/// A template as it stands in a file.
struct WrittenTemplate<'a> {
    span: Span,
    shell: ShellEvidence<'a>,
}

impl<'a> WrittenTemplate<'a> {
    fn of(context: &RuleContext<'a>, call: &'a TemplateCall) -> Option<Self> {
        let TemplateText::Written(span) = call.text else {
            return None;
        };
        let shell = ShellEvidence::gather(context.sources.text(span), &call.supplied);
        Some(Self { span, shell })
    }

    fn offset(&self, place: Span) -> Option<usize> {
        let is_inside = self.span.contains(place);
        is_inside.then(|| (place.start - self.span.start) as usize)
    }

    /// The expansions that start with these uses of a name. `None` if any use is something else,
    /// such as the condition of an `%{ if }`, which no escape repairs.
    fn expansions_of(&self, uses: &[Span]) -> Option<Vec<&Expansion<'a>>> {
        let expansion = |place: &Span| self.shell.named_at(self.offset(*place)?);
        uses.iter().map(expansion).collect()
    }

    fn are_for_shell(&self, expansions: &[&Expansion]) -> bool {
        let is_for_shell = |expansion: &&Expansion| self.shell.is_for_shell(expansion);
        expansions.iter().all(is_for_shell)
    }

    /// Whether a name is only an operand of the shell's, as `old` is in `${PATH/old/new}`.
    fn is_shell_operand(&self, place: Span) -> bool {
        let Some(offset) = self.offset(place) else {
            return false;
        };
        self.shell.around(offset).is_some_and(|expansion| {
            expansion.name_start != offset && self.shell.is_for_shell(expansion)
        })
    }

    fn opening(&self, expansion: &Expansion) -> Span {
        let start = expansion.range.start;
        self.span.part(start..start + "${".len())
    }

    /// After a backslash, only the author knows whether the shell is to see that too.
    fn escape(&self, expansions: &[&Expansion]) -> Option<Fix> {
        if expansions
            .iter()
            .any(|expansion| expansion.follows_backslash)
        {
            return None;
        }
        let edit = |expansion: &&Expansion| (self.opening(expansion), "$${".to_owned());
        Some(Fix {
            title: "Write $${ for the shell",
            edits: expansions.iter().map(edit).collect(),
            changes_applied_value: false,
        })
    }
}

/// `message` says what is wrong, and then in a second sentence what to do.
fn template_syntax(
    context: &RuleContext,
    message: &str,
    span: Span,
    call: &TemplateCall,
) -> Diagnosis {
    let (mistake, remedy) = message
        .split_once(". ")
        .unwrap_or((message, "Correct the template"));
    let cause = format!("the template does not parse: {mistake}");
    let mut diagnosis = cannot_compute(context, cause, remedy).at(span);
    if let Some(template) = WrittenTemplate::of(context, call)
        && let Some(offset) = template.offset(span)
        && let Some(expansion) = template.shell.around(offset)
        && expansion.is_shell_syntax
    {
        diagnosis = shell_syntax(diagnosis, &template, expansion, call);
    }
    let diagnosis = diagnosis.related(call.span, RENDERED_HERE);
    match call.text {
        TemplateText::Written(_) => diagnosis.moved_within_file(),
        TemplateText::Computed(_) => diagnosis.moved(),
    }
}

/// The parser stops at the first of the shell's expansions, and the remedy covers them all.
fn shell_syntax(
    mut diagnosis: Diagnosis,
    template: &WrittenTemplate,
    first: &Expansion,
    call: &TemplateCall,
) -> Diagnosis {
    if !template.shell.is_for_shell(first) {
        let name = first.name;
        diagnosis.remedy = format!(
            "`{name}` is a variable of the template, so write `${{{name}}}` and use Terraform's \
             functions on it, such as coalesce() for a default"
        );
        return diagnosis;
    }
    let mut all: Vec<&Expansion> = template.shell.expansions.iter().collect();
    all.retain(|expansion| template.shell.is_for_shell(expansion));
    if call.may_supply_more {
        all.retain(|expansion| expansion.is_shell_syntax);
    }
    if all.len() > 1 {
        let others = counted(all.len() - 1, "other place");
        diagnosis.remedy = format!("Write `$${{` here and in {others}, to pass them on unchanged");
    }
    if first.follows_backslash {
        diagnosis.remedy += ", since a backslash does not escape `${`";
    }
    let others = all.iter().filter(|other| other.range != first.range);
    for other in others.take(MOST_PLACES) {
        diagnosis = diagnosis.related(template.opening(other), "also meant for the shell");
    }
    diagnosis.with_fix(template.escape(&all))
}

/// Each name with its places, in the order of first use.
fn by_name<'a>(uses: impl Iterator<Item = &'a NameUse>) -> Vec<(&'a str, Vec<Span>)> {
    let mut names: Vec<(&str, Vec<Span>)> = Vec::new();
    let mut positions = HashMap::new();
    for (name, place) in uses {
        let position = *positions.entry(name).or_insert(names.len());
        if position == names.len() {
            names.push((name, Vec::new()));
        }
        names[position].1.push(*place);
    }
    // One more than is reported, so that the cut is noticed.
    names.truncate(limits::FINDINGS_PER_RULE + 1);
    names
}

fn at_each(mut diagnosis: Diagnosis, places: &[Span]) -> Diagnosis {
    for place in places.iter().skip(1).take(MOST_PLACES) {
        diagnosis = diagnosis.related(*place, "and here");
    }
    diagnosis.at(places.first().copied())
}

fn missing_variables(
    context: &RuleContext,
    uses: &[NameUse],
    call: &TemplateCall,
) -> Vec<Diagnosis> {
    let Some(template) = WrittenTemplate::of(context, call) else {
        return vec![missing_in_computed_text(context, uses, call)];
    };
    let uses = uses
        .iter()
        .filter(|(_, place)| !template.is_shell_operand(*place));
    let mut diagnoses = Vec::new();
    for (name, places) in by_name(uses) {
        let file = context.sources.whole_text(template.span.file);
        let texts = places.iter().map(|place| &file[place.range().start..]);
        let diagnosis = module_references(context, texts, call)
            .unwrap_or_else(|| missing_variable(context, name, &places, &template, call));
        diagnoses.push(at_each(diagnosis, &places).related(call.span, RENDERED_HERE));
    }
    diagnoses
}

fn not_supplied(context: &RuleContext, names: &[&str], remedy: String) -> Diagnosis {
    let names = quoted_list(names);
    let cause = format!("its template uses {names}, which the call does not supply");
    cannot_compute(context, cause, remedy)
}

fn quoted_list(items: &[impl AsRef<str>]) -> String {
    let quoted = |item: &_| format!("`{}`", AsRef::<str>::as_ref(item));
    listed(&items.iter().map(quoted).collect::<Vec<_>>(), 6)
}

/// The name among `candidates` that `name` is a typing mistake for.
fn meant_name<'a>(name: &str, candidates: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let candidates = candidates.iter().map(AsRef::as_ref);
    spelling::closest(
        name,
        candidates.filter(|meant| spelling::is_slip(name, meant)),
    )
}

fn missing_variable(
    context: &RuleContext,
    name: &str,
    places: &[Span],
    template: &WrittenTemplate,
    call: &TemplateCall,
) -> Diagnosis {
    let expansions = template.expansions_of(places);
    // A variable that the call supplies in vain outweighs all but the script's own assignment.
    let unused = meant_name(name, &call.unused).filter(|_| !template.shell.is_assigned(name));
    if let Some(expansions) = &expansions
        && unused.is_none()
        && template.are_for_shell(expansions)
    {
        let remedy = format!(
            "{}, so that the shell expands it",
            escape_advice(expansions)
        );
        return not_supplied(context, &[name], format!("Write {remedy}"))
            .with_fix(template.escape(expansions));
    }
    let add = format!("`{name}` to the call's variables");
    let remedy = match (
        unused.or_else(|| meant_name(name, &call.supplied)),
        expansions,
    ) {
        (Some(meant), _) => format!("Write `{meant}`, which it does supply, or add {add}"),
        (None, Some(expansions)) => {
            let escaped = escape_advice(&expansions);
            format!("Add {add}, or write {escaped} if it is meant for the shell")
        }
        (None, None) => format!("Add {add}"),
    };
    not_supplied(context, &[name], remedy)
}

/// What to write for the expansions of one name. An operand is not quoted, as it may be secret.
fn escape_advice(expansions: &[&Expansion]) -> String {
    let is_plain =
        |expansion: &&Expansion| expansion.range.len() == "${}".len() + expansion.name.len();
    let mut advice = match expansions.first() {
        Some(first) if expansions.iter().all(is_plain) => format!("`$${{{}}}`", first.name),
        _ => "`$${` for its `${`".to_owned(),
    };
    if expansions.len() > 1 {
        advice += &format!(" in each of its {} places", expansions.len());
    }
    if expansions
        .iter()
        .any(|expansion| expansion.follows_backslash)
    {
        advice += " (a backslash does not escape `${`)";
    }
    advice
}

/// In computed text every name has the same place, so one finding names them all.
fn missing_in_computed_text(
    context: &RuleContext,
    uses: &[NameUse],
    call: &TemplateCall,
) -> Diagnosis {
    let text: &str = match &call.text {
        TemplateText::Computed(text) => text,
        TemplateText::Written(span) => context.sources.text(*span),
    };
    let names: Vec<&str> = by_name(uses.iter()).iter().map(|(name, _)| *name).collect();
    let add = format!("{} to the call's variables", quoted_list(&names));
    let is_interpolated = |name: &&str| text.contains(&format!("${{{name}}}"));
    let remedy = if let [name] = names[..]
        && let Some(meant) = meant_name(name, &call.supplied)
    {
        format!("Write `{meant}`, which it does supply, or add {add}")
    } else if names.iter().all(is_interpolated) {
        format!("Add {add}, or write one more `$` before a `${{` that is meant for the shell")
    } else {
        format!("Add {add}")
    };
    let interpolations = text.split("${").skip(1).map(str::trim_start);
    let of_missing = interpolations.filter(|inside| {
        let root = inside.split_once('.');
        root.is_some_and(|(root, _)| names.contains(&root))
    });
    module_references(context, of_missing, call)
        .unwrap_or_else(|| not_supplied(context, &names, remedy))
        .at(uses.first().map(|(_, place)| *place))
        .related(call.span, RENDERED_HERE)
}

/// The diagnosis for texts that all start with a reference such as `var.name`, which only the
/// module can see.
fn module_references<'a>(
    context: &RuleContext,
    texts: impl Iterator<Item = &'a str>,
    call: &TemplateCall,
) -> Option<Diagnosis> {
    let mut references: Vec<&str> = texts.map(module_reference).collect::<Option<_>>()?;
    let mut seen = HashSet::new();
    references.retain(|reference| seen.insert(*reference));
    if references.is_empty() {
        return None;
    }
    let is_supplied = |name: &str| call.supplied.iter().any(|supplied| **supplied == *name);
    let mut names = Vec::new();
    let mut additions = Vec::new();
    for reference in &references {
        let name = variable_name(reference, is_supplied);
        if !is_supplied(&name) {
            additions.push(format!("{name} = {reference}"));
        }
        names.push(name);
    }
    let mut remedy = format!("Write {} in the template", quoted_list(&names));
    if !additions.is_empty() {
        remedy += &format!(
            ", and add {} to the call's variables",
            quoted_list(&additions)
        );
    }
    let cause = format!(
        "its template uses {}, but a template sees only the variables that its call supplies",
        quoted_list(&references)
    );
    Some(cannot_compute(context, cause, remedy))
}

/// The reference that starts a text, as far as it names one value.
fn module_reference(text: &str) -> Option<&str> {
    let end =
        text.find(|character: char| !character.is_alphanumeric() && !"_-.".contains(character));
    let names: Vec<&str> = text[..end.unwrap_or(text.len())].split('.').collect();
    let count = match names[0] {
        "var" | "local" | "each" | "count" | "path" | "terraform" => 2,
        "module" => 3,
        "data" => 4,
        _ => return None,
    };
    let names = names.get(..count)?;
    let is_whole = names.iter().all(|name| !name.is_empty());
    is_whole.then(|| &text[..names.join(".").len()])
}

/// What a template would call a reference of the module's. Only `var.name` becomes `name`, unless
/// the call has that name already, so that two references never get the same one.
fn variable_name(reference: &str, is_supplied: impl Fn(&str) -> bool) -> String {
    match reference.split_once('.') {
        Some(("var", name)) => name.to_owned(),
        Some(("local", name)) if is_supplied(name) => name.to_owned(),
        _ => reference.replace('.', "_"),
    }
}

/// `${HOME}` in a heredoc. Without evidence that the shell is meant, it is a slip that
/// `terraform validate` explains well.
fn bare_names(context: &RuleContext, uses: &[NameUse], string: Span) -> Vec<Diagnosis> {
    const NO_VARIABLES: &[&str] = &[];
    let template = WrittenTemplate {
        span: string,
        shell: ShellEvidence::gather(context.sources.text(string), NO_VARIABLES),
    };
    let mut diagnoses = Vec::new();
    for (name, places) in by_name(uses.iter()) {
        if let Some(expansions) = template.expansions_of(&places)
            && template.are_for_shell(&expansions)
        {
            let cause = format!("Terraform reads `${{{name}}}` as a reference of its own");
            let remedy = format!(
                "Write {}, so that the shell expands it",
                escape_advice(&expansions)
            );
            let diagnosis = cannot_compute(context, cause, remedy);
            diagnoses.push(at_each(diagnosis, &places).with_fix(template.escape(&expansions)));
        }
    }
    diagnoses
}

/// Only names and one pair of parentheses go, so that comments and layout inside stay.
fn gzip_fix(context: &RuleContext, call: Span, name: Span, wrapper: Option<Span>) -> Option<Fix> {
    let text = |span| context.sources.text(span);
    if !text(call).starts_with("gzip(") {
        return None;
    }
    let edits = match wrapper {
        None => vec![(name, "base64gzip".to_owned())],
        Some(outer) => vec![
            (
                outer.part(0..text(outer).find('(')?),
                "base64gzip".to_owned(),
            ),
            (call.part(0.."gzip(".len()), String::new()),
            (call.part(call.len() - 1..call.len()), String::new()),
        ],
    };
    Some(Fix {
        title: "Use base64gzip()",
        edits,
        changes_applied_value: false,
    })
}
