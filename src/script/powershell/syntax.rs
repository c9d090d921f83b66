//! Turns the parser's error into a fault at its likely cause, unless a hole could explain it.

use std::ops::Range;

use super::Host;
use super::outline::{Quoted, ScriptOutline};
use super::parser::{ErrorKind, GrammarError, is_double_quote, is_name_character, is_single_quote};
use crate::document::{Document, is_hole};
use crate::script::{Script, ScriptFault};

fn fault(range: Range<usize>, problem: &str, remedy: &str) -> ScriptFault {
    let problem = format!("{problem}, so PowerShell runs none of the script");
    ScriptFault::new(range, problem, remedy)
}

pub(super) fn explain(
    script: &Script,
    outline: &ScriptOutline,
    error: &GrammarError,
) -> Option<ScriptFault> {
    let document = &*script.document;
    let line = document.line(error.range.start);
    if ["<<<<<<< ", ">>>>>>> "]
        .iter()
        .any(|marker| document.text[line.clone()].trim_start().starts_with(marker))
    {
        let problem = "has the marker of a merge conflict";
        return Some(fault(line, problem, "Resolve the conflict"));
    }
    if script.has_gaps || may_be_explained(document, outline, error) {
        return None;
    }
    let mut earlier = outline.strings.iter();
    let cause = earlier.find_map(|string| misquoted(document, string, error));
    Some(match cause {
        Some(cause) => cause.related(error.range.clone(), "PowerShell stops here"),
        None => described(document, outline, error),
    })
}

