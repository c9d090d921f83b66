//! Finds the `${...}` of a template that were meant for the shell, from what the template itself
//! shows. The template need not parse.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Set by the shell or by a login.
const SHELL_VARIABLES: [&str; 21] = [
    "BASHPID",
    "BASH_LINENO",
    "BASH_REMATCH",
    "BASH_SOURCE",
    "BASH_VERSION",
    "EUID",
    "FUNCNAME",
    "HOME",
    "IFS",
    "LINENO",
    "LOGNAME",
    "OLDPWD",
    "OPTARG",
    "OSTYPE",
    "PATH",
    "PIPESTATUS",
    "PWD",
    "RANDOM",
    "SECONDS",
    "SHELL",
    "TMPDIR",
];
/// Set by them too, but as likely the name of a template's variable where those are in capitals.
const AMBIGUOUS_VARIABLES: [&str; 3] = ["HOSTNAME", "UID", "USER"];
/// Set by reading `/etc/os-release`.
const RELEASE_VARIABLES: [&str; 5] = [
    "ID",
    "ID_LIKE",
    "UBUNTU_CODENAME",
    "VERSION_CODENAME",
    "VERSION_ID",
];
/// How far a closing brace or the start of a line is looked for.
const SEARCHED_BYTES: usize = 512;

/// A `${...}` that a shell could read.
pub struct Expansion<'t> {
    pub range: Range<usize>,
    /// Empty for `${@}` and the like.
    pub name: &'t str,
    pub name_start: usize,
    /// It has an operator that Terraform lacks, as `${name:-default}` does.
    pub is_shell_syntax: bool,
    /// It was written `\${`, which escapes nothing in a template.
    pub follows_backslash: bool,
}

/// A template's expansions, and what the text round them says about their names.
pub struct ShellEvidence<'t> {
    text: &'t str,
    /// In order of their starts.
    pub expansions: Vec<Expansion<'t>>,
    is_supplied: Box<dyn Fn(&str) -> bool + 't>,
    has_capital_variables: bool,
    reads_release: bool,
    /// Bound by a loop of the template.
    bound: HashSet<&'t str>,
    /// Where the script first sets each name.
    assigned: HashMap<&'t str, usize>,
    /// Set as in `NAME=${NAME}`, which hands a template's variable to the shell.
    handed_over: HashSet<&'t str>,
    /// Written `$NAME` or `$${NAME}` somewhere.
    read_by_shell: HashSet<&'t str>,
    with_shell_syntax: HashSet<&'t str>,
}

fn pattern(source: &str) -> Regex {
    let source = source.replace("NAME", "[A-Za-z_][A-Za-z0-9_]*");
    Regex::new(&source).expect("the pattern is valid")
}

