//! JSON, YAML and TOML files.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::{ContentFault, WrittenFile};
use crate::document::{
    BrokenYaml, Document, ParseError, Reading, YamlDialect, read_json, read_yaml, toml_error,
};

/// Programs whose JSON may have comments and a comma at the end of a list: those that read it as
/// HCL, and those of .NET and Visual Studio Code.
const LENIENT_READERS: [&str; 8] = [
    "consul",
    "nomad",
    "vault",
    "settings.json",
    "appsettings",
    "vscode",
    "tsconfig",
    "devcontainer",
];

/// The marks of a template for a later step, wherever they stand.
const TEMPLATE_MARKS: [&str; 3] = ["{{", "{%", "<%"];

/// What `envsubst` or `sed` may replace later, where it is not in quotes.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    // Unicode's `\w` would take milliseconds to compile, and this allows all that it does.
    const LETTER: &str = r"[[:word:][:^ascii:]]";
    const VARIABLE: &str = r"\$[{(A-Za-z_]|[A-Z][A-Z0-9_]{2,}(?-u:\b)";
    let marked = format!("__{LETTER}|[@%]+{LETTER}|<{LETTER}[{LETTER} -]*>");
    Regex::new(&format!(r"(?:^|[\s:=\[,])(?:{VARIABLE}|{marked})")).expect("the pattern is valid")
});
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*""#).expect("the pattern is valid"));

fn is_template(document: &Document, error: &ParseError) -> bool {
    let text = &document.text;
    let line = document.line(error.at);
    let previous = document.line(text[..line.start].trim_end().len());
    let near = QUOTED.replace_all(&text[previous.start..line.end], "\"\"");
    let unquoted = QUOTED.replace_all(text, "\"\"");
    TEMPLATE_MARKS
        .iter()
        .any(|mark| unquoted.contains(mark) || text[line.clone()].contains(mark))
        || PLACEHOLDER.is_match(&near)
}

fn invalid(document: &Document, format: &str, error: &ParseError, remedy: &str) -> ContentFault {
    let problem = format!(
        "is not valid {format} ({}), so the program that reads it fails",
        error.problem
    );
    let at = document.text[..error.at].trim_end_matches('\n').len();
    let range = match document.rest_of_line(error.at) {
        rest if rest.is_empty() => document.line(at),
        rest => rest,
    };
    ContentFault::new(range, problem, remedy)
}

pub(super) fn json_fault(file: &WrittenFile) -> Option<ContentFault> {
    let document = &file.content;
    let text = &document.text;
    // Other text is not meant as JSON, or is still encoded.
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let Reading::Invalid(error) = read_json(document) else {
        return None;
    };
    let rest = &text[error.at..];
    let is_next_record = rest.starts_with('{') && error.problem.contains("trailing characters");
    let is_comment = rest.starts_with(['/', '#']);
    let is_final_comma = rest.starts_with(['}', ']']) && text[..error.at].trim_end().ends_with(',');
    let is_lenient = LENIENT_READERS.iter().any(|name| file.path.contains(name));
    let is_known_strict = file.path.ends_with("/daemon.json") || file.path.contains("cloudwatch");
    if is_next_record
        || (is_comment && !is_known_strict)
        || (is_final_comma && is_lenient)
        || is_template(document, &error)
    {
        return None;
    }
    if is_final_comma && let Some(comma) = text[..error.at].rfind(',') {
        let fault = invalid(document, "JSON", &error, "Remove the comma");
        return Some(ContentFault {
            range: comma..comma + 1,
            ..fault
        });
    }
    let remedy = "Correct it, or build it with jsonencode()";
    Some(invalid(document, "JSON", &error, remedy))
}

pub(super) fn yaml_fault(document: &Rc<Document>) -> Option<ContentFault> {
    let dialect = YamlDialect::Libyaml;
    let Reading::Invalid(error) = read_yaml(document, dialect) else {
        return None;
    };
    if is_template(document, &error) {
        return None;
    }
    let broken = BrokenYaml::new(document, dialect, &error);
    if let Some(spill) = broken.spill() {
        let remedy =
            "Indent the later lines of the value with indent(), or wrap it in jsonencode()";
        let fault = invalid(document, "YAML", &error, remedy);
        return Some(ContentFault {
            range: spill.insertion.range,
            ..fault
        });
    }
    let Some(mistake) = broken.mistake() else {
        let remedy = "Correct the indentation, or put the value in quotes";
        return Some(invalid(document, "YAML", &error, remedy));
    };
    let error = ParseError {
        problem: mistake.problem.to_owned(),
        at: mistake.at,
        ..error
    };
    Some(invalid(document, "YAML", &error, mistake.remedy))
}

pub(super) fn toml_fault(document: &Document) -> Option<ContentFault> {
    let error = toml_error(document).filter(|error| !is_template(document, error))?;
    let remedy = if error.problem.contains("duplicate") {
        "Write each table, and each key of a table, once"
    } else {
        "Write each setting as key = value, with strings in quotes"
    };
    Some(invalid(document, "TOML", &error, remedy))
}
