//! What Azure requires of the settings around keys, certificates and extensions.

use super::obstacle::{Obstacle, ObstacleKind};
use crate::document::{Document, NodeType, Placeholders, is_hole, read_json};
use crate::machine::{Machine, System};
use crate::value::Value;

/// Extensions whose type does not name their operating system, each with its publisher.
const EXTENSIONS: [(&str, &str, System); 8] = [
    ("Microsoft.Azure.Extensions", "CustomScript", System::Linux),
    (
        "Microsoft.Azure.Extensions",
        "DockerExtension",
        System::Linux,
    ),
    (
        "Microsoft.Compute",
        "CustomScriptExtension",
        System::Windows,
    ),
    (
        "Microsoft.Compute",
        "JsonADDomainExtension",
        System::Windows,
    ),
    ("Microsoft.Compute", "VMAccessAgent", System::Windows),
    ("Microsoft.Compute", "BGInfo", System::Windows),
    ("Microsoft.Powershell", "DSC", System::Windows),
    (
        "Microsoft.Azure.Security",
        "IaaSAntimalware",
        System::Windows,
    ),
];

pub(super) fn key_user(user: &Value, admin: &Value) -> Option<Obstacle> {
    if user.as_str()? == admin.as_str().filter(|name| !name.is_empty())? {
        return None;
    }
    let obstacle = Obstacle::new(
        ObstacleKind::KeyRefused,
        "differs from admin_username, and Azure takes keys only for that user",
        "Use the same name, and create other users with cloud-config in custom_data",
    );
    Some(obstacle.beside(admin, "admin_username"))
}

pub(super) fn key_path(path: &Value, admin: &Value) -> Option<Obstacle> {
    let name = admin.as_str().filter(|name| !name.is_empty())?;
    if path.as_str()? == format!("/home/{name}/.ssh/authorized_keys") {
        return None;
    }
    let obstacle = Obstacle::new(
        ObstacleKind::KeyRefused,
        "is not the authorized_keys file of admin_username, and Azure takes no other path",
        "Write /home/NAME/.ssh/authorized_keys, with admin_username for NAME",
    );
    Some(obstacle.beside(admin, "admin_username"))
}

pub(super) fn certificate_count(list: &Value) -> Option<Obstacle> {
    const MOST: usize = 10;
    let count = list.as_items()?.len();
    if count <= MOST {
        return None;
    }
    Some(Obstacle::new(
        ObstacleKind::CertificateRefused,
        format!("has {count} entries, and AKS accepts {MOST}"),
        "Keep only the root certificates that the nodes need",
    ))
}

/// `all_settings` are the public and the protected ones.
pub(super) fn command_and_script(all_settings: &[Value]) -> Option<Obstacle> {
    let mut given = Vec::new();
    for settings in all_settings {
        for key in keys_with_text(settings, &["commandToExecute", "script"]) {
            given.push((key, settings));
        }
    }
    let [(first, _), (second, place), ..] = given[..] else {
        return None;
    };
    let (both, remedy) = if first == second {
        (
            format!("{first} in both settings and protected_settings"),
            "Keep one of them",
        )
    } else {
        (
            "both script and commandToExecute".to_owned(),
            "Keep one of them; the script can end with the command",
        )
    };
    let predicate =
        format!("selects the CustomScript extension, which fails when it is given {both}");
    Some(Obstacle::new(ObstacleKind::WrongFormat, predicate, remedy).beside(place, "the settings"))
}

pub(super) fn lone_file_uri(all_settings: &[Value]) -> Option<Obstacle> {
    let has_lone_uri = |settings: &&Value| !keys_with_text(settings, &["fileUris"]).is_empty();
    let settings = all_settings.iter().find(has_lone_uri)?;
    let obstacle = Obstacle::new(
        ObstacleKind::WrongFormat,
        "selects a custom script extension, which fails when fileUris is a string",
        "Make fileUris a list, even of one address",
    );
    Some(obstacle.beside(settings, "the settings"))
}

/// Those of `keys` to which an extension's settings give a string that cannot be empty.
fn keys_with_text(settings: &Value, keys: &[&'static str]) -> Vec<&'static str> {
    let Some(text) = settings.as_text() else {
        return Vec::new();
    };
    let reading = read_json(&Document::new(text, &Placeholders::default()).into());
    let mut found = keys.to_vec();
    found.retain(|key| {
        let member = reading.root().and_then(|root| root.get(key));
        member.is_some_and(|member| member.ty == NodeType::String && has_content(member.content()))
    });
    found
}

fn has_content(member: Option<&Document>) -> bool {
    let Some(member) = member else {
        return false;
    };
    member.text.chars().any(|c| !is_hole(c)) || member.slice(0..member.text.len()).length().min > 0
}

pub(super) fn extension_system(
    kind: &Value,
    publisher: &Value,
    machine: &Machine,
) -> Option<Obstacle> {
    let kind = kind.as_str()?;
    let needed = system_of_extension(publisher.as_str()?, kind)?;
    let actual = machine.system()?;
    if actual == needed {
        return None;
    }
    let remedy = match (kind.contains("CustomScript"), actual) {
        (true, System::Windows) => "Use publisher \"Microsoft.Compute\", type \"CustomScriptExtension\" and type_handler_version \"1.10\"".to_owned(),
        (true, System::Linux) => "Use publisher \"Microsoft.Azure.Extensions\", type \"CustomScript\" and type_handler_version \"2.1\"".to_owned(),
        (false, _) => format!("Use its counterpart for {}, or remove it", actual.title()),
    };
    let predicate = format!(
        "is an extension for {}, and the machine runs {}",
        needed.title(),
        actual.title()
    );
    Some(Obstacle::new(ObstacleKind::WrongFormat, predicate, remedy).on_machine())
}

fn system_of_extension(publisher: &str, kind: &str) -> Option<System> {
    let listed = EXTENSIONS.iter().find(|(by, name, _)| {
        by.eq_ignore_ascii_case(publisher) && name.eq_ignore_ascii_case(kind)
    });
    if let Some((_, _, system)) = listed {
        return Some(*system);
    }
    match (kind.contains("Linux"), kind.contains("Windows")) {
        (true, false) => Some(System::Linux),
        (false, true) => Some(System::Windows),
        _ => None,
    }
}
