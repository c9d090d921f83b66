use crate::catalog::Role;
use crate::payload::Format;
use crate::rules::{Companion, Diagnosis, Subject};
use crate::value::Value;

const USE_MIME: &str = "Put it in a part of a cloudinit_config with gzip = false";

pub fn check(subject: &Subject) -> Vec<Diagnosis> {
    reserved_keys(subject).chain(wrong_for_consumer(subject)).collect()
}

fn reserved_keys<'s>(subject: &'s Subject) -> impl Iterator<Item = Diagnosis> + 's {
    subject.sink.reserved_keys.iter().filter_map(|key| {
        let entry = subject.value.known_entries()?.get(key.as_str()).filter(|entry| !entry.is_null())?;
        let fact =
            format!("{} sets the key \"{key}\", which {} reserves for itself", subject.name, subject.sink.platform());
        let place = entry.origin.span.filter(|span| subject.span.contains(*span));
        Some(Diagnosis::new(fact, "Remove it; a DaemonSet can set up the nodes").at(place).caused_by(&entry.origin))
    })
}

/// The consumer that parses the payload as MIME before any guest sees it.
pub fn mime_consumer(subject: &Subject) -> Option<&'static str> {
    let has_own_image = subject.companion(Companion::CustomImage).is_some_and(|image| image.as_str() != Some(""));
    let is_amazon_linux = |image: &Value| image.is_null() || image.as_str().is_some_and(|name| name.starts_with("AL2"));
    if !has_own_image && subject.users(Role::EksNodeGroup).any(is_amazon_linux) {
        return Some("an EKS managed node group with no custom image");
    }
    subject.users(Role::Batch).next().map(|_| "AWS Batch")
}

fn wrong_for_consumer(subject: &Subject) -> Option<Diagnosis> {
    let (format, is_compressed) = (subject.content()?.whole.format, subject.layers()?.has_gzip());
    let (consumer, needs, remedy) = match (mime_consumer(subject), format) {
        (_, Format::Empty) => return None,
        (_, Format::CloudConfig | Format::Script | Format::Mime) if subject.is_for_bottlerocket() => {
            ("a Bottlerocket node group", "TOML", "Write [settings] tables; scripts go in a bootstrap container")
        }
        (Some(consumer), _)
            if is_compressed || !matches!(format, Format::Mime | Format::Hidden | Format::Bottlerocket) =>
        {
            (consumer, "uncompressed MIME multipart", USE_MIME)
        }
        _ => return None,
    };
    let is = if is_compressed { "compressed" } else { format.name() };
    let fact = format!("{} is {is}, and {consumer} needs {needs}", subject.name);
    Some(Diagnosis::new(fact, remedy).caused_by(&subject.value.origin).placeholder_if(!format.is_declared()))
}
