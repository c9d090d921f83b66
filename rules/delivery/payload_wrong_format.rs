use crate::catalog::Role;
use crate::check::{Diagnosis, RelatedValue, RuleContext};
use crate::payload::Format;
use crate::value::Value;

const USE_MIME: &str = "Put it in a part of a cloudinit_config with gzip = false";

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    reserved_keys(context).chain(wrong_for_consumer(context)).collect()
}

fn reserved_keys<'s>(context: &'s RuleContext) -> impl Iterator<Item = Diagnosis> + 's {
    context.sink.reserved_keys.iter().filter_map(|key| {
        let entry = context.value.known_entries()?.get(key.as_str()).filter(|entry| !entry.is_null())?;
        let fact =
            format!("{} sets the key \"{key}\", which {} reserves for itself", context.name, context.sink.platform());
        let place = entry.origin.span.filter(|span| context.span.contains(*span));
        Some(Diagnosis::new(fact, "Remove it; a DaemonSet can set up the nodes").at(place).caused_by(&entry.origin))
    })
}

/// The consumer that parses the payload as MIME before any guest sees it.
pub fn mime_consumer(context: &RuleContext) -> Option<&'static str> {
    let has_own_image = context.companion(RelatedValue::CustomImage).is_some_and(|image| image.as_str() != Some(""));
    let is_amazon_linux = |image: &Value| image.is_null() || image.as_str().is_some_and(|name| name.starts_with("AL2"));
    if !has_own_image && context.users(Role::EksNodeGroup).any(is_amazon_linux) {
        return Some("an EKS managed node group with no custom image");
    }
    context.users(Role::Batch).next().map(|_| "AWS Batch")
}

fn wrong_for_consumer(context: &RuleContext) -> Option<Diagnosis> {
    let (format, is_compressed) = (context.content()?.whole.format, context.layers()?.has_gzip());
    let (consumer, needs, remedy) = match (mime_consumer(context), format) {
        (_, Format::Empty) => return None,
        (_, Format::CloudConfig | Format::Script | Format::Mime) if context.is_for_bottlerocket() => {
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
    let fact = format!("{} is {is}, and {consumer} needs {needs}", context.name);
    Some(Diagnosis::new(fact, remedy).caused_by(&context.value.origin).placeholder_if(!format.is_declared()))
}