static LOOP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[{\[~]\s*for\s+(NAME)(?:\s*,\s*(NAME))?\s+in\s"));
/// At the start of a command. `\n` is a line break in a quoted string.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?m)(?:^|\\n|[;&|(])[ \t]*(?:- ["']?)?(?:(?:then|do|while|IFS=\S*) +)*(?:"#,
        r"(?:(?:export|local|readonly|declare)(?: +-[a-zA-Z]+)* +)?(NAME)=",
        r"|for +(NAME) +in ",
        r"|read(?: +-[a-zA-Z]+)*((?: +NAME)+))",
    ))
});
static HANDOVER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(NAME)=\\?["']?\$\{(NAME)\}(?:[\s"';\\]|$)"#));
static SHELL_READ: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$(?:\$\{)?(NAME)"));
static YAML_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:- )?NAME: "));

impl<'t> ShellEvidence<'t> {
    /// `supplied` are the names of the template's variables, in order.
    pub fn gather(text: &'t str, supplied: &'t [impl AsRef<str>]) -> Self {
        let is_supplied = |name: &str| {
            let found = supplied.binary_search_by(|other| other.as_ref().cmp(name));
            found.is_ok()
        };
        let mut evidence = Self {
            text,
            expansions: expansions(text),
            is_supplied: Box::new(is_supplied),
            has_capital_variables: supplied.iter().any(|name| is_in_capitals(name.as_ref())),
            reads_release: text.contains("/etc/os-release"),
            bound: names(&LOOP, text).map(|(name, _)| name).collect(),
            assigned: HashMap::new(),
            handed_over: HashSet::new(),
            read_by_shell: names(&SHELL_READ, text).map(|(name, _)| name).collect(),
            with_shell_syntax: HashSet::new(),
        };
        for (name, end) in names(&ASSIGNMENT, text) {
            // `NAME=${NAME:-x}` says nothing of where the name comes from.
            let value = text[end..].trim_start_matches(['=', '"', '\'']);
            if value.strip_prefix("${").map(leading_word) != Some(name) {
                evidence.assigned.entry(name).or_insert(end);
            }
        }
        for handover in HANDOVER.captures_iter(text) {
            let (_, [target, source]) = handover.extract();
            if target == source {
                evidence.handed_over.insert(target);
            }
        }
        for expansion in &evidence.expansions {
            if expansion.is_shell_syntax {
                evidence.with_shell_syntax.insert(expansion.name);
            }
        }
        evidence
    }

    /// The expansion whose name starts at `offset`.
    pub fn named_at(&self, offset: usize) -> Option<&Expansion<'t>> {
        let found = self
            .expansions
            .binary_search_by_key(&offset, |expansion| expansion.name_start);
        Some(&self.expansions[found.ok()?])
    }

    /// The last expansion that starts at or before `offset`, if it reaches that far.
    pub fn around(&self, offset: usize) -> Option<&Expansion<'t>> {
        let started = self
            .expansions
            .partition_point(|expansion| expansion.range.start <= offset);
        let last = self.expansions[..started].last()?;
        last.range.contains(&offset).then_some(last)
    }

    /// Whether the template's call or one of its loops gives the name a value.
    pub fn is_template_variable(&self, name: &str) -> bool {
        (self.is_supplied)(name) || self.bound.contains(name)
    }

    /// Whether the script gives the name a value of its own.
    pub fn is_assigned(&self, name: &str) -> bool {
        self.assigned.contains_key(name)
    }

    pub fn is_for_shell(&self, expansion: &Expansion) -> bool {
        let name = expansion.name;
        let is_handed_over = self.handed_over.contains(name);
        if self.is_template_variable(name) {
            return expansion.is_shell_syntax && (is_handed_over || self.is_assigned(name));
        }
        if expansion.is_shell_syntax {
            return true;
        }
        if is_handed_over || self.is_value_of_yaml_key(expansion) {
            return false;
        }
        // A later `name=` in small letters may be a line of a settings file.
        let is_set_first = |first: &usize| *first < expansion.range.start || is_in_capitals(name);
        self.assigned.get(name).is_some_and(is_set_first)
            || self.read_by_shell.contains(name)
            || self.with_shell_syntax.contains(name)
            || SHELL_VARIABLES.contains(&name)
            || (AMBIGUOUS_VARIABLES.contains(&name) && !self.has_capital_variables)
            || (RELEASE_VARIABLES.contains(&name) && self.reads_release)
    }

    /// No shell reads `hostname: ${HOSTNAME}`.
    fn is_value_of_yaml_key(&self, expansion: &Expansion) -> bool {
        let end = expansion.range.start;
        let start = self
            .text
            .ceil_char_boundary(end.saturating_sub(SEARCHED_BYTES));
        let line = self.text[start..end].rsplit('\n').next();
        YAML_KEY.is_match(line.unwrap_or_default())
    }
}

/// Each word that a group of the pattern captures, with the offset of that group's end.
fn names<'t>(pattern: &'static Regex, text: &'t str) -> impl Iterator<Item = (&'t str, usize)> {
    pattern.captures_iter(text).flat_map(|captures| {
        let mut found = Vec::new();
        for group in captures.iter().skip(1).flatten() {
            let words = group.as_str().split_whitespace();
            found.extend(words.map(|word| (word, group.end())));
        }
        found
    })
}

fn is_in_capitals(name: &str) -> bool {
    !name.chars().any(char::is_lowercase)
}

fn leading_word(text: &str) -> &str {
    let end = text.find(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    &text[..end.unwrap_or(text.len())]
}

fn expansions(text: &str) -> Vec<Expansion<'_>> {
    let openings = text.match_indices("${").map(|(start, _)| start);
    openings
        .filter(|&start| !text[..start].ends_with('$'))
        .filter_map(|start| expansion_at(text, start))
        .collect()
}

