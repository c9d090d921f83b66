//! Keys and certificates that are made during apply. Their bytes are unknown, but their form is
//! not.

use super::framed;
use crate::eval::{Evaluator, Instance};
use crate::value::{
    Bounds, Charset, Codec, EntryMap, EvalError, Hole, Kind, Material, Origin, Secrecy, Shape,
    Text, Type, Value, base64_length,
};

/// The attributes of Kubernetes clusters that hold base64 of PEM: resource type, block, attribute
/// and PEM label.
const CLUSTER_CREDENTIALS: [(&str, &str, &str, &str); 7] = [
    (
        "azurerm_kubernetes_cluster",
        "kube_config",
        "cluster_ca_certificate",
        "CERTIFICATE",
    ),
    (
        "azurerm_kubernetes_cluster",
        "kube_config",
        "client_certificate",
        "CERTIFICATE",
    ),
    (
        "azurerm_kubernetes_cluster",
        "kube_config",
        "client_key",
        "RSA PRIVATE KEY",
    ),
    (
        "azurerm_kubernetes_cluster",
        "kube_admin_config",
        "cluster_ca_certificate",
        "CERTIFICATE",
    ),
    (
        "azurerm_kubernetes_cluster",
        "kube_admin_config",
        "client_certificate",
        "CERTIFICATE",
    ),
    (
        "azurerm_kubernetes_cluster",
        "kube_admin_config",
        "client_key",
        "RSA PRIVATE KEY",
    ),
    (
        "aws_eks_cluster",
        "certificate_authority",
        "data",
        "CERTIFICATE",
    ),
];

/// <https://registry.terraform.io/providers/hashicorp/tls/latest/docs/resources/private_key#rsa_bits>
const DEFAULT_RSA_BITS: u64 = 2048;

fn pem(label: &str, body: Hole, origin: &Origin) -> Text {
    let body = Hole {
        material: Some(Material::PemBody),
        ..body.into_text(Bounds::at_least(1), Charset::Any)
    };
    framed(
        &format!("-----BEGIN {label}-----\n"),
        body,
        &format!("\n-----END {label}-----\n"),
        origin,
    )
}

impl<'w> Evaluator<'w> {
    pub(super) fn key_material(
        &mut self,
        instance: &Instance<'w>,
        name: &str,
        computed: &Hole,
    ) -> Result<Option<Value>, EvalError> {
        let kind = instance.definition.block.label(0);
        let origin = Origin::at(instance.definition.header());
        let label = match (kind, name) {
            ("tls_private_key", "public_key_openssh") => {
                return self.openssh_public_key(instance, computed, &origin);
            }
            ("tls_private_key", "public_key_pem") => "PUBLIC KEY",
            ("tls_private_key", "private_key_openssh") => "OPENSSH PRIVATE KEY",
            ("tls_private_key", "private_key_pem_pkcs8") => "PRIVATE KEY",
            ("tls_private_key", "private_key_pem") => {
                match self
                    .argument_of(&instance.definition, "algorithm", &instance.env)?
                    .as_str()
                {
                    Some("RSA") => "RSA PRIVATE KEY",
                    Some("ECDSA") => "EC PRIVATE KEY",
                    _ => "PRIVATE KEY",
                }
            }
            ("tls_self_signed_cert" | "tls_locally_signed_cert", "cert_pem") => "CERTIFICATE",
            ("tls_cert_request", "cert_request_pem") => "CERTIFICATE REQUEST",
            _ => return Ok(cluster_credentials(kind, name, computed, &origin)),
        };
        // Only the body is a secret, and it is a hole, so the frame may be shown.
        let secrecy = if label.ends_with("PRIVATE KEY") {
            Secrecy::SENSITIVE
        } else {
            Secrecy::NONE
        };
        Ok(Some(
            Value::from(pem(label, computed.clone(), &origin))
                .with_origin(origin.with_secrecy(secrecy)),
        ))
    }

    fn openssh_public_key(
        &mut self,
        instance: &Instance<'w>,
        computed: &Hole,
        origin: &Origin,
    ) -> Result<Option<Value>, EvalError> {
        let mut argument = |name| self.argument_of(&instance.definition, name, &instance.env);
        let algorithm = argument("algorithm")?;
        let bits = argument("rsa_bits")?;
        let curve = argument("ecdsa_curve")?;
        let rsa_bits = match bits.convert(&Type::Number)?.kind {
            Kind::Null(_) => Some(DEFAULT_RSA_BITS),
            Kind::Number(bits) => bits.as_i64().and_then(|bits| u64::try_from(bits).ok()),
            _ => None,
        };
        // The lengths are those of the SSH wire format: each field is preceded by four bytes.
        let (name, bytes) = match (algorithm.as_str(), curve.as_str()) {
            (Some("RSA"), _) => ("ssh-rsa ", rsa_bits.map(|bits| 23 + bits / 8)),
            (Some("ED25519"), _) => ("ssh-ed25519 ", Some(51)),
            (Some("ECDSA"), Some("P256")) => ("ecdsa-sha2-nistp256 ", Some(104)),
            (Some("ECDSA"), Some("P384")) => ("ecdsa-sha2-nistp384 ", Some(136)),
            (Some("ECDSA"), Some("P521")) => ("ecdsa-sha2-nistp521 ", Some(172)),
            // OpenSSH has no P-224, the default curve, and the attribute is then empty.
            (Some("ECDSA"), Some("P224")) => return Ok(Some("".into())),
            (Some("ECDSA"), None) if curve.is_null() => return Ok(Some("".into())),
            _ => return Ok(None),
        };
        let length = bytes.map_or(Bounds::at_least(1), |bytes| {
            Bounds::exactly(base64_length(bytes))
        });
        let rsa_bits = if algorithm.as_str() == Some("RSA") {
            rsa_bits
        } else {
            None
        };
        let material = Some(Material::PublicKey { rsa_bits });
        let body = Hole {
            material,
            ..computed.clone().into_text(length, Charset::Word)
        };
        Ok(Some(framed(name, body, "\n", origin).into()))
    }
}

fn cluster_credentials(kind: &str, block: &str, computed: &Hole, origin: &Origin) -> Option<Value> {
    let first = computed.member("[0]");
    let mut entries = EntryMap::new();
    for (known_kind, known_block, name, label) in CLUSTER_CREDENTIALS {
        if known_kind == kind && known_block == block {
            let text = pem(label, first.member(&format!(".{name}")), origin);
            entries.insert(
                name.into(),
                Text::layer(Codec::Base64, text, origin.clone()).into(),
            );
        }
    }
    if entries.is_empty() {
        return None;
    }
    let credentials = first.with_shape(Shape::object(entries.into()));
    Some(Value::tuple(vec![credentials.into()]))
}
