//! A payload is not the YAML, JSON, TOML or MIME that it declares itself to be, whatever its holes
//! reasonably hold.

use std::ops::Range;
use std::rc::Rc;

use crate::agents;
use crate::catalog::Guest;
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{
    BrokenYaml, Document, JsonMistake, NodeType, ParseError, ParseErrorKind, Place, Reading, Spill,
    YamlDialect, read_json, read_yaml, remedy_for_refusal, toml_error,
};
use crate::finding::Fix;
use crate::limits;
use crate::payload::keys::{KeyText, lines_as_list};
use crate::payload::{ApiDocument, BootPayload, Content, Format, MimeFault, Part, render_jinja};
use crate::source::Span;
use crate::value::{EvalError, PolicyFaultKind};

pub const CHECKS: &[Check] = &[
    Check::Payload(check),
    Check::Document(api_document),
    Check::AnyValue(merged_policy),
    Check::Payload(agents::invalid_syntax),
];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let guest = payload.sink.guest;
    let (Guest::CloudInit | Guest::Fragment, Some(content)) = (guest, &payload.content) else {
        return Vec::new();
    };
    let mut found: Vec<Diagnosis> = mime(context, payload, content).into_iter().collect();
    for part in content.parts() {
        match part.format {
            Format::CloudConfig | Format::NodeConfig | Format::Ec2LaunchTasks
                if guest == Guest::CloudInit =>
            {
                found.extend(yaml(context, part));
            }
            Format::OtherCloudInit if part.is_yaml_archive() => found.extend(yaml(context, part)),
            Format::OtherCloudInit if part.is_jinja_template() => {
                found.extend(jinja(context, part))
            }
            Format::Ignition => found.extend(json(context, part)),
            Format::Bottlerocket => found.extend(toml(context, part)),
            Format::Undeclared if payload.receiver.is_bottlerocket => {
                found.extend(toml(context, part));
            }
            _ => {}
        }
    }
    found
}

fn api_document(context: &RuleContext, sent: &ApiDocument) -> Vec<Diagnosis> {
    match (&sent.reading, sent.is_yaml) {
        (Some(Reading::Invalid(error)), true) => {
            yaml_errors(context, &sent.document, YamlDialect::Libyaml, error)
        }
        (Some(Reading::Invalid(error)), false) => {
            vec![Diagnosis::of_invalid_json(context, sent, error)]
        }
        (_, true) => Diagnosis::of_braces_in_yaml(context, sent)
            .into_iter()
            .collect(),
        (_, false) => {
            let mistake = sent.root().and_then(JsonMistake::unquoted_identifier);
            mistake
                .iter()
                .map(|mistake| Diagnosis::of_json_mistake(context, mistake))
                .collect()
        }
    }
}

/// A source or override document of an `aws_iam_policy_document`.
fn merged_policy(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(error @ EvalError::Policy(fault)) = context.value.as_error() else {
        return Vec::new();
    };
    let PolicyFaultKind::NotJson(_) = fault.kind else {
        return Vec::new();
    };
    let fact = format!("{} cannot be computed: {error}", context.name);
    vec![Diagnosis::new(fact, "Correct it, or build the document with jsonencode()").at(fault.span)]
}

fn jinja(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let fault = render_jinja(&part.document).err()?;
    if fault.may_be_explained(&part.document) {
        return None;
    }
    let fact = format!(
        "{} is not valid Jinja ({}), so all of that template is ignored",
        context.name, fault.problem
    );
    let diagnosis = Diagnosis::new(
        fact,
        "Correct the tag, or put text that is not for Jinja between {% raw %} and {% endraw %}",
    );
    Some(diagnosis.in_document(&part.document, fault.range))
}

fn at_error(fact: String, remedy: &str, part: &Part, error: &ParseError) -> Diagnosis {
    Diagnosis::new(fact, remedy).in_document(&part.document, part.document.rest_of_line(error.at))
}

/// The first error, and each later one that shows once a missing `indent()` is supplied.
fn yaml(context: &RuleContext, part: &Part) -> Vec<Diagnosis> {
    let Reading::Invalid(error) = part.as_yaml() else {
        return Vec::new();
    };
    let dialect = match part.format {
        Format::NodeConfig | Format::Ec2LaunchTasks => YamlDialect::Libyaml,
        _ => YamlDialect::PyYaml,
    };
    yaml_errors(context, &part.document, dialect, error)
}