fn expansion_at(text: &str, start: usize) -> Option<Expansion<'_>> {
    let inside_start = start + "${".len();
    let inside = up_to_closing_brace(&text[inside_start..])?;
    let unprefixed = inside.strip_prefix(['#', '!']).unwrap_or(inside);
    let name = leading_word(unprefixed);
    let operation = &unprefixed[name.len()..];
    let is_shell_syntax = inside.starts_with('#') || is_shell_operation(name, operation);
    // Terraform reads these as arithmetic, an index or a longer name.
    let is_shared_syntax = operation.is_empty() || operation.starts_with(['-', '+', '%', '/', '[']);
    if !is_shell_syntax && (name.is_empty() || !is_shared_syntax) {
        return None;
    }
    Some(Expansion {
        range: start..inside_start + inside.len() + "}".len(),
        name,
        name_start: inside_start + inside.len() - unprefixed.len(),
        is_shell_syntax,
        follows_backslash: text[..start].ends_with('\\'),
    })
}

/// `None` if the brace is not on the same line.
fn up_to_closing_brace(text: &str) -> Option<&str> {
    let mut depth = 0;
    for (offset, byte) in text.bytes().take(SEARCHED_BYTES).enumerate() {
        match byte {
            b'\n' => return None,
            b'{' => depth += 1,
            b'}' if depth == 0 => return Some(&text[..offset]),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Whether what follows a name is an operation of the shell that Terraform cannot parse.
fn is_shell_operation(name: &str, operation: &str) -> bool {
    let is_operand = |byte: &u8| byte.is_ascii_alphanumeric() || b"_ ()]".contains(byte);
    match operation.as_bytes() {
        [b'@' | b'*' | b'?', ..] if name.is_empty() => true,
        _ if name.is_empty() => false,
        // A provider's function, and a comparison.
        [b':', b':', b'a'..=b'z', ..] | [b'=', b'=', ..] => false,
        [b':' | b'#' | b'^' | b',' | b'@' | b'=', ..] | [b'[', b'@' | b'$', ..] => true,
        [b'%' | b'/' | b'-' | b'+', operand @ ..] => {
            !(operand.first().is_some_and(is_operand) && operand.last().is_some_and(is_operand))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::ShellEvidence;

    fn for_shell<'t>(text: &'t str, supplied: &'t [&str]) -> Vec<&'t str> {
        let evidence = ShellEvidence::gather(text, supplied);
        let all = evidence.expansions.iter();
        all.filter(|expansion| evidence.is_for_shell(expansion))
            .map(|expansion| &text[expansion.range.clone()])
            .collect()
    }

    #[test]
    fn operators_that_terraform_lacks_are_the_shells() {
        let forms = "${a:-x} ${1:?} ${#a} ${#a[@]} ${a[@]} ${a[$i]} ${a%.*} ${a##*/} ${a//x/y} \
                     ${a/x/} ${a^^} ${a,,} ${a:0:3} ${@} ${@:2} ${a-} ${env:TEMP} ${!a[@]}";
        for form in forms.split_whitespace() {
            assert_eq!(for_shell(form, &[]), [form]);
        }
        assert_eq!(for_shell("${a:-${b}}", &["b"]), ["${a:-${b}}"]);
    }

    #[test]
    fn a_plain_name_needs_evidence() {
        let with_evidence = [
            "X=1\necho ${X}",
            "f() { echo ${X}; }\n  export X=$(date)\r\n",
            "for X in a b; do echo ${X}; done",
            "ls | while IFS= read -r W X; do echo ${X}; done",
            "echo $X ${X}",
            "echo $${X} ${X}",
            "runcmd:\n  - X=1; echo ${X}",
        ];
        for text in with_evidence {
            assert_eq!(for_shell(text, &[]), ["${X}"], "{text}");
        }
        assert_eq!(for_shell("PATH=${PATH}:/opt", &[]), ["${PATH}"]);
        let without = [
            "echo ${X}",
            "export X=\"${X}\"\necho $X",
            "run --X=1 ${X}",
            "echo ${user}\ncat <<E\nuser=root\nE",
            "hostname: ${HOSTNAME}",
            "%{ for i in list }${i} ${i+1}%{ endfor } $i",
            "${provider::a::b()} ${a==b} ${ HOME } $${HOME} ${HOME",
        ];
        for text in without {
            assert_eq!(for_shell(text, &[]), [""; 0], "{text}");
        }
        assert_eq!(for_shell("useradd ${USER}", &["GROUP"]), [""; 0]);
    }

    #[test]
    fn a_supplied_name_is_the_shells_only_once_the_script_has_it() {
        assert_eq!(for_shell("port=${port:-80}", &["port"]), [""; 0]);
        assert_eq!(
            for_shell("port=${port}\necho ${port:-80}", &["port"]),
            ["${port:-80}"]
        );
    }
}
