use std::collections::HashMap;

use crate::catalog::{Kind, Unit, Wrapping};
use crate::check::Measure;
use crate::check::{Diagnosis, RuleContext};
use crate::payload::{Size, Verdict};
use crate::source::Span;
use crate::wording::{grouped, listed};

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(measure @ Measure { size, limit: Some(limit), .. }) = context.measure() else { return Vec::new() };
    let (platform, max) = (context.sink.platform(), grouped(limit.max));
    let accepts = format!("{platform} accepts {max}");
    let (verdict, is_proven) = match size.against(limit.max) {
        Verdict::Exceeds => (accepts, true),
        Verdict::MayExceed => (format!("{accepts}, and Terraform's gzip can differ from this estimate by 6%"), false),
        Verdict::Fits if size.against(limit.lowest()) != Verdict::Fits => {
            (format!("sources disagree on whether {platform} accepts {} or {max}", grouped(limit.lowest())), false)
        }
        Verdict::Fits if line_breaks_tip_it(context) => {
            (format!("{accepts}, which its line breaks take it past"), false)
        }
        Verdict::Fits => return Vec::new(),
    };
    let diagnosis = describe(context, &measure, &verdict);
    vec![if is_proven { diagnosis } else { diagnosis.estimated() }]
}

fn line_breaks_tip_it(context: &RuleContext) -> bool {
    let counts_them = context.sink.wrapped_base64 == Wrapping::Doubtful
        && context.transport().is_some_and(|layer| layer.has_line_breaks());
    let limit = context.sink.limit.filter(|limit| counts_them && limit.unit == Unit::Base64);
    limit.zip(context.text()).is_some_and(|(limit, text)| Size::of(text).min > limit.max)
}

/// Says how large the value is, what makes it so and what would help.
pub fn describe(context: &RuleContext, measure: &Measure, verdict: &str) -> Diagnosis {
    let (size, limit) = (measure.size, measure.limit.map_or(u64::MAX, |limit| limit.lowest()));
    let form = match measure.limit.map(|limit| limit.unit) {
        _ if context.sink.kind == Kind::Total => " in all",
        _ if context.measured_texts().len() > 1 => " with what the provider appends",
        Some(Unit::Base64) => " of base64",
        _ if context.layers().is_some_and(|peeled| peeled.has_gzip()) => " after gzip",
        _ => "",
    };
    let contributors = context.contributors();
    let total: u64 = contributors.iter().map(|(_, bytes)| bytes).sum();
    let largest = contributors.iter().take(3).filter(|(_, bytes)| bytes * 10 >= total.max(size.min));
    let largest: Vec<String> = largest.map(|(name, bytes)| format!("{name} ({} bytes)", grouped(*bytes))).collect();
    let sources = if largest.is_empty() { String::new() } else { format!(", mostly from {}", listed(&largest, 3)) };
    let remedy = match context.size_if_compressed().filter(|compressed| compressed.against(limit) == Verdict::Fits) {
        Some(compressed) => {
            let attribute = context.sink.base64_attribute.as_ref().map(|attribute| format!(" in {attribute}"));
            let key = context.sink.encoding_key.as_ref().map(|key| format!(" and set {}", key.name));
            format!("Compress it with base64gzip(){}, to {compressed}", attribute.or(key).unwrap_or_default())
        }
        None if context.sink.kind == Kind::Payload => "Move part of it to a file that the machine downloads".to_owned(),
        None => "Make it smaller".to_owned(),
    };
    let fact = format!("{} is {size} {}{form}{sources}; {verdict}", context.name, measure.unit);
    Diagnosis { argument: responsible_argument(context, size.min, limit), ..Diagnosis::new(fact, remedy) }
}

/// The caller's argument that supplies the most, if the value would fit without what callers supply.
fn responsible_argument(context: &RuleContext, size: u64, limit: u64) -> Option<Span> {
    let (mut total, mut supplied, mut order) = (0, HashMap::<Span, u64>::new(), Vec::new());
    for text in context.measured_texts() {
        text.for_each_leaf(&mut |piece| {
            total += u128::from(piece.length().min);
            if let Some(&argument) = piece.origin.arguments().first() {
                order.extend((!supplied.contains_key(&argument)).then_some(argument));
                let bytes = supplied.entry(argument).or_default();
                *bytes = bytes.saturating_add(piece.length().min);
            }
        });
    }
    let own = total.saturating_sub(supplied.values().map(|&bytes| u128::from(bytes)).sum());
    let own_share = own as f64 / total as f64;
    order.into_iter().max_by_key(|argument| supplied[argument]).filter(|_| {
        own_share * (size as f64) < context.near_limit * limit as f64
            || size > limit && own_share * (size as f64) <= limit as f64
    })
}
