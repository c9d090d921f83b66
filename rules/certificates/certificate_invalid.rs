//! A value is not the certificate, or the private key, in the form that its sink takes.

use crate::catalog::{CertificateForm, CertificateSink};
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::has_hole;
use crate::payload::keys::{is_der_certificate, is_path, pem_labels};
use crate::payload::{Innermost, Layers, is_evidently_not_base64};
use crate::platforms::ObstacleKind;
use crate::platforms::kubernetes::SecretField;
use crate::value::Text;

pub const CHECKS: &[Check] = &[
    Check::Obstacles(ObstacleKind::CertificateRefused),
    Check::Certificate(check),
];

/// What is wrong with a value.
struct Defect {
    /// A predicate, such as "is compressed".
    state: String,
    remedy: &'static str,
    may_be_placeholder: bool,
}

impl Defect {
    fn new(state: &str, remedy: &'static str) -> Self {
        Self {
            state: state.to_owned(),
            remedy,
            may_be_placeholder: false,
        }
    }

    fn or_placeholder(self) -> Self {
        Self {
            may_be_placeholder: true,
            ..self
        }
    }
}

fn check(context: &RuleContext, sink: &CertificateSink, text: &Text) -> Vec<Diagnosis> {
    if text.is_empty() {
        return Vec::new();
    }
    let Some(defect) = defect(context, sink, text) else {
        return Vec::new();
    };
    let needs = match sink.form {
        CertificateForm::Pem => "a certificate in PEM",
        CertificateForm::PemKey => "a private key in PEM",
        CertificateForm::Base64Pem => "base64 of a certificate in PEM",
        CertificateForm::Base64 => "base64",
    };
    let fact = format!(
        "{} {}, and {} needs {needs}",
        context.name,
        defect.state,
        context.sink.platform()
    );
    let diagnosis = Diagnosis::new(fact, defect.remedy).caused_by(&context.value.origin);
    vec![diagnosis.placeholder_if(defect.may_be_placeholder)]
}

fn defect(context: &RuleContext, sink: &CertificateSink, text: &Text) -> Option<Defect> {
    let needs_base64 = matches!(
        sink.form,
        CertificateForm::Base64Pem | CertificateForm::Base64
    );
    let peeled = Layers::peel(text, needs_base64);
    let inner = peeled
        .text()
        .map(|inner| context.document(inner).text)
        .unwrap_or_default();
    let is_pem = pem_labels(&inner).next().is_some();
    if is_path(inner.trim()) {
        let remedy = match (needs_base64, peeled.layers.is_empty()) {
            (true, true) => "Read the file: wrap this in filebase64(...)",
            (false, true) => "Read the file: wrap this in file(...)",
            (true, false) => "Read the file: use filebase64() in place of base64encode()",
            (false, false) => "Read the file: use file() in place of base64encode()",
        };
        return Some(Defect::new("is a file's path", remedy));
    }
    if needs_base64 && peeled.layers.is_empty() {
        return if is_evidently_not_base64(text) {
            Some(missing_base64(context, is_pem))
        } else {
            None
        };
    }
    if sink.form == CertificateForm::Base64 {
        return None;
    }
    if let Some(defect) = wrong_layers(&peeled, needs_base64) {
        return Some(defect);
    }
    if is_pem {
        return wrong_blocks(sink, &inner);
    }
    if has_hole(&inner) || matches!(peeled.innermost, Innermost::Unread(_)) {
        return None;
    }
    Some(
        Defect::new(
            "holds no PEM block",
            "Supply text that starts with a -----BEGIN line",
        )
        .or_placeholder(),
    )
}

fn missing_base64(context: &RuleContext, is_pem: bool) -> Defect {
    let remedy = match context.related.platform.secret_field {
        Some(SecretField::Data) => SecretField::LAYERS_NEEDED,
        _ => "Wrap it in base64encode(), or read it with filebase64()",
    };
    if is_pem {
        Defect::new("is plain PEM", remedy)
    } else {
        Defect::new("is not base64", remedy).or_placeholder()
    }
}

fn wrong_layers(peeled: &Layers, needs_base64: bool) -> Option<Defect> {
    if peeled.has_gzip() {
        let remedy = if needs_base64 {
            "Use base64encode() in place of base64gzip()"
        } else {
            "Remove base64gzip()"
        };
        return Some(Defect::new("is compressed", remedy));
    }
    if matches!(&peeled.innermost, Innermost::Binary(bytes, _) if is_der_certificate(bytes)) {
        let remedy = if needs_base64 {
            "Convert the file with `openssl x509 -inform der -in FILE`"
        } else {
            "Convert the file with `openssl x509 -inform der -in FILE`, and read it with file()"
        };
        return Some(Defect::new("is base64 of DER", remedy));
    }
    match (needs_base64, peeled.layers.len()) {
        (false, 1..) => Some(Defect::new(
            "is base64",
            "Remove the encoding, or wrap it in base64decode(...)",
        )),
        (true, 2..) => Some(Defect::new(
            "is encoded as base64 twice",
            "Remove one base64encode()",
        )),
        _ => None,
    }
}

fn wrong_blocks(sink: &CertificateSink, pem: &str) -> Option<Defect> {
    let labels: Vec<&str> = pem_labels(pem).map(|(label, _)| label).collect();
    let has_key = labels.iter().any(|label| label.contains("PRIVATE KEY"));
    let certificates = labels
        .iter()
        .filter(|label| label.ends_with("CERTIFICATE"))
        .count();
    let may_hold_more = has_hole_between_blocks(pem);
    if sink.form == CertificateForm::PemKey {
        let lacks_key = !has_key && !may_hold_more;
        return lacks_key.then(|| {
            Defect::new(
                "holds no private key",
                "Supply the key, not the certificate",
            )
        });
    }
    let lacks_certificate = certificates == 0 && !may_hold_more;
    if has_key && (lacks_certificate || sink.form == CertificateForm::Base64Pem) {
        return Some(Defect::new(
            "holds a private key",
            "Supply the certificate alone",
        ));
    }
    if lacks_certificate {
        return Some(Defect::new(
            "holds a PEM block that is no certificate",
            "Supply the certificate itself",
        ));
    }
    if sink
        .max_certificates
        .is_some_and(|most| certificates > most)
    {
        let state = format!("holds {certificates} certificates, which is too many");
        return Some(Defect::new(&state, "Remove those that are not needed"));
    }
    if sink.refuses_crlf && pem.contains("\r\n") {
        return Some(Defect::new(
            "has CRLF line ends",
            "Save it with LF line ends",
        ));
    }
    if !has_hole(pem) && is_damaged(pem) {
        return Some(
            Defect::new("holds a damaged certificate", "Copy it again, whole").or_placeholder(),
        );
    }
    None
}

/// A hole that is no block's body may hold a block that is missing.
fn has_hole_between_blocks(pem: &str) -> bool {
    pem.split("-----END ")
        .any(|rest| has_hole(rest.split("-----BEGIN ").next().unwrap_or_default()))
}

fn is_damaged(pem: &str) -> bool {
    let Ok(blocks) = pem::parse_many(pem) else {
        return true;
    };
    blocks.is_empty()
        || blocks
            .iter()
            .any(|block| block.tag() == "CERTIFICATE" && !is_der_certificate(block.contents()))
}
