//! The tables of sinks and consumers.

use super::{assert_is_current, section};
use crate::catalog::{
    Catalog, CertificateForm, DocumentSyntax, Encoding, Sink, SinkKind, SizeLimit, SizeUnit,
};
use crate::wording::grouped;

fn limit(limit: Option<SizeLimit>) -> String {
    let Some(SizeLimit {
        max,
        warn_above,
        unit,
    }) = limit
    else {
        return "none".to_owned();
    };
    let unit = match unit {
        SizeUnit::Written => "bytes as written",
        SizeUnit::Decoded => "bytes decoded",
        SizeUnit::Base64 => "base64 characters",
        SizeUnit::Characters => "characters",
        SizeUnit::NonBlank => "characters without whitespace",
        SizeUnit::Compact => "characters of compact JSON",
        SizeUnit::CompactBytes => "bytes of compact JSON",
        SizeUnit::TxtString => "characters in each string",
    };
    match warn_above {
        Some(lower) => format!("{} or {} {unit}", grouped(lower), grouped(max)),
        None => format!("{} {unit}", grouped(max)),
    }
}

fn takes(sink: &Sink) -> String {
    let takes = match &sink.kind {
        SinkKind::SshKey(key) if key.key_types.is_empty() => "public key",
        SinkKind::SshKey(key) => {
            let types: Vec<String> = key
                .key_types
                .iter()
                .map(|kind| format!("{kind:?}").to_uppercase())
                .collect();
            return format!("public key: {}", types.join(", "));
        }
        SinkKind::Document(document) => match (document.policy, document.syntax) {
            (Some(usage), _) => return format!("{usage:?} policy").to_lowercase(),
            (None, DocumentSyntax::Json) => "JSON",
            (None, DocumentSyntax::Yaml) => "YAML",
            (None, DocumentSyntax::JsonOrYaml) => "JSON or YAML",
            (None, DocumentSyntax::Map) => "map of strings",
            (None, DocumentSyntax::Text) => "text",
        },
        SinkKind::Total { .. } => "all entries together",
        SinkKind::Setting(_) => "a setting",
        SinkKind::KeyPairNames => "names of key pairs",
        SinkKind::Certificate(certificate) => match certificate.form {
            CertificateForm::Pem => "certificate in PEM",
            CertificateForm::PemKey => "private key in PEM",
            CertificateForm::Base64Pem => "base64 of PEM",
            CertificateForm::Base64 => "base64",
        },
        SinkKind::Payload(_) => match sink.encoding {
            Encoding::Text => "text",
            Encoding::Base64 => "base64",
            Encoding::Auto => "text or base64",
        },
    };
    takes.to_owned()
}

fn code<T: ToString>(names: impl IntoIterator<Item = T>) -> String {
    let quoted: Vec<String> = names
        .into_iter()
        .map(|name| format!("`{}`", name.to_string()))
        .collect();
    quoted.join(", ")
}

fn row(sink: &Sink) -> Vec<String> {
    let at = &sink.at;
    let mut blocks = [
        &at.resources[..],
        &at.modules,
        &at.object_kinds,
        &at.api_groups,
    ]
    .concat();
    blocks.extend(
        at.providers
            .iter()
            .map(|name| format!("provider \"{name}\"")),
    );
    let mut blocks = code(blocks);
    if let Some(range) = &at.module_versions {
        blocks += &format!(" ({})", range.0);
    }
    let mut attributes = code(&at.attributes);
    if let Some(key) = &at.json_key {
        attributes += &format!(", JSON key `{key}`");
    }
    if sink.as_document().is_some() {
        for (name, values) in &at.only_if {
            let value = |value: &String| {
                if value.is_empty() {
                    "not set".to_owned()
                } else {
                    code([value])
                }
            };
            let values: Vec<String> = values.iter().map(value).collect();
            attributes += &format!(", if `{name}` is {}", values.join(" or "));
        }
    }
    vec![
        sink.name.clone(),
        blocks,
        attributes,
        takes(sink),
        limit(sink.limit),
        sink.source.clone(),
    ]
}

fn heading_of(sink: &Sink) -> &'static str {
    if sink.as_document().is_some() {
        "Documents"
    } else if sink.is_setting() {
        "Settings that decide whether something is delivered"
    } else if !sink.at.modules.is_empty() {
        "Registry modules that are not downloaded"
    } else if !sink.at.object_kinds.is_empty() {
        "Crossplane, under spec.forProvider"
    } else {
        "Resources and providers"
    }
}

#[test]
fn the_page_of_sinks_is_current_and_each_has_a_source() {
    let catalog = Catalog::built_in();
    assert!(
        catalog
            .sinks()
            .iter()
            .all(|sink| !sink.source.is_empty() && sink.platform.is_some())
    );
    let mut page = String::new();
    for sinks in catalog
        .sinks()
        .chunk_by(|a, b| heading_of(a) == heading_of(b))
    {
        let columns = ["Name", "In", "Attributes", "Takes", "Limit", "Source"];
        page += &section(
            heading_of(&sinks[0]),
            &columns,
            sinks.iter().map(row).collect(),
        );
    }
    let mut rows = Vec::new();
    for consumer in &catalog.consumers {
        let (resources, references) = (code(&consumer.resources), code(&consumer.references));
        rows.push(vec![
            resources,
            references,
            code(&consumer.of),
            consumer.source.clone(),
        ]);
    }
    page += &section(
        "Consumers",
        &["Resource", "Through", "Refers to", "Source"],
        rows,
    );
    assert_is_current("docs/sinks.md", &page);
}
