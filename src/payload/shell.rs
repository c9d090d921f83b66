//! Just enough of the shell's grammar to tell which text it expands.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    Comment,
    SingleQuoted,
    /// The body of a here-document. The shell expands it unless its delimiter was quoted.
    Heredoc {
        is_quoted: bool,
    },
}

/// The stretches of a script that are not ordinary commands, in order.
pub struct Regions(Vec<(Range<usize>, Region)>);

/// Whether a script is for a POSIX shell: it names one, or names no interpreter.
pub fn is_shell(script: &str) -> bool {
    let Some(line) = script.trim_start().lines().next().and_then(|line| line.strip_prefix("#!")) else { return true };
    line.split(['/', ' ', '\t']).any(|word| matches!(word, "sh" | "bash" | "dash" | "ash" | "ksh" | "zsh"))
}

impl Regions {
    pub fn of(script: &str) -> Self {
        let bytes = script.as_bytes();
        let (mut found, mut heredocs) = (Vec::new(), Vec::new());
        // Whether each enclosing `$(` stands in double quotes.
        let (mut in_quotes, mut outer, mut at) = (false, Vec::new(), 0);
        while let Some(&byte) = bytes.get(at) {
            let until = |end: u8| memchr::memchr(end, &bytes[at + 1..]).map_or(bytes.len(), |length| at + 1 + length);
            let mut next = at + 1;
            match byte {
                b'\\' => next += 1,
                b'"' => in_quotes = !in_quotes,
                b'(' if !in_quotes || bytes[..at].ends_with(b"$") => outer.push(std::mem::take(&mut in_quotes)),
                _ if in_quotes => {}
                b')' => in_quotes = outer.pop().unwrap_or(false),
                b'\'' => {
                    next = until(b'\'') + 1;
                    found.push((at..next, Region::SingleQuoted));
                }
                b'#' if at == 0 || b" \t\n;".contains(&bytes[at - 1]) => {
                    next = until(b'\n');
                    found.push((at..next, Region::Comment));
                }
                b'<' if bytes[at..].starts_with(b"<<<") => next += 2,
                b'<' if bytes[at..].starts_with(b"<<") => {
                    let rest = script[at + 2..].trim_start_matches(['-', ' ', '\t']);
                    let word =
                        rest.split(|c: char| c.is_whitespace() || ";|&<>()".contains(c)).next().unwrap_or_default();
                    let delimiter = word.replace(['\'', '"', '\\'], "");
                    // A number follows `<<` in arithmetic.
                    if !delimiter.is_empty() && !delimiter.starts_with(|c: char| c.is_ascii_digit()) {
                        heredocs.push((delimiter.len() < word.len(), delimiter));
                    }
                    next = script.len() - rest.len() + word.len();
                }
                b'\n' => {
                    for (is_quoted, delimiter) in heredocs.drain(..) {
                        let body: usize = script[next..]
                            .split_inclusive('\n')
                            .take_while(|line| line.trim() != delimiter)
                            .map(str::len)
                            .sum();
                        found.push((next..next + body, Region::Heredoc { is_quoted }));
                        next += body + script[next + body..].split_inclusive('\n').next().map_or(0, str::len);
                    }
                }
                _ => {}
            }
            at = next;
        }
        Self(found)
    }

    pub fn at(&self, offset: usize) -> Option<Region> {
        let (range, stretch) = self.0.get(self.0.partition_point(|(range, _)| range.end <= offset))?;
        range.contains(&offset).then_some(*stretch)
    }

    pub fn expands(&self, offset: usize) -> bool {
        matches!(self.at(offset), None | Some(Region::Heredoc { is_quoted: false }))
    }
}
