//! What the analyses need of a parsed script, in flat lists. Every range is in the script's text.

use std::ops::Range;

use foldhash::HashMap;

use super::ShellWord;

#[derive(Default, PartialEq)]
pub struct ShellTree {
    /// The simple commands at every depth, in order of their starts.
    pub commands: Vec<ShellCommand>,
    pub blocks: Vec<ShellBlock>,
    pub functions: Vec<ShellFunction>,
    pub(super) function_indexes: HashMap<String, usize>,
    pub reads: Vec<VariableRead>,
    /// The names that loops, arithmetic and `${name:=...}` set.
    pub bound_names: Vec<String>,
    /// Syntax that only bash has, each with what a message calls it.
    pub bash_syntax: Vec<(Range<usize>, &'static str)>,
    /// Where each stretch of text starts, and the innermost region that it is in.
    pub(super) stretches: Vec<(usize, Region)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    Code,
    Comment,
    SingleQuoted,
    DoubleQuoted,
    /// The body of a here-document. The shell expands it unless its delimiter was quoted.
    Heredoc {
        is_quoted: bool,
    },
}

#[derive(Clone, PartialEq)]
pub struct ShellCommand {
    pub range: Range<usize>,
    /// Those before the first word, and those that `export` and its like make.
    pub assignments: Vec<ShellAssignment>,
    pub words: Vec<ShellWord>,
    pub redirections: Vec<Redirection>,
    pub flow: ControlFlow,
}

/// What the constructs round a command do to it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ControlFlow {
    /// The index of the innermost function that holds it.
    pub function: Option<usize>,
    /// It is in a branch, in a loop's body, or after `&&` or `||`.
    pub is_conditional: bool,
    /// It is the condition of an `if` or a loop, or stands before `||`.
    pub is_tested: bool,
    /// It is in a branch, or after `||`, so that it may be one of several ways to do a thing.
    pub is_alternative: bool,
    pub is_in_loop: bool,
    pub is_in_background: bool,
    pub is_substituted: bool,
    /// A pipe or a redirection gives it input.
    pub has_input: bool,
    /// A block round it sends its output to a file or a pipe.
    pub is_in_redirected_block: bool,
    /// Where the command that its output is piped to starts.
    pub piped_to: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub struct ShellAssignment {
    pub name: String,
    pub range: Range<usize>,
    /// `None` for an array.
    pub value: Option<ShellWord>,
}

#[derive(Clone, PartialEq)]
pub enum Redirection {
    Input,
    /// Of standard output, or of both streams.
    Output {
        target: ShellWord,
        appends: bool,
    },
    HereDocument(HereDocument),
}

#[derive(Clone, PartialEq)]
pub struct HereDocument {
    /// From `<<` to the end of the delimiter.
    pub opening: Range<usize>,
    pub delimiter: String,
    pub body: ShellWord,
}

#[derive(Clone, PartialEq)]
pub struct ShellBlock {
    pub kind: BlockKind,
    pub start: usize,
    /// Where the word that closes it starts.
    pub closer: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockKind {
    If,
    Loop,
    Case,
    Braces,
    Parentheses,
}

#[derive(Clone, Default, PartialEq)]
pub struct ShellFunction {
    pub name: String,
    pub range: Range<usize>,
    /// The script may call it in the foreground.
    pub is_awaited: bool,
    pub is_always_called: bool,
    /// It runs a command that it is given, as a function that retries does.
    pub runs_arguments: bool,
    /// It sets a variable whose name it is given.
    pub sets_by_name: bool,
}

#[derive(Clone, PartialEq)]
pub struct VariableRead {
    pub name: String,
    pub range: Range<usize>,
    /// It says what to do without a value, as `${name:-default}` does.
    pub has_default: bool,
    pub flow: ControlFlow,
}

impl ShellTree {
    pub fn region_at(&self, offset: usize) -> Region {
        let started = self
            .stretches
            .partition_point(|(start, _)| *start <= offset);
        match self.stretches[..started].last() {
            Some((_, region)) => *region,
            None => Region::Code,
        }
    }

