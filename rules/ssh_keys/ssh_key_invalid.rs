//! A value is no OpenSSH public key, or is one that its platform refuses.

use std::ops::Range;

use crate::catalog::{KeyForm, KeySink, KeyType};
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Document, Node, NodeType, has_hole};
use crate::finding::Severity;
use crate::payload::cloud_config::authorized_key_lists;
use crate::payload::keys::{
    KeyText, keys_on_first_line, lines_as_list, split_user, user_key_lines,
};
use crate::payload::{BootPayload, Layers};
use crate::platforms::ObstacleKind;
use crate::value::{Material, Step, Text, Value};

pub const CHECKS: &[Check] = &[
    Check::Obstacles(ObstacleKind::KeyRefused),
    Check::SshKey(in_attribute),
    Check::Payload(in_cloud_config),
];

/// What a value that is no public key is, and the remedy.
fn describe(key: &KeyText) -> Option<(&'static str, &'static str)> {
    Some(match key {
        KeyText::OpenSsh { .. } | KeyText::Hidden => return None,
        KeyText::Private => (
            "a private key",
            "Supply the public key: the .pub file, or public_key_openssh",
        ),
        KeyText::Path => (
            "a file's path, not the key in it",
            "Read it with trimspace(file(...))",
        ),
        KeyText::Pem => (
            "not in OpenSSH form",
            "Use public_key_openssh, or convert it with `ssh-keygen -i -m PKCS8 -f FILE`",
        ),
        KeyText::Pkcs1 => (
            "not in OpenSSH form",
            "Convert it with `ssh-keygen -i -m PEM -f FILE`",
        ),
        KeyText::Der => (
            "not in OpenSSH form",
            "Supply the .pub file, or public_key_openssh",
        ),
        KeyText::Rfc4716 => (
            "not in OpenSSH form",
            "Convert it with `ssh-keygen -i -f FILE`",
        ),
        KeyText::Marked => (
            "preceded by a byte order mark (BOM)",
            "Save the file as UTF-8 without a BOM",
        ),
        KeyText::Encoded => (
            "encoded as base64",
            "Remove the encoding, or wrap it in base64decode(...)",
        ),
        KeyText::Damaged => ("a damaged key", "Copy it again, whole and on one line"),
        KeyText::Unrecognised => (
            "not a public key",
            "Supply a line such as `ssh-ed25519 AAAA...`",
        ),
    })
}

fn could_be_placeholder(key: &KeyText) -> bool {
    matches!(key, KeyText::Damaged | KeyText::Unrecognised)
}

fn in_attribute(context: &RuleContext, sink: &KeySink, text: &Text) -> Vec<Diagnosis> {
    if sink.user_prefix {
        return in_user_key_lines(context, &context.document(text));
    }
    match whole_value(context, sink, text) {
        Some(diagnosis) => vec![diagnosis.caused_by(&context.value.origin)],
        None => Vec::new(),
    }
}

fn whole_value(context: &RuleContext, sink: &KeySink, text: &Text) -> Option<Diagnosis> {
    let document = context.document(text);
    if document.text.trim().is_empty() {
        return None;
    }
    let accepts = |form| sink.key_forms.contains(&form);
    let key = match KeyText::read(&document.text) {
        KeyText::OpenSsh { blob, .. }
            if sink.refuses_options && is_after_other_words(blob, &document.text) =>
        {
            let fact = format!(
                "{} has a comment or options before the key, which the provider refuses",
                context.name
            );
            return Some(Diagnosis::new(fact, "Start the value with the key's type"));
        }
        KeyText::OpenSsh {
            algorithm,
            rsa_bits,
            ..
        } => {
            return refused_by_platform(
                context,
                sink,
                algorithm,
                rsa_bits.or_else(|| generated_bits(text)),
            );
        }
        KeyText::Pem | KeyText::Pkcs1 if accepts(KeyForm::Pem) => return None,
        KeyText::Rfc4716 if accepts(KeyForm::Rfc4716) => return None,
        KeyText::Der if accepts(KeyForm::Der) => return None,
        KeyText::Hidden if is_encoded_key(context, text) => KeyText::Encoded,
        key => key,
    };
    let (is, remedy) = describe(&key)?;
    let fact = format!(
        "{} is {is}; {} needs an OpenSSH public key",
        context.name,
        context.sink.platform()
    );
    Some(Diagnosis::new(fact, remedy).placeholder_if(could_be_placeholder(&key)))
}