fn yaml_errors(
    context: &RuleContext,
    document: &Document,
    dialect: YamlDialect,
    error: &ParseError,
) -> Vec<Diagnosis> {
    let (first, mut mended) = yaml_error(context, document, dialect, error);
    let mut found = vec![first];
    while found.len() <= limits::FINDINGS_PER_RULE
        && let Some(document) = mended
        && let Reading::Invalid(error) = read_yaml(&document, dialect)
    {
        let (next, rest) = yaml_error(context, &document, dialect, &error);
        found.push(next);
        mended = rest;
    }
    found
}

/// Also gives the document as it was meant, if it only lacks an `indent()` there.
fn yaml_error(
    context: &RuleContext,
    document: &Document,
    dialect: YamlDialect,
    error: &ParseError,
) -> (Diagnosis, Option<Rc<Document>>) {
    let invalid = |problem: &str, remedy: &str| {
        let name = context.name;
        let consequence = match context.sink.as_document() {
            Some(_) => "the provider refuses it",
            None => "all of that document is ignored",
        };
        let fact = format!("{name} is not valid YAML ({problem}), so {consequence}");
        Diagnosis::new(fact, remedy).in_document(document, document.rest_of_line(error.at))
    };
    if error.kind == ParseErrorKind::SeveralDocuments {
        let remedy = "Remove the `---`, or make each document a part of a cloudinit_config";
        return (invalid(&error.problem, remedy), None);
    }
    if let Some(remedy) = remedy_for_refusal(&error.problem) {
        return (invalid(&error.problem, remedy), None);
    }
    let broken = BrokenYaml::new(document, dialect, error);
    if let Some(spill) = broken.spill()
        && Indentation::of(context, document, &spill).missing() > 0
    {
        return spilled(context, document, &broken, &spill);
    }
    let diagnosis = if let Some(insertion) = broken.final_newline() {
        let problem = "the final newline of a value splits a line";
        invalid(problem, "Wrap the value in trimspace()")
            .at(insertion.span)
            .moved()
    } else if let Some(value) = broken.unescaped_value() {
        let problem = "a value holds characters that have a meaning in YAML";
        invalid(problem, as_one_string(value.place))
            .at(value.insertion.span)
            .moved()
    } else if context.sink.as_document().is_some()
        && document.text[document.line(error.at)]
            .trim_start()
            .starts_with("{{")
    {
        invalid(
            "it holds a line of a chart's template",
            "Write the result here, or use Terraform's own `%{ ... }`",
        )
    } else if let Some(mistake) = broken.mistake() {
        let diagnosis = invalid(mistake.problem, mistake.remedy);
        if document.line(mistake.at) == document.line(error.at) {
            diagnosis
        } else {
            diagnosis
                .in_document(document, document.rest_of_line(mistake.at))
                .moved()
        }
    } else {
        invalid(
            &error.problem,
            "Correct the indentation, or put the value in quotes",
        )
    };
    (diagnosis, None)
}

/// The cloud-config lists whose items are one line each.
const LISTS_OF_LINES: [&str; 4] = [
    "ssh_authorized_keys",
    "ssh-authorized-keys",
    "ssh_import_id",
    "packages",
];
/// The cloud-config keys that take text, however much it looks like YAML.
const KEYS_OF_TEXT: [&str; 3] = ["content", "runcmd", "bootcmd"];

/// What the author meant a value of several lines to be.
#[derive(PartialEq)]
enum MeantFormat {
    Text,
    /// A list, with one item for each line.
    Lines,
    /// YAML's own entries or items.
    Structure,
}

fn meant_format(document: &Document, spill: &Spill) -> MeantFormat {
    let key = spill.key.as_str();
    let lines = document.text[spill.insertion.range.clone()].lines();
    let public_keys = lines.filter(|line| KeyText::read(line).blob().is_some());
    let is_item = matches!(spill.place, Place::Item { .. });
    let is_structure = match spill.ty {
        NodeType::List => key != "content",
        NodeType::Map => !KEYS_OF_TEXT.contains(&key),
        _ => is_item && spill.later_dash(document).is_some(),
    };
    if is_structure {
        MeantFormat::Structure
    } else if LISTS_OF_LINES.contains(&key) || is_item && public_keys.count() > 1 {
        MeantFormat::Lines
    } else {
        MeantFormat::Text
    }
}

