use crate::catalog::{KeyForm, KeyType, Kind};
use crate::check::{Diagnosis, RuleContext};
use crate::document::{Document, NodeType, has_hole};
use crate::finding::Severity;
use crate::payload::Layers;
use crate::payload::cloud_config::authorized_key_lists;
use crate::payload::keys::{self, KeyText};
use crate::value::{Material, Step, Text, Value};

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    match context.text().filter(|_| context.sink.kind == Kind::SshKey) {
        Some(text) if context.sink.user_prefix => metadata_lines(context, &context.document(text)),
        Some(text) => {
            whole_value(context, text).map(|diagnosis| diagnosis.caused_by(&context.value.origin)).into_iter().collect()
        }
        None => in_cloud_config(context),
    }
}

/// What a value that is no public key is, and the remedy.
fn describe(key: &KeyText) -> Option<(&'static str, &'static str)> {
    Some(match key {
        KeyText::OpenSsh { .. } | KeyText::Hidden => return None,
        KeyText::Private => ("a private key", "Supply the public key: the .pub file, or public_key_openssh"),
        KeyText::Path => ("a file's path, not the key in it", "Read it with trimspace(file(...))"),
        KeyText::Pem | KeyText::Der => {
            ("not in OpenSSH form", "Use public_key_openssh, or convert it with `ssh-keygen -i -m PKCS8`")
        }
        KeyText::Rfc4716 => ("not in OpenSSH form", "Convert it with `ssh-keygen -i`"),
        KeyText::Marked => ("preceded by a byte order mark (BOM)", "Save the file as UTF-8 without a BOM"),
        KeyText::Encoded => ("encoded as base64", "Supply the key's own text"),
        KeyText::Damaged => ("a damaged key", "Copy it again, whole and on one line"),
        KeyText::Unrecognised => ("not a public key", "Supply a line such as `ssh-ed25519 AAAA...`"),
    })
}

fn could_be_placeholder(key: &KeyText) -> bool {
    matches!(key, KeyText::Damaged | KeyText::Unrecognised)
}

fn whole_value(context: &RuleContext, text: &Text) -> Option<Diagnosis> {
    let (sink, document) = (context.sink, context.document(text));
    let is_encoded = || {
        Layers::peel(text, false)
            .text()
            .is_some_and(|inner| KeyText::read(&context.document(inner).text).blob().is_some())
    };
    let key = match KeyText::read(&document.text) {
        _ if document.text.trim().is_empty() => return None,
        KeyText::Hidden if is_encoded() => KeyText::Encoded,
        key => key,
    };
    let accepts = |form| sink.key_forms.contains(&form);
    match key {
        KeyText::OpenSsh { algorithm, rsa_bits, .. } => {
            return refused_by_platform(context, algorithm, rsa_bits.or_else(|| generated_bits(text)));
        }
        KeyText::Pem if accepts(KeyForm::Pem) => return None,
        KeyText::Rfc4716 if accepts(KeyForm::Rfc4716) => return None,
        KeyText::Der if accepts(KeyForm::Der) => return None,
        _ => {}
    }
    let (is, remedy) = describe(&key)?;
    let fact = format!("{} is {is}; {} needs an OpenSSH public key", context.name, sink.platform());
    Some(Diagnosis::new(fact, remedy).placeholder_if(could_be_placeholder(&key)))
}

fn generated_bits(text: &Text) -> Option<u64> {
    let holes = Value::from(text.clone()).holes();
    holes
        .iter()
        .find_map(|hole| if let Some(Material::PublicKey { rsa_bits }) = hole.material { rsa_bits } else { None })
}

fn refused_by_platform(context: &RuleContext, algorithm: &str, rsa_bits: Option<u64>) -> Option<Diagnosis> {
    let (sink, name, platform) = (context.sink, context.name, context.sink.platform());
    let (kind, shown) = match algorithm {
        "ssh-rsa" => (KeyType::Rsa, "an RSA"),
        "ssh-ed25519" => (KeyType::Ed25519, "an ED25519"),
        "ssh-dss" => (KeyType::Dsa, "a DSA"),
        _ if algorithm.starts_with("ecdsa-") => (KeyType::Ecdsa, "an ECDSA"),
        _ => return None,
    };
    let too_old =
        sink.ed25519_in.as_ref().zip(context.release).filter(|(range, release)| !range.contain(&release.version));
    Some(match (kind, rsa_bits, too_old) {
        _ if !sink.key_types.is_empty() && !sink.key_types.contains(&kind) => {
            let instead =
                if sink.key_types.contains(&KeyType::Ed25519) { "Use an ED25519 or RSA key" } else { "Use an RSA key" };
            Diagnosis::new(format!("{name} is {shown} key, which {platform} refuses"), instead)
        }
        (KeyType::Ed25519, _, Some((range, release))) => {
            let fact = format!("{name} is {shown} key, which provider {} refuses", release.shown);
            Diagnosis::new(fact, format!("Upgrade the provider to {}, or use an RSA key", range.0))
        }
        (KeyType::Rsa, Some(bits), _) if bits < sink.min_rsa_bits => Diagnosis::new(
            format!("{name} is an RSA key of {bits} bits; {platform} needs {} or more", sink.min_rsa_bits),
            "Make a longer key",
        ),
        _ => return None,
    })
}

