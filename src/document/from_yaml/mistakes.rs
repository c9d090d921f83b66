//! Names the slip behind a YAML error. A guess counts only if undoing it mends the error.

use std::ops::Range;
use std::rc::Rc;

use super::lexical::{closed_length, indent_of, is_entry, lines_after, without_comment};
use super::outline::{ValueForm, YamlEntry, YamlOutline};
use super::{YamlDialect, read_yaml};
use crate::document::text::Replacement;
use crate::document::{Document, Node, ParseError, Reading};

/// A document that does not parse.
pub struct BrokenYaml<'a> {
    pub(super) document: &'a Document,
    pub(super) outline: YamlOutline,
    dialect: YamlDialect,
    /// The offset of the error.
    pub(super) at: usize,
}

pub struct YamlMistake {
    /// What is wrong, as a clause.
    pub problem: &'static str,
    pub remedy: &'static str,
    /// Where the remedy applies, which may be on a line before the error.
    pub at: usize,
}

const NO_SPACE_AFTER_COLON: &str = "Put a space after the colon of each key";
const STRAY_QUOTES: &str = "Remove the quotes around the interpolation";

impl<'a> BrokenYaml<'a> {
    pub fn new(document: &'a Document, dialect: YamlDialect, error: &ParseError) -> Self {
        Self {
            document,
            outline: YamlOutline::of(document),
            dialect,
            at: error.at,
        }
    }

    pub fn mistake(&self) -> Option<YamlMistake> {
        self.tab()
            .or_else(|| self.stray_quotes())
            .or_else(|| self.missing_space())
            .or_else(|| self.unclosed())
            .or_else(|| self.misquoted())
            .or_else(|| self.unindented_text())
            .or_else(|| self.misaligned())
    }

    /// The document after some replacements, if it has no error up to the last of them, or up to
    /// the line of this one.
    pub(super) fn mended(&self, replacements: &[Replacement]) -> Option<Rc<Document>> {
        let (last, _) = replacements.last()?;
        let unread = self.document.text.len() - self.document.line(last.end.max(self.at)).end;
        let edited = Rc::new(self.document.edited(replacements));
        match read_yaml(&edited, self.dialect) {
            Reading::Invalid(error) if error.at + unread <= edited.text.len() => None,
            _ => Some(edited),
        }
    }

    /// The mistake at the first replacement, if they mend the error.
    fn proven(
        &self,
        replacements: &[Replacement],
        problem: &'static str,
        remedy: &'static str,
    ) -> Option<YamlMistake> {
        self.mended(replacements)?;
        let (first, _) = replacements.first()?;
        Some(YamlMistake {
            problem,
            remedy,
            at: first.start,
        })
    }

    /// The statement of the error, then the one before it.
    fn suspects(&self) -> impl Iterator<Item = &YamlEntry> {
        self.outline.up_to(self.at).iter().rev().take(2)
    }

    fn first_line(&self, statement: &YamlEntry) -> Range<usize> {
        self.document.rest_of_line(statement.value.start)
    }

    fn tab(&self) -> Option<YamlMistake> {
        if !self.document.text[self.at..].starts_with('\t') {
            return None;
        }
        let (problem, remedy) = if self.document.start_of_line(self.at).trim().is_empty() {
            ("a line is indented with a tab", "Indent with spaces only")
        } else {
            (
                "a tab stands outside quotes",
                "Replace the tab with a space",
            )
        };
        Some(YamlMistake {
            problem,
            remedy,
            at: self.at,
        })
    }

    fn stray_quotes(&self) -> Option<YamlMistake> {
        let line = self.document.line(self.at);
        let own = line.start + indent_of(&self.document.text[line]);
        let starts = self
            .suspects()
            .map(|suspect| suspect.start + suspect.indent);
        std::iter::once(own).chain(starts).find_map(|opening| {
            let closing = quote_after_interpolation(self.document, opening)?;
            let removals = [opening, closing].map(|at| (at..at + 1, String::new()));
            let problem = "the quotes around an interpolation stay in the text";
            self.proven(&removals, problem, STRAY_QUOTES)
        })
    }

