use crate::catalog::{CertificateForm, Kind};
use crate::check::{Diagnosis, RelatedValue, RuleContext};
use crate::document::has_hole;
use crate::payload::keys::{is_der_certificate, is_path, pem_labels};
use crate::payload::{Innermost, Layers, is_evidently_not_base64};

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(text) = context.text().filter(|text| context.sink.kind == Kind::Certificate && !text.is_empty()) else {
        return Vec::new();
    };
    let form = context.sink.certificate_form;
    let wanted = usize::from(matches!(form, CertificateForm::Base64Pem | CertificateForm::Base64));
    let peeled = Layers::peel(text, wanted == 1);
    let needs = match form {
        CertificateForm::Pem => "a certificate in PEM",
        CertificateForm::PemKey => "a private key in PEM",
        CertificateForm::Base64Pem => "base64 of a certificate in PEM",
        CertificateForm::Base64 => "base64",
    };
    let fault = |is: &str, remedy: &str| {
        Diagnosis::new(format!("{} {is}, and {} needs {needs}", context.name, context.sink.platform()), remedy)
            .caused_by(&context.value.origin)
    };
    let document = peeled.text().map(|text| context.document(text));
    let (inner, layers) = (document.as_ref().map_or("", |document| document.text.as_str()), peeled.layers.len());
    let is_pem = pem_labels(inner).next().is_some();
    let encode = match context.companion(RelatedValue::SecretData) {
        Some(_) => "A Secret's `data` needs two layers of base64, and `stringData` one",
        None => "Wrap it in base64encode(), or read it with filebase64()",
    };
    let diagnosis = match &peeled.body {
        _ if is_path(inner.trim()) => fault(
            "is a file's path",
            if wanted == 1 { "Read the file with filebase64()" } else { "Read the file with file()" },
        ),
        _ if layers < wanted && is_evidently_not_base64(text) => {
            fault(if is_pem { "is plain PEM" } else { "is not base64" }, encode).placeholder_if(!is_pem)
        }
        _ if form == CertificateForm::Base64 || layers < wanted => return Vec::new(),
        _ if peeled.has_gzip() => fault("is compressed", "Do not use base64gzip() on it"),
        Innermost::Binary(bytes, _) if is_der_certificate(bytes) => {
            fault("is base64 of DER", "Convert the file with `openssl x509 -inform der`")
        }
        _ if layers > wanted && wanted == 0 => fault("is base64", "Remove base64encode(), or use base64decode()"),
        _ if layers > wanted => fault("is encoded as base64 twice", "Remove one base64encode()"),
        Innermost::Unread(_) => return Vec::new(),
        _ if !is_pem && has_hole(inner) => return Vec::new(),
        _ if !is_pem => {
            fault("holds no PEM block", "Supply text that starts with a -----BEGIN line").placeholder_if(true)
        }
        _ => match wrong_block(context, inner) {
            Some((is, remedy, may_be_placeholder)) => fault(&is, remedy).placeholder_if(may_be_placeholder),
            None => return Vec::new(),
        },
    };
    vec![diagnosis]
}

/// What is wrong with the blocks of PEM text, the remedy, and whether a placeholder would look like that.
fn wrong_block(context: &RuleContext, text: &str) -> Option<(String, &'static str, bool)> {
    let sink = context.sink;
    let labels: Vec<&str> = pem_labels(text).map(|(label, _)| label).collect();
    let has_key = labels.iter().any(|label| label.contains("PRIVATE KEY"));
    let certificates = labels.iter().filter(|label| label.ends_with("CERTIFICATE")).count();
    // A hole that is no block's body may hold the block that is missing.
    let may_hold_more =
        text.split("-----END ").any(|stretch| has_hole(stretch.split("-----BEGIN ").next().unwrap_or_default()));
    if sink.certificate_form == CertificateForm::PemKey {
        return (!has_key && !may_hold_more)
            .then(|| ("holds no private key".to_owned(), "Supply the key, not the certificate", false));
    }
    let is_damaged = || match pem::parse_many(text) {
        Ok(blocks) => {
            blocks.is_empty()
                || blocks.iter().any(|block| block.tag() == "CERTIFICATE" && !is_der_certificate(block.contents()))
        }
        Err(_) => true,
    };
    let (is, remedy) = match certificates {
        _ if has_key
            && (certificates == 0 && !may_hold_more || sink.certificate_form == CertificateForm::Base64Pem) =>
        {
            ("holds a private key".to_owned(), "Supply the certificate alone")
        }
        0 if !may_hold_more => ("holds a PEM block that is no certificate".to_owned(), "Supply the certificate itself"),
        _ if sink.max_certificates.is_some_and(|most| certificates > most) => {
            (format!("holds {certificates} certificates, which is too many"), "Remove those that are not needed")
        }
        _ if sink.refuses_crlf && text.contains("\r\n") => {
            ("has CRLF line ends".to_owned(), "Save it with LF line ends")
        }
        _ if !has_hole(text) && is_damaged() => {
            return Some(("holds a damaged certificate".to_owned(), "Copy it again, whole", true));
        }
        _ => return None,
    };
    Some((is, remedy, false))
}