/// Whether a key's base64 is certainly not the second word of the text.
fn is_after_other_words(blob: &str, text: &str) -> bool {
    let before = text.split_whitespace().take_while(|word| *word != blob);
    before.filter(|word| !has_hole(word)).count() > 1
}

fn is_encoded_key(context: &RuleContext, text: &Text) -> bool {
    let peeled = Layers::peel(text, false);
    peeled.text().is_some_and(|inner| {
        KeyText::read(&context.document(inner).text)
            .blob()
            .is_some()
    })
}

/// The length of an RSA key that a provider makes during apply.
fn generated_bits(text: &Text) -> Option<u64> {
    Value::from(text.clone())
        .holes()
        .iter()
        .find_map(|hole| match hole.material {
            Some(Material::PublicKey { rsa_bits }) => rsa_bits,
            _ => None,
        })
}

fn refused_by_platform(
    context: &RuleContext,
    sink: &KeySink,
    algorithm: &str,
    rsa_bits: Option<u64>,
) -> Option<Diagnosis> {
    let name = context.name;
    let platform = context.sink.platform();
    let (key_type, shown) = match algorithm {
        "ssh-rsa" => (KeyType::Rsa, "an RSA"),
        "ssh-ed25519" => (KeyType::Ed25519, "an ED25519"),
        "ssh-dss" => (KeyType::Dsa, "a DSA"),
        ecdsa if ecdsa.starts_with("ecdsa-") => (KeyType::Ecdsa, "an ECDSA"),
        _ => return None,
    };
    if !sink.key_types.is_empty() && !sink.key_types.contains(&key_type) {
        let takes_ed25519 = sink.key_types.contains(&KeyType::Ed25519);
        let remedy = if takes_ed25519 {
            "Use an ED25519 or RSA key"
        } else {
            "Use an RSA key"
        };
        return Some(Diagnosis::new(
            format!("{name} is {shown} key, which {platform} refuses"),
            remedy,
        ));
    }
    if key_type == KeyType::Ed25519
        && let (Some(accepting), Some(release)) = (&sink.ed25519_in, context.release)
        && !accepting.contain(&release.version)
    {
        let fact = format!(
            "{name} is {shown} key, which the {} provider {} refuses",
            context.provider, release.shown
        );
        return Some(Diagnosis::new(
            fact,
            format!("Upgrade the provider to {}, or use an RSA key", accepting.0),
        ));
    }
    if key_type == KeyType::Rsa
        && let Some(bits) = rsa_bits
        && bits < sink.min_rsa_bits
    {
        let fact = format!(
            "{name} is an RSA key of {bits} bits; {platform} needs {} or more",
            sink.min_rsa_bits
        );
        return Some(Diagnosis::new(
            fact,
            format!("Make a key of {} bits or more", sink.min_rsa_bits),
        ));
    }
    None
}

fn in_user_key_lines(context: &RuleContext, document: &Document) -> Vec<Diagnosis> {
    // These forms have several lines, and are one fault.
    let whole = KeyText::read(without_user(&document.text));
    if matches!(
        whole,
        KeyText::Private | KeyText::Pem | KeyText::Pkcs1 | KeyText::Rfc4716
    ) && let Some((is, remedy)) = describe(&whole)
    {
        return vec![Diagnosis::new(
            format!(
                "{} holds something that is {is}, so login fails",
                context.name
            ),
            remedy,
        )];
    }
    let mut found = Vec::new();
    for (offset, line) in user_key_lines(&document.text) {
        let key = KeyText::read(without_user(line));
        if let Some(diagnosis) = wrong_line(context, line, &key, offset == 0) {
            found.push(attributed(diagnosis, &key, document, offset..offset + line.len()).at(None));
        }
    }
    found
}

fn without_user(line: &str) -> &str {
    split_user(line).map_or(line, |(_, key)| key)
}

