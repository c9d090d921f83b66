//! Parses equal text once.
//!
//! The variants, instances and callers of one template give scripts that are the same, or that
//! differ in a few lines. So a script is parsed in sections, and both are remembered. Where it is cut
//! depends on its text alone, so what is remembered changes no result.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::paragraphs::paragraph_starts;
use super::parse::{SectionEnd, ShellParse, parse, parse_section};
use super::section::ShellSection;

const LARGEST_KEPT: usize = 64 << 10;
const KEPT_SCRIPTS: usize = 8;
/// Of text. The trees take some fifteen times as much.
const KEPT_SECTION_BYTES: usize = 512 << 10;
/// Below this, cutting a script costs more than it saves.
const SHORTEST_CUT: usize = 512;

/// As [`parse`].
pub(super) fn parse_or_recall(text: &str, written: &str) -> ShellParse {
    thread_local! {
        static LATEST: RefCell<VecDeque<(String, String, ShellParse)>> = RefCell::default();
    }
    if text.len() > LARGEST_KEPT {
        return parse(text, written);
    }
    LATEST.with_borrow_mut(|latest| {
        let same = latest
            .iter()
            .position(|(own, original, _)| own == text && original == written);
        let entry = match same.and_then(|index| latest.remove(index)) {
            Some(entry) => entry,
            None => (text.into(), written.into(), parse_anew(text, written)),
        };
        let parsed = entry.2.clone();
        latest.push_front(entry);
        latest.truncate(KEPT_SCRIPTS);
        parsed
    })
}

fn parse_anew(text: &str, written: &str) -> ShellParse {
    if text.len() >= SHORTEST_CUT
        && let Some(parsed) = parse_in_sections(text, written)
    {
        return parsed;
    }
    parse(text, written)
}

/// `None` if the script has an error, which only a parse of all of it can describe.
fn parse_in_sections(text: &str, written: &str) -> Option<ShellParse> {
    // Aliases are all that the parser carries from one statement to the next.
    if text.contains("expand_aliases") {
        return None;
    }
    let mut whole = ShellSection::default();
    let mut start = 0;
    let mut least_length = 0;
    for end in paragraph_starts(text) {
        if end - start < least_length {
            continue;
        }
        let own_written = written.get(start..end)?;
        let Some(section) = section_of(&text[start..end], own_written, SectionEnd::BeforeMore)
        else {
            // Doubling keeps the cost of wrong guesses in proportion to the script.
            least_length = 2 * (end - start);
            continue;
        };
        whole.append(&section, start);
        start = end;
        least_length = 0;
    }
    let last = section_of(
        &text[start..],
        written.get(start..)?,
        SectionEnd::WithScript,
    )?;
    whole.append(&last, start);
    Some(ShellParse {
        tree: whole.into_tree().into(),
        error: None,
    })
}

/// The sections that any thread has parsed lately.
#[derive(Default)]
struct KeptSections {
    by_hash: HashMap<u64, KeptSection>,
    bytes: usize,
}

struct KeptSection {
    source: (String, String, SectionEnd),
    section: Option<Arc<ShellSection>>,
}

fn kept_sections() -> MutexGuard<'static, KeptSections> {
    static KEPT: LazyLock<Mutex<KeptSections>> = LazyLock::new(Mutex::default);
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As [`parse_section`].
fn section_of(text: &str, written: &str, section_end: SectionEnd) -> Option<Arc<ShellSection>> {
    let source = (text, written, section_end);
    let hash = foldhash::fast::FixedState::default().hash_one(source);
    if let Some(kept) = kept_sections().by_hash.get(&hash)
        && (&*kept.source.0, &*kept.source.1, kept.source.2) == source
    {
        return kept.section.clone();
    }
    let section = parse_section(text, written, section_end).map(Arc::new);
    let entry = KeptSection {
        source: (text.into(), written.into(), section_end),
        section: section.clone(),
    };
    let mut kept = kept_sections();
    if kept.bytes > KEPT_SECTION_BYTES {
        *kept = KeptSections::default();
    }
    kept.bytes += text.len();
    kept.by_hash.insert(hash, entry);
    section
}

/// Panics unless the sections of a script give the tree that one parse of it gives.
#[cfg(any(fuzzing, test))]
pub fn assert_sections_agree(script: &str) {
    if super::parse::limit_reached(script).is_some() {
        return;
    }
    let text = super::parse::without_returns(script);
    let Some(joined) = parse_in_sections(&text, script) else {
        return;
    };
    let whole = parse(&text, script);
    // The parser may refuse sound statements for what it has looked ahead at.
    assert!(
        whole.error.is_some() || whole.tree == joined.tree,
        "{script}"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAGRAPHS: [&str; 12] = [
        "#!/bin/bash\nset -e\n",
        "f() {\n  echo \"$1\" | tee -a log # é\n}\n",
        "g() {\nf x\n\nf y\n}\n",
        "if [[ -z $a ]]; then\n\ng &\n\nfi\n",
        "cat <<END > /a\n\nb ${c:=d}\nEND\n",
        "cat <<'E ND'\nE\n\nb\nE ND\n",
        "echo 'a\n\nb'\n",
        "a=(1\n\nb)\n",
        "a &&\n\nb\n",
        "a \\\n",
        "# a comment\n",
        "exit 0\n",
    ];

    #[test]
    fn sections_give_the_tree_of_the_whole_script() {
        for first in PARAGRAPHS {
            for second in PARAGRAPHS {
                for third in PARAGRAPHS {
                    let script = [first, second, third].join("\n");
                    let joined = parse_in_sections(&script, &script).expect(&script);
                    assert!(joined.tree == parse(&script, &script).tree, "{script}");
                }
            }
        }
    }

    #[test]
    fn an_error_in_any_section_is_left_to_a_parse_of_the_whole() {
        for script in ["if a; then\n\nb\n", "a\n\nb )\n\nc\n", "a\n\nb \"\n"] {
            assert!(parse_in_sections(script, script).is_none(), "{script}");
        }
    }

    #[test]
    fn a_section_is_remembered_with_the_text_under_its_masks() {
        for word in ["one", "two"] {
            let written = format!("echo {word}\n\nb\n");
            let joined = parse_in_sections("echo ___\n\nb\n", &written).unwrap();
            assert_eq!(joined.tree.commands[0].words[1].text, word);
        }
    }
}
