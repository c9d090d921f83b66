//! The settings of a sink that takes a certificate or its private key.

use serde::Deserialize;

use super::settings::{SinkError, SinkSettings};

#[derive(Clone, Debug)]
pub struct CertificateSink {
    pub form: CertificateForm,
    pub max_certificates: Option<usize>,
    pub refuses_crlf: bool,
}

impl CertificateSink {
    pub(super) fn read(settings: &mut SinkSettings) -> Result<Self, SinkError> {
        Ok(Self {
            form: settings.take("certificate_form")?,
            max_certificates: settings.take("max_certificates")?,
            refuses_crlf: settings.take("refuses_crlf")?,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CertificateForm {
    #[default]
    Pem,
    Base64Pem,
    /// A private key in PEM.
    PemKey,
    /// Base64 of a bundle in any format, such as PKCS #12.
    Base64,
}
