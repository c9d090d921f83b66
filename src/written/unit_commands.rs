//! The `Exec` lines of a service. systemd runs them with no shell (systemd.service(5), "Command
//! lines").

use std::ops::Range;

use super::ContentFault;
use crate::document::{Document, is_hole};

/// Programs that join their arguments and hand them to a shell, or that take such signs themselves.
const TAKE_OPERATORS: [&str; 6] = ["ssh", "eval", "watch", "expr", "parallel", "execlineb"];
const SHELL_KEYWORDS: [&str; 7] = ["cd", "source", "export", "if", "for", "while", "until"];

pub(super) fn fault(document: &Document, key: &str, value: Range<usize>) -> Option<ContentFault> {
    let text = &document.text;
    let words = words(text, value);
    let first = words.first()?;
    let program = text[first.clone()].trim_start_matches(['-', '@', ':', '+', '!']);
    // From release 258, a leading `|` asks for a shell.
    if program.starts_with('|') {
        return None;
    }
    let takes_operators = |word: &Range<usize>| {
        let name = text[word.clone()].rsplit('/').next().unwrap_or_default();
        TAKE_OPERATORS.contains(&name)
    };
    let in_a_shell = "Run the line with /bin/sh -c '...'";
    if !words.iter().any(takes_operators)
        && let Some(operator) = words[1..]
            .iter()
            .find(|word| is_operator(&text[(*word).clone()]))
    {
        let shown = document.quote(operator.clone(), "a shell's operator");
        let problem =
            format!("has {shown} in {key}, which systemd passes to the program as an argument");
        let remedy = match &text[operator.clone()] {
            "&" => "Remove it",
            sign if sign.contains('>') => {
                "Use StandardOutput=append:PATH, or run the line with /bin/sh -c '...'"
            }
            _ => in_a_shell,
        };
        return Some(ContentFault::new(operator.clone(), problem, remedy));
    }
    let shown = document.quote(first.clone(), "a program");
    if SHELL_KEYWORDS.contains(&program) {
        let problem = format!("starts {key} with {shown}, which only a shell knows");
        return Some(ContentFault::new(first.clone(), problem, in_a_shell));
    }
    if program.starts_with("./") || program.starts_with("~/") {
        let problem =
            format!("starts {key} with the relative path {shown}, so systemd refuses the unit");
        return Some(ContentFault::new(
            first.clone(),
            problem,
            "Write the absolute path",
        ));
    }
    None
}

fn is_operator(word: &str) -> bool {
    let redirection = word.trim_start_matches(['1', '2', '&']);
    let target = redirection.trim_start_matches('>');
    let is_redirection = target.len() < redirection.len()
        && (target.is_empty() || target.starts_with(['/', '&']) || target.starts_with(is_hole));
    is_redirection || ["|", "||", "&&", "&", "<"].contains(&word)
}

/// With their quotes. Comments between continued lines are left out.
fn words(text: &str, value: Range<usize>) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = None;
    let mut quote = None;
    let mut at = value.start;
    while let Some(character) = text[at..value.end].chars().next() {
        let rest = &text[at + character.len_utf8()..value.end];
        let mut next = at + character.len_utf8();
        let continues_line = character == '\\' && rest.starts_with(['\n', '\r']);
        if character == '\n' && rest.trim_start_matches([' ', '\t']).starts_with(['#', ';']) {
            next += rest.find('\n').unwrap_or(rest.len());
        } else if quote.is_none() && (character.is_whitespace() || continues_line) {
            words.extend(start.take().map(|start| start..at));
        } else {
            start.get_or_insert(at);
            match character {
                '\\' if !continues_line => next += rest.chars().next().map_or(0, char::len_utf8),
                '"' | '\'' if quote.is_none() => quote = Some(character),
                _ if quote == Some(character) => quote = None,
                _ => {}
            }
        }
        at = next;
    }
    words.extend(start.map(|start| start..value.end));
    words
}