fn may_be_explained(document: &Document, outline: &ScriptOutline, error: &GrammarError) -> bool {
    let holes_in = |range: Range<usize>| {
        let holes = document.text[range.clone()].match_indices(is_hole);
        holes
            .map(move |(at, _)| range.start + at)
            .filter(|at| outline.is_code(*at))
    };
    let stands_alone = |at: usize| {
        let before = document.text[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    };
    let line = document.line(error.range.start);
    match error.kind {
        // What follows the quote is text, and a value in text is not expected to end it.
        ErrorKind::UnclosedString | ErrorKind::UnclosedHereString | ErrorKind::UnclosedComment => {
            document.text[..error.range.start].ends_with(is_hole)
        }
        ErrorKind::ColonAfterVariable | ErrorKind::DuplicateKey => false,
        ErrorKind::UnclosedBracket => {
            let is_block = document.text[error.range.clone()].ends_with('{');
            let open = error.range.start..error.stopped_at.max(error.range.start);
            let stop_line = document.line(error.stopped_at);
            let mut inside = holes_in(open.start..open.end.max(stop_line.end));
            inside.any(|at| stands_alone(at) || (!is_block && at >= stop_line.start))
        }
        ErrorKind::StrayBracket => holes_in(0..error.range.start).any(stands_alone),
        _ => {
            let stop_line = document.line(error.stopped_at);
            let before = document.text[..error.range.start].trim_end();
            let previous = document.line(before.len()).start;
            let follows_hole = holes_in(previous..error.range.start).any(stands_alone);
            follows_hole
                || holes_in(line.start..stop_line.end.max(line.end))
                    .next()
                    .is_some()
        }
    }
}

/// A string that evidently does not end where its author meant, which derails all that follows.
fn misquoted(document: &Document, string: &Quoted, error: &GrammarError) -> Option<ScriptFault> {
    let text = &document.text;
    let written = &text[string.range.clone()];
    if string.is_here_string {
        let terminator = indented_terminator(text, string.range.clone())?;
        return Some(indented_terminator_fault(string.range.start, terminator));
    }
    let after = &text[string.range.end..];
    let touches_word = after.starts_with(|c| is_name_character(c) || "$\\{".contains(c));
    let is_near_error =
        || !text[string.range.end.min(error.range.start)..error.range.start].contains('\n');
    if string.expands && written.ends_with("\\\"") && touches_word && is_near_error() {
        return Some(fault(
            string.range.end - 2..string.range.end,
            "has `\\\"` in a string, where a backslash escapes nothing",
            "Escape the quote with a backtick, or double it",
        ));
    }
    let unended = written.strip_suffix(['"', '\''])?;
    let looks_like_opening = touches_word || unended.ends_with([' ', '=', '(']);
    if written.contains('\n') && looks_like_opening {
        let start = string.range.start;
        return Some(unclosed_string(document, start));
    }
    None
}

fn unclosed_string(document: &Document, start: usize) -> ScriptFault {
    let line = document.rest_of_line(start);
    let remedy = if document.text[line.clone()].trim_end().ends_with("`\"") {
        "Remove the backtick before the last quote, or double it"
    } else {
        "Close it, or double a quote that belongs to the text"
    };
    fault(line, "has a quote that is not closed", remedy)
}

/// The first `"@` in a here-string that has white space before it and nothing but code after it.
pub(super) fn indented_terminator(text: &str, string: Range<usize>) -> Option<Range<usize>> {
    let quote = text[string.start..].chars().nth(1)?;
    let mut at = string.start;
    for line in text[string].split_inclusive('\n') {
        let trimmed = line.trim_start();
        let indent = line.len() - trimmed.len();
        if let Some(after) = trimmed
            .strip_prefix(quote)
            .and_then(|s| s.strip_prefix('@'))
            && indent > 0
            && after
                .chars()
                .next()
                .is_none_or(|c| c.is_whitespace() || "|);".contains(c))
        {
            return Some(at + indent..at + line.len() - after.len());
        }
        at += line.len();
    }
    None
}

fn indented_terminator_fault(opening: usize, terminator: Range<usize>) -> ScriptFault {
    fault(
        terminator,
        "has white space before the end of a here-string",
        "Put that terminator at the very start of its line, as Terraform renders it",
    )
    .related(opening..opening + 1, "the here-string starts here")
}

fn described(document: &Document, outline: &ScriptOutline, error: &GrammarError) -> ScriptFault {
    let text = &document.text;
    let range = error.range.clone();
    let token = document.quote(range.clone(), "text");
    let (problem, remedy) = match error.kind {
        ErrorKind::UnclosedString => return unclosed_string(document, range.start),
        ErrorKind::UnclosedBracket => return unclosed_bracket(document, outline, error),
        ErrorKind::UnclosedHereString => match indented_terminator(text, range.start..text.len()) {
            Some(terminator) => return indented_terminator_fault(range.start, terminator),
            None => (
                "has a here-string that is not closed".to_owned(),
                "End it with its quote and @ at the very start of a line",
            ),
        },
        ErrorKind::UnclosedComment => ("has a `<#` that is not closed".to_owned(), "Add `#>`"),
        ErrorKind::HereStringHeader => (
            format!("has text after {token} on the line that starts a here-string"),
            "Start the text on the next line",
        ),
        ErrorKind::StrayBracket => (
            format!("has a {token} that closes nothing"),
            "Remove it, or add the bracket that it belongs to",
        ),
        ErrorKind::UnexpectedToken => (
            format!("has {token} where it cannot stand"),
            advice_on_token(document, outline, error),
        ),
        ErrorKind::Missing(wanted) => (
            format!("lacks {wanted} after {token}"),
            advice_on_missing(document, outline, error, wanted),
        ),
        ErrorKind::ColonAfterVariable => (
            format!("has {token}, where the colon makes a drive of the variable's name"),
            "Put a backtick before the colon",
        ),
        ErrorKind::InputRedirection => (
            "has `<`, which PowerShell reserves".to_owned(),
            "Use -lt to compare, pipe Get-Content into the command, or put the text in quotes",
        ),
        ErrorKind::EmptyParentheses => (
            "has parentheses with nothing in them".to_owned(),
            "Call a function by its name alone, or supply the missing value",
        ),
        ErrorKind::EmptyPipeElement => (
            format!("has {token} with no command on one side"),
            "Remove it, or keep it at the end of the first command's line",
        ),
        ErrorKind::ExpressionInPipeline => (
            format!("pipes into {token}, which is no command"),
            "Put `&` before a program's path, or ForEach-Object round an expression",
        ),
        ErrorKind::ReservedWord => (
            format!("starts a statement with {token}, which PowerShell reserves"),
            "Remove it, or put the text in quotes",
        ),
        ErrorKind::DuplicateKey => (
            format!("has the key {token} twice in one hash table"),
            "Remove one of them",
        ),
        ErrorKind::AssignmentToLiteral => (
            format!("assigns to {token}, which is no variable"),
            "Use -eq to compare, or assign to a variable",
        ),
    };
    fault(range, &problem, remedy)
}

/// The parser blames the outermost block. The one whose brace is missing shows in the indentation.
fn unclosed_bracket(
    document: &Document,
    outline: &ScriptOutline,
    error: &GrammarError,
) -> ScriptFault {
    let mut opening = error.range.clone();
    let is_block = document.text[opening.clone()].ends_with('{');
    let is_at_end = error.stopped_at == document.text.len();
    if is_block
        && is_at_end
        && let Some(inner) = outline
            .outdented_blocks
            .iter()
            .find(|at| **at > opening.start)
    {
        opening = *inner..document.text.ceil_char_boundary(inner + 1);
    }
    let closer = match document.text[error.range.clone()].chars().next_back() {
        Some('{') => "`}`",
        Some('[') => "`]`",
        _ => "`)`",
    };
    let bracket = document.quote(opening.clone(), "bracket");
    let problem = format!("has a {bracket} that is not closed");
    fault(opening, &problem, &format!("Add the {closer}"))
}

/// Whether the line starts with a quoted path or a variable that is meant as a program.
fn calls_quoted_program(
    document: &Document,
    outline: &ScriptOutline,
    error: &GrammarError,
) -> bool {
    let line = document.line(error.range.start);
    let start = line.end - document.text[line].trim_start().len();
    let first = outline.string_at(start);
    first.is_some_and(|string| {
        let path = document.text[string.range.clone()]
            .trim_end_matches(|c| is_double_quote(c) || is_single_quote(c));
        let path = path.to_ascii_lowercase();
        [".exe", ".ps1", ".cmd", ".bat"]
            .iter()
            .any(|end| path.ends_with(end))
    })
}

const CALL_OPERATOR: &str = "Put `&` before the quoted path to run it";

fn advice_on_token(
    document: &Document,
    outline: &ScriptOutline,
    error: &GrammarError,
) -> &'static str {
    let text = &document.text;
    if text[error.range.start..].starts_with("!=") {
        "Write -ne"
    } else if calls_quoted_program(document, outline, error) {
        CALL_OPERATOR
    } else if text[..error.range.start].ends_with(['"', '\'']) {
        "Double a quote that belongs to the text"
    } else {
        "Put text in quotes, or add the operator, bracket or line break that is missing before it"
    }
}

