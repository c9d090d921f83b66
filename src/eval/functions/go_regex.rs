//! Compiles a regular expression in Go's syntax, by rewriting it for the `regex` crate.

use std::cell::RefCell;
use std::collections::HashMap;

use regex::{Regex, RegexBuilder};

use super::{Args, Outcome, Stop};
use crate::limits::Limit;

thread_local! {
    static COMPILED: RefCell<HashMap<String, Result<Regex, regex::Error>>> = RefCell::default();
}

/// Compiles a pattern, and charges for one search of `text_length` bytes with it.
/// The charge does not depend on the cache, so results do not depend on which thread ran what.
pub fn compile(args: &Args, pattern: &str, text_length: usize) -> Outcome<Regex> {
    const MOST_CACHED: usize = 256;
    const MOST_COMPILED_BYTES: usize = 2 << 20;
    args.charge(search_cost(pattern, text_length))?;
    let translated = translate(pattern).ok_or_else(|| args.error("the pattern is not valid"))?;
    let compiled = COMPILED.with_borrow_mut(|cache| {
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        let build = |pattern: &String| {
            RegexBuilder::new(pattern)
                .octal(true)
                .size_limit(MOST_COMPILED_BYTES)
                .build()
        };
        cache.entry(translated).or_insert_with_key(build).clone()
    });
    compiled.map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => Stop::Limit(Limit::ValueSize),
        _ => args.error("the pattern is not valid"),
    })
}

/// In the worst case, a search takes time in proportion to the compiled pattern times the text.
fn search_cost(pattern: &str, text_length: usize) -> u64 {
    const STEPS_PER_PATTERN: usize = 20;
    // `x{n}` compiles to `n` copies of `x`.
    const STEPS_PER_COUNTED_REPETITION: usize = 100;
    let repetitions = pattern.matches('{').count();
    let steps_per_kilobyte =
        STEPS_PER_PATTERN + STEPS_PER_COUNTED_REPETITION * repetitions + pattern.len();
    let kilobytes = 1 + text_length as u64 / 1024;
    steps_per_kilobyte as u64 * kilobytes
}

/// Rewrites a Go pattern for the `regex` crate, or refuses one that only the crate would accept.
fn translate(pattern: &str) -> Option<String> {
    let mut out = String::new();
    let mut rest = pattern;
    let mut in_class = false;
    let mut follows_repetition = false;
    while let Some(next) = rest.chars().next() {
        if !in_class && let Some(length) = repetition_length(rest) {
            let (repetition, after) = rest.split_at(length);
            if follows_repetition || has_excessive_count(repetition) {
                return None;
            }
            out.push_str(repetition);
            follows_repetition = true;
            rest = after;
            continue;
        }
        let length = match next {
            '\\' => translate_escape(rest, in_class, &mut out)?,
            '[' if !in_class => {
                in_class = true;
                let opening = if rest.starts_with("[^") { 2 } else { 1 };
                let has_bracket = rest[opening..].starts_with(']');
                out.push_str(&rest[..opening]);
                if has_bracket {
                    out.push_str("\\]");
                }
                opening + usize::from(has_bracket)
            }
            '[' if rest.starts_with("[:")
                && let Some(end) = rest.find(":]") =>
            {
                out.push_str(&rest[..end + 2]);
                end + 2
            }
            '(' if !in_class && sets_flag_that_go_lacks(rest) => return None,
            _ => {
                // Go has no operators inside a class, and takes a stray brace literally.
                let needs_escape = if in_class {
                    "[&~".contains(next) || (next == '-' && out.ends_with('-'))
                } else {
                    "{}".contains(next)
                };
                if needs_escape {
                    out.push('\\');
                }
                out.push(next);
                if next == ']' {
                    in_class = false;
                }
                next.len_utf8()
            }
        };
        follows_repetition = false;
        rest = &rest[length..];
    }
    Some(out)
}

/// Go refuses a count above 1,000 in `{n,m}`.
fn has_excessive_count(repetition: &str) -> bool {
    let mut counts = repetition
        .split(|c: char| !c.is_ascii_digit())
        .filter(|count| !count.is_empty());
    counts.any(|count| !matches!(count.parse::<u32>(), Ok(..=1000)))
}

/// Whether `group` starts with flags, as `(?x)` does, of which one belongs to the `regex` crate
/// alone.
fn sets_flag_that_go_lacks(group: &str) -> bool {
    let Some(rest) = group.strip_prefix("(?") else {
        return false;
    };
    let mut flags = rest.chars().take_while(|c| c.is_alphabetic() || *c == '-');
    flags.any(|flag| "xuR".contains(flag))
}

/// The length of the `*`, `+`, `?` or `{n,m}` at the start of `text`, with the `?` that makes it
/// lazy.
fn repetition_length(text: &str) -> Option<usize> {
    // Bounds the search for `}`, so that a pattern of many `{` takes linear time.
    const LONGEST_REPETITION: usize = 24;
    let is_count =
        |count: &str| !count.is_empty() && count.bytes().all(|byte| byte.is_ascii_digit());
    let length = match text.as_bytes().first()? {
        b'*' | b'+' | b'?' => 1,
        b'{' => {
            let closing = text
                .bytes()
                .take(LONGEST_REPETITION)
                .position(|byte| byte == b'}')?;
            let inside = &text[1..closing];
            let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
            if !is_count(least) || !(most.is_empty() || is_count(most)) {
                return None;
            }
            closing + 1
        }
        _ => return None,
    };
    Some(length + usize::from(text[length..].starts_with('?')))
}

/// Writes the escape at the start of `text`, and gives its length. Go's classes and word boundaries
/// are ASCII.
fn translate_escape(text: &str, in_class: bool, out: &mut String) -> Option<usize> {
    let letter = text[1..].chars().next()?;
    let negation = if letter.is_uppercase() { "^" } else { "" };
    match letter {
        'd' | 'D' => out.extend(["[", negation, "0-9]"]),
        'w' | 'W' => out.extend(["[", negation, "0-9A-Za-z_]"]),
        's' | 'S' => out.extend(["[", negation, "\\t\\n\\f\\r ]"]),
        'b' | 'B' if !in_class => out.extend(["(?-u:", &text[..2], ")"]),
        '<' | '>' => out.push(letter),
        'Q' if !in_class => {
            let literal = text[2..].split("\\E").next().unwrap_or_default();
            out.push_str(&regex::escape(literal));
            return Some((literal.len() + 4).min(text.len()));
        }
        'p' | 'P' | 'x' if text[2..].starts_with('{') => {
            let length = text.find('}')? + 1;
            out.push_str(&text[..length]);
            return Some(length);
        }
        'u' | 'U' => return None,
        // A single digit would be a backreference.
        '1'..='9' if !text[2..].starts_with(|c: char| c.is_digit(8)) => return None,
        _ => out.extend(['\\', letter]),
    }
    Some(1 + letter.len_utf8())
}

#[cfg(test)]
mod tests {
    use super::translate;

    #[test]
    fn translations() {
        for (go, expected) in [
            (r"\d+?", Some("[0-9]+?")),
            ("[]a]", Some(r"[\]a]")),
            ("[a&&b]", Some(r"[a\&\&b]")),
            ("[[:alpha:]*]", Some("[[:alpha:]*]")),
            ("a{,2}", Some(r"a\{,2\}")),
            ("a{1000}", Some("a{1000}")),
            ("a{1001}", None),
            ("a**", None),
            ("(?i)a", Some("(?i)a")),
            ("(?x)a", None),
            (r"(a)\1", None),
        ] {
            assert_eq!(translate(go).as_deref(), expected, "{go}");
        }
    }
}