    fn missing_space(&self) -> Option<YamlMistake> {
        self.suspects().find_map(|suspect| {
            let colons = self.glued_colons(suspect).into_iter();
            let spaces: Vec<Replacement> = colons.map(|at| (at..at + 1, ": ".into())).collect();
            let problem = "a key has no space after its colon";
            self.proven(&spaces, problem, NO_SPACE_AFTER_COLON)
                .or_else(|| self.glued_dash(suspect))
        })
    }

    /// The colons without a space, from a statement to the error. Lines that have one run together
    /// as one scalar, so those right before the statement count too.
    fn glued_colons(&self, statement: &YamlEntry) -> Vec<usize> {
        let text = &self.document.text;
        let colon_in = |line: Range<usize>| Some(line.start + glued_colon(&text[line])?);
        let earlier = self.outline.up_to(statement.start).iter().rev().skip(1);
        let mut colons: Vec<usize> = earlier
            .map_while(|own| colon_in(self.document.line(own.start)))
            .collect();
        colons.reverse();
        let first_node = statement.key.as_ref().unwrap_or(&statement.value).start;
        colons.extend(colon_in(self.document.rest_of_line(first_node)));
        if statement.form == ValueForm::Plain {
            let later = lines_after(text, first_node);
            colons.extend(
                later
                    .take_while(|line| line.start <= self.at)
                    .filter_map(colon_in),
            );
        }
        colons
    }

    fn glued_dash(&self, statement: &YamlEntry) -> Option<YamlMistake> {
        let start = statement.start + statement.indent;
        let content = &self.document.text[start..];
        if statement.is_item || !content.starts_with('-') || content.starts_with("--") {
            return None;
        }
        self.proven(
            &[(start..start + 1, "- ".into())],
            "an item has no space after its dash",
            "Put a space after the dash",
        )
    }

    fn unclosed(&self) -> Option<YamlMistake> {
        self.suspects().find_map(|suspect| {
            let line = self.first_line(suspect);
            let value = &self.document.text[line.clone()];
            if suspect.form != ValueForm::Enclosed || closed_length(value).is_some() {
                return None;
            }
            let (closer, problem, remedy) = match value.chars().next()? {
                '"' => ('"', "a quote is not closed", "End the value with `\"`"),
                '\'' => ('\'', "a quote is not closed", "End the value with `'`"),
                '[' => (']', "a bracket is not closed", "End the value with `]`"),
                _ => ('}', "a brace is not closed", "End the value with `}`"),
            };
            // A value that goes on under its first line may be closed there, or be wrong otherwise.
            let mut later =
                lines_after(&self.document.text, line.end).map(|line| &self.document.text[line]);
            let next = later.find(|line| !line.trim().is_empty());
            if next.is_some_and(|next| indent_of(next) > suspect.column || !is_entry(next.trim())) {
                return None;
            }
            let end = line.start + without_comment(value).len();
            let mistake = self.proven(&[(end..end, closer.into())], problem, remedy)?;
            Some(YamlMistake {
                at: line.start,
                ..mistake
            })
        })
    }

    fn unindented_text(&self) -> Option<YamlMistake> {
        let line = self.document.line(self.at);
        let block = self.suspects().find(|own| own.form == ValueForm::Block)?;
        let last = self.suspects().next()?;
        let follows_block = last.form == ValueForm::Block || last.start == line.start;
        if !follows_block
            || block.start == line.start
            || is_entry(self.document.text[line].trim_start())
        {
            return None;
        }
        Some(YamlMistake {
            problem: "a line of text is indented less than its block",
            remedy: "Indent each line of the text at least as far as the first",
            at: self.at,
        })
    }

    fn misquoted(&self) -> Option<YamlMistake> {
        let statement = self.suspects().next()?;
        let line = self.document.line(self.at);
        if statement.start != line.start {
            return None;
        }
        // A key of several words is the start of a command, as in `- echo a: b: c`.
        let start = match &statement.key {
            Some(key) if !self.document.text[key.clone()].contains(' ') => key.end + 1,
            _ if statement.is_item => {
                line.end
                    - self.document.text[line.clone()]
                        .trim_start_matches([' ', '-'])
                        .len()
            }
            _ => return None,
        };
        let start = start + indent_of(&self.document.text[start..line.end]);
        let value = self.document.text[start..line.end].trim_end();
        if value.is_empty() || value.starts_with(['|', '>']) {
            return None;
        }
        let (problem, remedy) = quoting_advice(value);
        self.proven(&[(start..line.end, "text".into())], problem, remedy)
    }