fn spilled(
    context: &RuleContext,
    document: &Document,
    broken: &BrokenYaml,
    spill: &Spill,
) -> (Diagnosis, Option<Rc<Document>>) {
    let intent = meant_format(document, spill);
    let indentation = Indentation::of(context, document, spill);
    let wants_indent = match spill.place {
        Place::BlockText { is_folded, .. } => !is_folded && intent != MeantFormat::Lines,
        Place::OwnLine => intent == MeantFormat::Structure,
        Place::Item { .. } => intent == MeantFormat::Structure && spill.ty != NodeType::List,
        _ => false,
    };
    let mended = if wants_indent {
        broken.indented(spill, indentation.missing())
    } else {
        None
    };
    let remedy = if wants_indent {
        indentation.remedy()
    } else {
        remedy_for_spill(document, spill, &intent, &indentation)
    };
    let problem = match intent {
        MeantFormat::Lines if !wants_indent => "and each must be a list item of its own",
        _ => "and the later ones are not indented to match",
    };
    let name = context.name;
    let fact = format!("{name} is not valid YAML: this value has several lines, {problem}");
    let fix = mended
        .as_ref()
        .and_then(|_| indentation.fix(context, spill.insertion.span));
    let mut diagnosis = Diagnosis::new(fact, remedy)
        .at(spill.insertion.span)
        .with_fix(fix);
    if let Some((call, _)) = indentation
        .given
        .filter(|(call, _)| !spill.insertion.span.contains(*call))
    {
        diagnosis = diagnosis.related(call, "it is indented here");
    }
    if !spill.reaches_error {
        diagnosis = diagnosis.moved();
    }
    (diagnosis, mended)
}

/// The remedy where `indent()` alone would give something else than was meant.
fn remedy_for_spill(
    document: &Document,
    spill: &Spill,
    intent: &MeantFormat,
    indentation: &Indentation,
) -> String {
    let list = lines_as_list(&document.text[spill.insertion.range.clone()]);
    let remedy = match (spill.place, intent) {
        (Place::BlockText { .. } | Place::Quoted | Place::InText, MeantFormat::Lines) => {
            format!("Write the whole list as ${{jsonencode({list})}}")
        }
        (Place::BlockText { .. }, _) => {
            return format!(
                "{}, and write `|` in place of `>`, which joins lines",
                indentation.remedy()
            );
        }
        (Place::Item { dash }, MeantFormat::Lines) => {
            let separator = format!("\\n{}- ", " ".repeat(dash));
            format!("Wrap it in join(\"{separator}\", formatlist(\"%q\", {list}))")
        }
        (Place::Item { dash }, MeantFormat::Structure) => {
            format!("Remove the `- ` before it, and wrap it in indent({dash}, ...)")
        }
        (Place::Value | Place::OwnLine, MeantFormat::Lines) => {
            format!("Wrap it in jsonencode({list})")
        }
        (Place::Value, MeantFormat::Structure) => {
            "Wrap it in jsonencode(yamldecode(...))".to_owned()
        }
        (Place::InText, _) => {
            let column = spill.column + 2;
            format!(
                "Move the text that holds it to the next line, under a `|` and indented by {column} spaces, and wrap it in indent({column}, ...)"
            )
        }
        (place, _) => as_one_string(place).to_owned(),
    };
    match indentation.given {
        Some(_) => format!("{remedy}, in place of its indent()"),
        None => remedy,
    }
}

fn as_one_string(place: Place) -> &'static str {
    match place {
        Place::Quoted => "Remove the quotes around it, and wrap it in jsonencode(...)",
        _ => "Wrap it in jsonencode(...)",
    }
}

/// The spaces that the later lines of a value need, and those that they get.
struct Indentation {
    needed: usize,
    /// The `indent()` call that pads them, with its number of spaces.
    given: Option<(Span, usize)>,
}

impl Indentation {
    fn of(context: &RuleContext, document: &Document, spill: &Spill) -> Self {
        let given = Self::given(context, document, spill.insertion.range.clone());
        let padding = given.map_or(0, |(_, spaces)| spaces);
        Self {
            needed: spill.needed_indent(document, padding),
            given,
        }
    }

