//! A secret is in a payload that the machine's metadata or the cloud's API gives out.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::BootPayload;
use crate::source::Span;
use crate::value::{Charset, Hole, Material, Piece, PieceKind, Step};

/// Attributes that their providers' schemas mark as sensitive, by the type of their block.
const SENSITIVE_ATTRIBUTES: [(&str, &[&str]); 11] = [
    ("random_password", &["result"]),
    (
        "tls_private_key",
        &["private_key_openssh", "private_key_pem_pkcs8"],
    ),
    ("aws_iam_access_key", &["secret", "ses_smtp_password_v4"]),
    ("aws_secretsmanager_secret_version", &["secret_string"]),
    ("aws_db_instance", &["password"]),
    ("aws_rds_cluster", &["master_password"]),
    ("azurerm_key_vault_secret", &["value"]),
    (
        "azurerm_storage_account",
        &["primary_access_key", "primary_connection_string"],
    ),
    ("google_secret_manager_secret_version", &["secret_data"]),
    ("google_service_account_key", &["private_key"]),
    ("tailscale_tailnet_key", &["key"]),
];

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let protected = payload.sink.protected_attribute.as_ref();
    let (attribute, _) = context.name.split_once(' ').unwrap_or_default();
    if !payload.sink.is_readable || protected.is_some_and(|name| attribute.ends_with(name)) {
        return Vec::new();
    }
    let mut secrets: Vec<Piece> = Vec::new();
    let text = payload.layers.text().unwrap_or(&payload.text);
    text.for_each_leaf(&mut |piece| {
        if is_secret(piece) {
            secrets.push(piece.clone());
        }
    });
    let private_key = secrets.iter().find(|piece| is_private_key(piece));
    let Some(secret) = private_key.or(secrets.first()) else {
        return Vec::new();
    };
    let kind = if private_key.is_some() {
        "a private key"
    } else {
        "a sensitive value"
    };
    let source = source_of(context, secret).map(|name| format!(" from {name}"));
    let fact = format!(
        "{} holds {kind}{}, and {} gives the payload to whoever can read the machine's metadata or settings",
        context.name,
        source.unwrap_or_default(),
        context.sink.platform()
    );
    let remedy = match protected {
        Some(name) => format!("Move it to {name}"),
        None => "Have the machine fetch it from a secret store".to_owned(),
    };
    vec![Diagnosis::new(fact, remedy).at(interpolation(secret))]
}

fn is_secret(piece: &Piece) -> bool {
    match &piece.kind {
        PieceKind::Hole(hole) if hole.material == Some(Material::PemBody) => is_private_key(piece),
        PieceKind::Hole(hole) if is_digest(hole) => false,
        PieceKind::Hole(hole) => piece.origin.secrecy.is_secret() || is_marked_by_provider(hole),
        _ => piece.origin.secrecy.is_secret(),
    }
}

/// A hash keeps the mark of what it was made from, and gives nothing away.
fn is_digest(hole: &Hole) -> bool {
    let is_derived = *hole.inputs != [hole.id];
    is_derived && hole.charset == Charset::Word && hole.length.max == Some(hole.length.min)
}

fn is_marked_by_provider(hole: &Hole) -> bool {
    let steps: Vec<&str> = hole.label.split('.').collect();
    steps.windows(3).any(|steps| {
        let mut types = SENSITIVE_ATTRIBUTES.iter();
        types.any(|(kind, attributes)| steps[0] == *kind && attributes.contains(&steps[2]))
    })
}

fn is_private_key(piece: &Piece) -> bool {
    let PieceKind::Hole(hole) = &piece.kind else {
        return piece.origin.secrecy.private_key;
    };
    hole.label.contains("tls_private_key.") && hole.label.contains(".private_key")
}

/// The innermost `${...}` that brought the piece.
fn interpolation(piece: &Piece) -> Option<Span> {
    let spans = piece.origin.steps().filter_map(|step| match step {
        Step::Interpolation(span) => Some(span),
        _ => None,
    });
    spans.last()
}

/// A name for where a secret comes from, which is never its text.
fn source_of(context: &RuleContext, piece: &Piece) -> Option<String> {
    if let PieceKind::Hole(hole) = &piece.kind {
        return Some(hole.label.to_string());
    }
    let written = interpolation(piece).map(|span| context.sources.text(span));
    let inside = written.map(|text| text.trim_matches(['$', '{', '}', '~', ' ']));
    let is_reference = |text: &&str| {
        text.chars()
            .all(|c| c.is_alphanumeric() || "_-.".contains(c))
    };
    match inside.filter(is_reference) {
        Some(reference) if piece.origin.read_by().is_none() => Some(reference.to_owned()),
        _ => Some(context.sources.name(piece.origin.span?.file).to_owned()),
    }
}