fn advice_on_missing(
    document: &Document,
    outline: &ScriptOutline,
    error: &GrammarError,
    wanted: &str,
) -> &'static str {
    let next = document.text[error.stopped_at..].trim_start();
    if calls_quoted_program(document, outline, error) {
        CALL_OPERATOR
    } else if document.text[error.range.clone()].eq_ignore_ascii_case("else")
        && next
            .get(..2)
            .is_some_and(|word| word.eq_ignore_ascii_case("if"))
    {
        "Write `elseif` as one word"
    } else if document.text[error.range.clone()] == *"--" {
        "End the line before it with a backtick, with nothing after that"
    } else if wanted == "a value" && next.starts_with(char::is_alphabetic) {
        "Put text in quotes, and a command in parentheses"
    } else if document.text[error.range.clone()] == *"," {
        "Remove the comma"
    } else {
        "Add it"
    }
}

/// `&&` and its kin came with PowerShell 7, and no agent runs that.
pub(super) fn newer_operator(script: &Script, outline: &ScriptOutline) -> Option<ScriptFault> {
    if script.host == Host::Unknown {
        return None;
    }
    let document = &script.document;
    let operator = outline.newer_operators.first()?.clone();
    let remedy = match &document.text[operator.clone()] {
        "&&" => "Write `; if ($?) { ... }`",
        "||" => "Write `; if (-not $?) { ... }`",
        "|" => "Put the `|` at the end of the line before",
        "&" => "Put text with `&` in quotes, or separate commands with `;`",
        _ => "Write it with `if`",
    };
    let shown = document.quote(operator.clone(), "an operator");
    let problem = format!(
        "uses {shown} in a way that needs PowerShell 7, so Windows PowerShell 5.1 runs none of the script"
    );
    Some(ScriptFault::new(operator, problem, remedy))
}