    fn given(
        context: &RuleContext,
        document: &Document,
        value: Range<usize>,
    ) -> Option<(Span, usize)> {
        let second_line = value.start + document.text[value].find('\n')? + 1;
        let (range, piece) = document.pieces_in(second_line..second_line + 1).next()?;
        let call = piece.origin.span?;
        let is_padding = document.text[range.clone()]
            .bytes()
            .all(|byte| byte == b' ');
        (is_padding && context.sources.text(call).starts_with("indent("))
            .then(|| (call, range.len()))
    }

    fn missing(&self) -> usize {
        self.needed
            .saturating_sub(self.given.map_or(0, |(_, spaces)| spaces))
    }

    fn remedy(&self) -> String {
        let needed = self.needed;
        match self.given {
            Some((_, given)) => format!("Change indent({given}, ...) to indent({needed}, ...)"),
            None => format!("Wrap it in indent({needed}, ...)"),
        }
    }

    fn fix(&self, context: &RuleContext, interpolation: Span) -> Option<Fix> {
        let needed = self.needed;
        let edits = match self.given {
            Some((call, given)) => {
                let written = format!("indent({given},");
                if !interpolation.contains(call)
                    || !context.sources.text(call).starts_with(&written)
                {
                    return None;
                }
                vec![(call.part(0..written.len()), format!("indent({needed},"))]
            }
            None => {
                let source = context.sources.text(interpolation);
                let rest = source
                    .strip_prefix("${")?
                    .trim_start_matches('~')
                    .trim_start();
                let expression = rest
                    .strip_suffix('}')?
                    .trim_end_matches('~')
                    .trim_end_matches(' ');
                let start = source.len() - rest.len();
                let end = start + expression.len();
                vec![
                    (
                        interpolation.part(start..start),
                        format!("indent({needed}, "),
                    ),
                    (interpolation.part(end..end), ")".to_owned()),
                ]
            }
        };
        Some(Fix {
            title: "Indent the later lines with indent()",
            edits,
            changes_applied_value: true,
        })
    }
}

fn json(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let Reading::Invalid(error) = read_json(&part.document) else {
        return None;
    };
    let fact = format!(
        "{} is not valid JSON ({}), so Ignition stops the boot",
        context.name, error.problem
    );
    Some(at_error(fact, "Build it with jsonencode()", part, &error))
}

fn toml(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let error = toml_error(&part.document)?;
    let fact = format!(
        "{} is not valid TOML ({}), so Bottlerocket does not start",
        context.name, error.problem
    );
    let remedy = if error.problem.contains("duplicate") {
        "Write each table, and each key of a table, once"
    } else {
        "Write each setting as key = value, with strings in quotes"
    };
    Some(at_error(fact, remedy, part, &error))
}

fn mime(context: &RuleContext, payload: &BootPayload, content: &Content) -> Option<Diagnosis> {
    let archive = content.archive.as_ref()?;
    let document = &content.whole.document;
    let has_strict_reader = payload.receiver.mime_reader.is_some();
    let is_for_cloud_init = !has_strict_reader
        && archive
            .parts
            .iter()
            .all(|part| part.format != Format::NodeConfig);
    let (problem, remedy) = match archive.fault {
        Some(MimeFault::NoBoundaryDeclared) => (
            "its Content-Type names no boundary",
            "Add boundary=\"...\" to it",
        ),
        Some(MimeFault::BoundaryNeverUsed) => (
            "no line matches its boundary, so it has no parts",
            "Start each part with two dashes and the boundary, at the start of a line",
        ),
        Some(MimeFault::NeverClosed) if has_strict_reader => (
            "it has no closing boundary",
            "End it with the boundary between two pairs of dashes",
        ),
        _ if is_for_cloud_init && lacks_version_header(document) => (
            "it has no MIME-Version header, so cloud-init ignores it",
            "Add `MIME-Version: 1.0`",
        ),
        _ => return None,
    };
    let fact = format!("{} is not valid MIME: {problem}", context.name);
    Some(Diagnosis::new(fact, remedy).in_document(document, document.line(0)))
}

fn lacks_version_header(archive: &Document) -> bool {
    /// cloud-init looks this far for the header that makes it parse MIME.
    const SEARCHED_BYTES: usize = 4096;
    let head = &archive.text[..archive.text.floor_char_boundary(SEARCHED_BYTES)];
    let headers_end = head.find("\n--").unwrap_or(head.len());
    let hole_may_hold_it = archive.free_holes(0..headers_end).next().is_some();
    !hole_may_hold_it && !head.to_lowercase().contains("mime-version:")
}