    fn misaligned(&self) -> Option<YamlMistake> {
        const MOST_TRIED: usize = 8;
        let line = self.document.line(self.at);
        let text = &self.document.text[line.clone()];
        if !is_entry(text.trim_start()) {
            return None;
        }
        let mut columns = Vec::new();
        for earlier in self.outline.up_to(line.start.checked_sub(1)?).iter().rev() {
            for column in [earlier.column, earlier.indent] {
                if columns.len() < MOST_TRIED && !columns.contains(&column) {
                    columns.push(column);
                }
            }
        }
        let indentation = line.start..line.start + indent_of(text);
        columns.into_iter().find_map(|column| {
            self.proven(
                &[(indentation.clone(), " ".repeat(column))],
                "an entry is not in line with those before it",
                "Indent it exactly as far as the other entries of its list or mapping",
            )
        })
    }
}

/// What is wrong with a value that YAML does not read as one string, and the remedy.
fn quoting_advice(value: &str) -> (&'static str, &'static str) {
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
    if let Some(quote) = quote.filter(|quote| value.ends_with(*quote))
        && let Some(length) = closed_length(value)
    {
        // In `"$a" "$b"` the quotes are the shell's.
        let is_one_string = value[..length].contains(' ') || !value[length..].starts_with(' ');
        let inner_quote = "a quote inside a value ends it early";
        match quote {
            '"' if length == value.len() => {
                let problem = "a backslash in double quotes starts an escape";
                return (problem, "Write each backslash that is meant as text twice");
            }
            '"' if is_one_string => return (inner_quote, "Put a backslash before each inner `\"`"),
            _ if is_one_string => return (inner_quote, "Write each inner `'` twice"),
            _ => {}
        }
    }
    let problem = if value.starts_with(|c: char| "\"'[]{}&*!%@`,".contains(c)) {
        "a value starts with a character that has a meaning in YAML"
    } else {
        "a value that is not in quotes holds `: `"
    };
    if value.contains('\'') {
        (
            problem,
            "Put the whole value in single quotes, and write each `'` in it twice",
        )
    } else {
        (problem, "Put the whole value in single quotes")
    }
}

/// The offset of the colon in a line such as `hostname:web`.
fn glued_colon(line: &str) -> Option<usize> {
    let content = line.trim_start();
    let is_in_key = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let after_key = content.trim_start_matches(is_in_key);
    let value = after_key.strip_prefix(':')?;
    let is_glued = value.starts_with(|c: char| !c.is_whitespace()) && !value.starts_with("//");
    let has_key = content.starts_with(|c: char| c.is_ascii_alphabetic());
    (is_glued && has_key).then_some(line.len() - after_key.len())
}

/// The offset of the second quote, if the first of a template's `"${...}"` is at `opening`.
fn quote_after_interpolation(document: &Document, opening: usize) -> Option<usize> {
    if !document.text[opening..].starts_with('"') {
        return None;
    }
    let (own, first) = document.pieces_in(opening..opening + 1).next()?;
    if own.end != opening + 1 {
        return None;
    }
    // What stands between the quotes has passed through one step more than they have.
    let mut later = document.pieces_in(own.end..document.text.len());
    let (next, _) = later.find(|(_, piece)| piece.origin.steps().eq(first.origin.steps()))?;
    let is_quote = document.text[document.rest_of_line(next.start)].trim_end() == "\"";
    is_quote.then_some(next.start)
}

impl Node {
    /// The remedy, if a slip of YAML made a string of what was meant as a list or a mapping.
    pub fn remedy_for_string(&self) -> Option<&'static str> {
        let (document, range) = self.parsed_from()?;
        let text = self.text()?;
        if quote_after_interpolation(document, range.start).is_some() && is_entry(text.trim()) {
            return Some(STRAY_QUOTES);
        }
        glued_colon(&document.text[range]).map(|_| NO_SPACE_AFTER_COLON)
    }
}