fn metadata_lines(context: &RuleContext, document: &Document) -> Vec<Diagnosis> {
    let name = context.name;
    let whole = keys::split_user(&document.text).map_or(document.text.as_str(), |(_, key)| key);
    if let key @ (KeyText::Private | KeyText::Pem | KeyText::Rfc4716) = KeyText::read(whole) {
        let fault = describe(&key)
            .map(|(is, remedy)| Diagnosis::new(format!("{name} holds something that is {is}, so login fails"), remedy));
        return fault.into_iter().collect();
    }
    let diagnose = |(offset, line): (usize, &str)| {
        let key = KeyText::read(keys::split_user(line).map_or(line, |(_, key)| key));
        let diagnosis = match (keys::split_user(line), describe(&key)) {
            // A line may be only the rest of a comment, after a key that ends its own line.
            (None, Some(_)) if offset > 0 && key == KeyText::Unrecognised => return None,
            (_, Some((is, remedy))) => {
                Diagnosis::new(format!("{name} has a line whose key is {is}, so login fails"), remedy)
            }
            (None, None)
                if key.blob().is_some()
                    && !has_hole(
                        line.split("ssh-").next().unwrap_or_default().split("ecdsa-").next().unwrap_or_default(),
                    ) =>
            {
                let fact = format!("{name} has a key with no `user:` before it, which the guest agent skips");
                Diagnosis::new(fact, "Write USER:KEY on each line").at_most(Severity::Warning)
            }
            _ => return None,
        };
        Some(placed(diagnosis, &key, document, offset..offset + line.len()).at(None))
    };
    keys::user_key_lines(&document.text).into_iter().filter_map(diagnose).collect()
}

/// A placeholder among other text is still a placeholder.
fn placed(diagnosis: Diagnosis, key: &KeyText, document: &Document, range: std::ops::Range<usize>) -> Diagnosis {
    let last = document.piece_at(range.end.saturating_sub(2).max(range.start)).map(|piece| &piece.origin);
    let is_placeholder = could_be_placeholder(key) && last.is_some_and(|origin| origin.has(Step::Default));
    let insertion = document
        .insertions(range.end.saturating_sub(2).max(range.start))
        .into_iter()
        .find(|insertion| insertion.range.start >= range.start);
    let diagnosis = match (last, insertion) {
        (Some(origin), insertion) => {
            diagnosis.caused_by(origin).at(insertion.map(|insertion| insertion.span).or_else(|| document.span(range)))
        }
        (None, _) => diagnosis,
    };
    if is_placeholder { diagnosis.at_most(Severity::Notice) } else { diagnosis }
}

fn in_cloud_config(context: &RuleContext) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (_, config) in context.cloud_configs() {
        for node in authorized_key_lists(config).into_iter().flat_map(|list| list.items()) {
            let Some(text) = node.text().filter(|text| !text.trim().is_empty()) else { continue };
            let key = KeyText::read(text);
            // RancherOS and others take `github:name` here.
            let is_import = key == KeyText::Unrecognised && (text.contains(':') || node.ty == NodeType::Null);
            if let Some((is, remedy)) = describe(&key).filter(|_| !is_import) {
                let fact = format!("{} lists an authorized key that is {is}, so login fails", context.name);
                let Some((document, range)) =
                    node.parsed_from().or(node.content().map(|content| (content, 0..content.text.len())))
                else {
                    continue;
                };
                let diagnosis = placed(Diagnosis::new(fact, remedy), &key, document, range);
                // Documentation cuts keys short with dots.
                found.push(if text.trim_end().ends_with("...") {
                    diagnosis.at_most(Severity::Notice)
                } else {
                    diagnosis
                });
            }
        }
    }
    found
}