fn wrong_line(
    context: &RuleContext,
    line: &str,
    key: &KeyText,
    is_first: bool,
) -> Option<Diagnosis> {
    let name = context.name;
    let has_user = split_user(line).is_some();
    // A line may be only the rest of a comment, after a key that ends its own line.
    if !has_user && !is_first && *key == KeyText::Unrecognised {
        return None;
    }
    if let Some((is, remedy)) = describe(key) {
        return Some(Diagnosis::new(
            format!("{name} has a line whose key is {is}, so login fails"),
            remedy,
        ));
    }
    let KeyText::OpenSsh { algorithm, .. } = key else {
        return None;
    };
    let (before_key, _) = line.split_once(algorithm)?;
    if has_user || has_hole(before_key) {
        return None;
    }
    let fact = format!("{name} has a key with no `user:` before it, which the guest agent skips");
    Some(Diagnosis::new(fact, "Write USER:KEY on each line").at_most(Severity::Warning))
}

/// Places a diagnosis at whatever supplies the end of the key at `range`: the start may be a user's
/// name or a quote.
fn attributed(
    diagnosis: Diagnosis,
    key: &KeyText,
    document: &Document,
    range: Range<usize>,
) -> Diagnosis {
    let near_end = range.end.saturating_sub(2).max(range.start);
    let Some(piece) = document.piece_at(near_end) else {
        return diagnosis;
    };
    let insertion = document
        .insertions(near_end)
        .into_iter()
        .find(|insertion| insertion.range.start >= range.start);
    let place = match insertion {
        Some(insertion) => Some(insertion.span),
        None => document.span(range),
    };
    let diagnosis = diagnosis.caused_by(&piece.origin).at(place);
    // A placeholder among other text is still a placeholder.
    let is_placeholder = could_be_placeholder(key) && piece.origin.has(Step::Default);
    if is_placeholder {
        diagnosis.at_most(Severity::Notice)
    } else {
        diagnosis
    }
}

fn in_cloud_config(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let lists = payload
        .cloud_configs()
        .flat_map(|(_, config)| authorized_key_lists(config));
    lists
        .flat_map(Node::items)
        .filter_map(|item| wrong_item(context, item))
        .collect()
}

fn wrong_item(context: &RuleContext, item: &Node) -> Option<Diagnosis> {
    let text = item.text()?.trim();
    if text.is_empty() || item.ty == NodeType::Null {
        return None;
    }
    let key = KeyText::read(text);
    if keys_on_first_line(text) > 1 {
        return Some(several_keys(context, item));
    }
    // RancherOS and others take `github:name` here.
    if key == KeyText::Unrecognised && text.contains(':') {
        return None;
    }
    let (is, remedy) = describe(&key)?;
    let fact = format!(
        "{} lists an authorized key that is {is}, so login fails",
        context.name
    );
    let diagnosis = Diagnosis::new(fact, remedy);
    let diagnosis = match item.parsed_from() {
        Some((document, range)) => attributed(diagnosis, &key, document, range),
        None => {
            let content = item.content()?;
            attributed(diagnosis, &key, content, 0..content.text.len()).at(item.span())
        }
    };
    // Documentation cuts keys short with dots.
    Some(if text.ends_with("...") {
        diagnosis.at_most(Severity::Notice)
    } else {
        diagnosis
    })
}

/// YAML joins the lines of a plain or quoted item, which makes later keys a comment of the first.
fn several_keys(context: &RuleContext, item: &Node) -> Diagnosis {
    let fact = format!(
        "{} lists several authorized keys as one line, so only the first can log in",
        context.name
    );
    let insertion = item.parsed_from().and_then(|(document, range)| {
        let mut insertions = document.insertions(range.start + 1).into_iter();
        let own = insertions.rfind(|insertion| insertion.range.start >= range.start)?;
        let value = &document.text[own.range];
        value
            .trim()
            .contains('\n')
            .then(|| (own.span, lines_as_list(value)))
    });
    let diagnosis = match insertion {
        Some((span, list)) => {
            let remedy =
                format!("Write the whole list as ${{jsonencode({list})}}, with no indent()");
            Diagnosis::new(fact, remedy).at(span)
        }
        None => Diagnosis::new(fact, "Make each key an item of its own").at(item.first_line_span()),
    };
    diagnosis.at_most(Severity::Warning)
}
