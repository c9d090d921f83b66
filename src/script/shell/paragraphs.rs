//! Guesses where a script can be cut between two statements at its top level.
//!
//! The parser confirms each cut, so a wrong guess costs only time. A guess depends only on the lines
//! near it, so two scripts from one template are cut at the same lines.

use super::word::leading_name;

/// These go on with a statement that an earlier line began.
const CONTINUATIONS: [&str; 7] = ["then", "elif", "else", "fi", "do", "done", "esac"];

/// The offsets of the lines that follow an empty line, start in the first column, and are in no
/// here-document.
pub(super) fn paragraph_starts(script: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut open_delimiter = None;
    let mut follows_empty_line = false;
    let mut offset = 0;
    for line in script.split_inclusive('\n') {
        match open_delimiter {
            Some(delimiter) if line.trim_ascii() == delimiter => open_delimiter = None,
            Some(_) => {}
            None => {
                if follows_empty_line && starts_statement(line) {
                    starts.push(offset);
                }
                open_delimiter = delimiter_in(line);
            }
        }
        follows_empty_line = line.trim_ascii_start().is_empty();
        offset += line.len();
    }
    starts
}

fn starts_statement(line: &str) -> bool {
    let word = leading_name(line);
    line.starts_with('#') || !word.is_empty() && !CONTINUATIONS.contains(&word)
}

/// The word that ends a here-document which the line opens.
fn delimiter_in(line: &str) -> Option<&str> {
    let first = line.find('<')?;
    let (_, rest) = line[first..].split_once("<<")?;
    let word = leading_name(rest.trim_start_matches(['-', ' ', '"', '\'', '\\']));
    (!word.is_empty()).then_some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_cut_where_a_paragraph_starts_at_the_top_level() {
        for marked in [
            "a\nb\n\n|c\n \n|# d\n",
            "if a; then\n\n  b\n\nelse\n  c\n\nfi\n\n|d",
            "f() {\n  a\n\n}\n\n|f\n",
            "cat <<-'END'\n\na\n\tEND\n\n|b <<< c\n\n|d\n",
        ] {
            let mut script = marked.replace('|', "");
            for start in paragraph_starts(&script).into_iter().rev() {
                script.insert(start, '|');
            }
            assert_eq!(script, marked);
        }
    }
}
