//! Variable files that a pipeline decrypts or fills in before Terraform reads them.

use crate::source::{SourceFile, Sources};
use crate::syntax::Expr;

/// How Octopus Deploy, Azure Pipelines, Jinja, envsubst, sed scripts and people mark what is to be
/// replaced.
const TOKENS: [(&str, &str); 8] = [
    ("#{", "}"),
    ("#{", "}#"),
    ("$(", ")"),
    ("${", "}"),
    ("{{", "}}"),
    ("__", "__"),
    ("@", "@"),
    ("<", ">"),
];

/// By git-crypt, Ansible Vault or SOPS.
pub fn is_encrypted(file: &SourceFile) -> bool {
    let bytes = file.bytes();
    bytes.starts_with(b"\0GITCRYPT")
        || bytes.starts_with(b"$ANSIBLE_VAULT")
        || file.text().contains("\"ENC[AES256_GCM,")
}

/// Whether a file that does not parse has tokens outside its strings.
pub fn is_template(file: &SourceFile) -> bool {
    file.text().lines().any(|line| {
        let value = line.split_once('=').map_or("", |(_, value)| value.trim());
        line.starts_with("{%") || is_token(value)
    })
}

/// Whether a value is a string that holds one token and nothing else, or asks to be changed.
pub fn is_placeholder(value: &Expr, sources: &Sources) -> bool {
    const REQUESTS: [&str; 4] = ["changeme", "replaceme", "tbd", "todo"];
    const LONGEST: usize = 200;
    let written = sources.text(value.span);
    if written.len() > LONGEST {
        return false;
    }
    let text = written.trim_matches('"');
    let word = text.replace(['-', '_', ' '], "").to_lowercase();
    is_token(text) || REQUESTS.contains(&word.as_str())
}

fn is_token(text: &str) -> bool {
    let is_name = |name: &str| {
        let is_allowed = |c: char| c.is_alphanumeric() || " ._-:|[]".contains(c);
        !name.is_empty() && name.chars().all(is_allowed)
    };
    TOKENS.iter().any(|(opening, closing)| {
        let inside = text
            .strip_prefix(opening)
            .and_then(|rest| rest.strip_suffix(closing));
        inside.is_some_and(is_name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_one_name_between_marks() {
        for text in [
            "#{Ssh.Key}",
            "#{key}#",
            "$(key)",
            "${KEY}",
            "{{ key | trim }}",
            "__KEY__",
            "<your key>",
        ] {
            assert!(is_token(text), "{text}");
        }
        for text in [
            "",
            "@",
            "{{}}",
            "echo ${KEY}",
            "<powershell>dir</powershell>",
            "<<EOT",
        ] {
            assert!(!is_token(text), "{text}");
        }
    }
}
