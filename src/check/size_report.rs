//! What the rules about size say: how large a value is, what makes it so and what would help.

use std::collections::HashMap;

use super::{Diagnosis, RuleContext};
use crate::catalog::SizeUnit;
use crate::payload::{Measurement, Verdict};
use crate::source::Span;
use crate::wording::{grouped, listed};

impl Diagnosis {
    /// `verdict` is a clause that compares the size with `limit`.
    pub fn of_size(
        context: &RuleContext,
        measurement: &Measurement,
        limit: u64,
        verdict: &str,
    ) -> Self {
        if let Some(document) = &context.delivery.document {
            return Self {
                argument: responsible_argument(context, measurement, limit),
                ..Self::of_document_size(context, document, measurement, verdict)
            };
        }
        let fact = format!(
            "{} is {} {}{}{}; {verdict}",
            context.name,
            measurement.size,
            measurement.unit_name(),
            what_is_counted(context, measurement),
            main_sources(context, measurement)
        );
        Self {
            argument: responsible_argument(context, measurement, limit),
            ..Self::new(fact, remedy(context, limit))
        }
    }
}

fn what_is_counted(context: &RuleContext, measurement: &Measurement) -> &'static str {
    if context.sink.is_total() {
        " in all"
    } else if measurement.texts.len() > 1 {
        " with what the provider appends"
    } else if measurement.unit == SizeUnit::Base64 {
        " of base64"
    } else if context
        .delivery
        .payload
        .as_ref()
        .is_some_and(|payload| payload.layers.has_gzip())
    {
        " after gzip"
    } else {
        ""
    }
}

/// The files that each supply a tenth or more.
fn main_sources(context: &RuleContext, measurement: &Measurement) -> String {
    const MOST_NAMED: usize = 3;
    let contributors = context.delivery.contributors(context.sources);
    let total: u64 = contributors.iter().map(|(_, bytes)| bytes).sum();
    let mut named = Vec::new();
    for (name, bytes) in contributors.into_iter().take(MOST_NAMED) {
        if bytes * 10 >= total.max(measurement.size.min) {
            named.push(format!("{name} ({} bytes)", grouped(bytes)));
        }
    }
    if named.is_empty() {
        String::new()
    } else {
        format!(", mostly from {}", listed(&named, MOST_NAMED))
    }
}

fn remedy(context: &RuleContext, limit: u64) -> String {
    let Some(sink) = context.sink.as_payload() else {
        return "Make it smaller".to_owned();
    };
    let compressed = context.delivery.size_if_compressed();
    let Some(compressed) = compressed.filter(|size| size.against(limit) == Verdict::Fits) else {
        return "Move part of it to a file that the machine downloads".to_owned();
    };
    let further_step = match (&sink.base64_attribute, &sink.encoding_key) {
        (Some(attribute), _) => format!(" in {attribute}"),
        (None, Some(key)) => match key.gzip.first().or(key.base64.first()) {
            Some(value) => format!(" and set {} to \"{value}\"", key.name),
            None => String::new(),
        },
        (None, None) => String::new(),
    };
    format!(
        "Compress it with {}{further_step}, to {compressed}",
        compressor(context)
    )
}

/// What compresses the payload. base64gzip() around base64 would leave a layer too many.
fn compressor(context: &RuleContext) -> &'static str {
    let payload = context.delivery.payload.as_ref();
    let Some(layer) = payload.and_then(|payload| payload.layers.layers.first()) else {
        return "base64gzip()";
    };
    let encoder = layer
        .origin
        .span
        .map_or("", |span| context.sources.text(span));
    if encoder.starts_with("base64encode") {
        "base64gzip() in place of base64encode()"
    } else if encoder.starts_with("filebase64") {
        "base64gzip(file()) in place of filebase64()"
    } else if encoder.contains("cloudinit_config\"") {
        "gzip = true on the cloudinit_config"
    } else {
        "base64gzip() of the decoded text"
    }
}

/// The caller's argument that supplies the most, if the value would fit without what callers
/// supply.
fn responsible_argument(
    context: &RuleContext,
    measurement: &Measurement,
    limit: u64,
) -> Option<Span> {
    let mut own_bytes = 0.0;
    let mut by_argument: HashMap<Span, f64> = HashMap::new();
    // In order of appearance, so that a tie does not depend on hashing.
    let mut arguments = Vec::new();
    for text in &measurement.texts {
        text.for_each_leaf(&mut |piece| {
            let bytes = piece.length().min as f64;
            let Some(&argument) = piece.origin.arguments().first() else {
                own_bytes += bytes;
                return;
            };
            if !by_argument.contains_key(&argument) {
                arguments.push(argument);
            }
            *by_argument.entry(argument).or_default() += bytes;
        });
    }
    let supplied_bytes: f64 = arguments.iter().map(|argument| by_argument[argument]).sum();
    let size = measurement.size.min;
    let own_size = size as f64 * own_bytes / (own_bytes + supplied_bytes);
    let would_be_clear = own_size < context.near_limit * limit as f64;
    let would_fit = size > limit && own_size <= limit as f64;
    if !would_be_clear && !would_fit {
        return None;
    }
    arguments
        .into_iter()
        .max_by(|a, b| by_argument[a].total_cmp(&by_argument[b]))
}