    /// Whether the shell reads a `$` at this place.
    pub fn expands(&self, offset: usize) -> bool {
        matches!(
            self.region_at(offset),
            Region::Code | Region::DoubleQuoted | Region::Heredoc { is_quoted: false }
        )
    }

    /// The innermost command whose words or here-documents hold this place.
    pub fn command_at(&self, offset: usize) -> Option<&ShellCommand> {
        /// Commands in substitutions and pipes stand between a command's start and its end.
        const SEARCHED: usize = 64;
        let started = self
            .commands
            .partition_point(|command| command.range.start <= offset);
        let mut earlier = self.commands[..started].iter().rev().take(SEARCHED);
        earlier.find(|command| {
            let mut bodies = command.here_documents().map(|document| &document.body);
            command.range.contains(&offset) || bodies.any(|body| body.range.contains(&offset))
        })
    }

    /// The command that reads this one's output through a pipe.
    pub fn reader_of(&self, command: &ShellCommand) -> Option<&ShellCommand> {
        let start = command.flow.piped_to?;
        let index = self
            .commands
            .partition_point(|other| other.range.start < start);
        self.commands.get(index)
    }
}

impl ShellCommand {
    /// The first word, without its quotes.
    pub fn name(&self) -> &str {
        self.words.first().map_or("", |word| &word.text)
    }

    pub fn here_documents(&self) -> impl Iterator<Item = &HereDocument> {
        self.redirections
            .iter()
            .filter_map(|redirection| match redirection {
                Redirection::HereDocument(document) => Some(document),
                _ => None,
            })
    }

    /// Where its standard output goes, and whether it is appended there.
    pub fn output(&self) -> Option<(&ShellWord, bool)> {
        self.redirections
            .iter()
            .find_map(|redirection| match redirection {
                Redirection::Output { target, appends } => Some((target, *appends)),
                _ => None,
            })
    }
}

/// Turns regions that may nest into stretches that follow each other.
pub(super) fn flatten(mut regions: Vec<(Range<usize>, Region)>) -> Vec<(usize, Region)> {
    regions.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    regions.push((usize::MAX..usize::MAX, Region::Code));
    let mut stretches = Vec::new();
    let mut open: Vec<(usize, Region)> = Vec::new();
    for (range, region) in regions {
        while let Some((end, _)) = open.pop_if(|(end, _)| *end <= range.start) {
            stretches.push((end, open.last().map_or(Region::Code, |(_, outer)| *outer)));
        }
        let outer_end = open.last().map_or(usize::MAX, |(end, _)| *end);
        stretches.push((range.start, region));
        open.push((range.end.min(outer_end), region));
    }
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_region_of_the_mark_is_found() {
        let cases = [
            ("echo X", Region::Code),
            ("echo 'X'", Region::SingleQuoted),
            ("echo \"it's X\"", Region::DoubleQuoted),
            ("echo \"$(echo 'X')\"", Region::SingleQuoted),
            ("echo \"$(echo 'a' X)\"", Region::Code),
            ("echo \"$(echo 'a') X\"", Region::DoubleQuoted),
            ("echo \\'X", Region::Code),
            ("a # it's X", Region::Comment),
            ("if a; then\n  b\n  # X\nfi", Region::Comment),
            ("case a in\n  # X\n  b) c ;;\nesac", Region::Comment),
            ("echo $#X", Region::Code),
            (
                "cat <<A <<'B'\n1\nA\nX\nB\n",
                Region::Heredoc { is_quoted: true },
            ),
            ("cat <<-A\n\tX\n\tA", Region::Heredoc { is_quoted: false }),
            ("cat <<A\n'\nA\nX", Region::Code),
            ("cat <<<A\nX", Region::Code),
            ("echo $((1 << 2))\nX", Region::Code),
        ];
        for (script, region) in cases {
            let found = ShellTree::of(script).region_at(script.find('X').unwrap());
            assert_eq!(found, region, "{script}");
        }
    }
}
