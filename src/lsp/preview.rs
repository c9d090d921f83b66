//! The payloads that a file is part of, and one of them rendered.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::requests::AskedFile;
use super::results::share_of_limit;
use crate::engine::{Analysis, PayloadKind, ProbedCall, RenderForm, Rendering, WorkUnit};
use crate::payload::view::Sensitive;
use crate::payload::{Format, Verdict};

pub const METHOD: &str = "tfpayload/preview";
pub const COMMAND: &str = "tfpayload.preview";

#[derive(Serialize)]
struct PreviewChoice<'a> {
    id: String,
    address: String,
    attribute: String,
    environment: Option<&'a str>,
    module: String,
    #[serde(skip)]
    unit: &'a WorkUnit,
}

impl<'a> PreviewChoice<'a> {
    fn new(unit: &'a WorkUnit, module: &str, address: &str, attribute: &str) -> Self {
        let environment = unit.environment_name();
        Self {
            id: json!([module, environment, address, attribute]).to_string(),
            address: address.to_owned(),
            attribute: attribute.to_owned(),
            environment,
            module: module.to_owned(),
            unit,
        }
    }
}

/// If the wanted choice is gone, the first stands in for it.
pub fn of(asked: &AskedFile, wanted: Option<&str>) -> Option<Value> {
    let position_in = |choices: &[PreviewChoice]| {
        let mut ids = choices.iter().map(|choice| choice.id.as_str());
        ids.position(|id| Some(id) == wanted).unwrap_or(0)
    };
    let choices = payloads(asked);
    if let Some(chosen) = choices.get(position_in(&choices)) {
        return Some(answer(&choices, chosen, render(asked, chosen)));
    }
    let (choices, mut renderings): (Vec<_>, Vec<_>) = calls(asked).into_iter().unzip();
    let position = position_in(&choices);
    let chosen = choices.get(position)?;
    Some(answer(&choices, chosen, renderings.swap_remove(position)))
}

/// The nearest first. A caller's payload comes before that of the module by itself.
fn payloads<'a>(asked: &AskedFile<'a>) -> Vec<PreviewChoice<'a>> {
    let path = &asked.file.path;
    let mut ranked = Vec::new();
    for (unit, results) in asked.project.units.fresh() {
        let is_input = unit
            .environment()
            .is_some_and(|it| it.files().contains(path));
        for payload in &results.places {
            let distance = payload.distance(path, asked.offset);
            let Some(distance) = distance.or(is_input.then_some(usize::MAX)) else {
                continue;
            };
            let rank = (
                distance,
                payload.kind != PayloadKind::Payload,
                !payload.is_called,
            );
            let choice =
                PreviewChoice::new(unit, &payload.module, &payload.address, &payload.attribute);
            ranked.push((rank, choice));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut seen = HashSet::new();
    ranked.retain(|(_, choice)| seen.insert(choice.id.clone()));
    ranked.into_iter().map(|(_, choice)| choice).collect()
}

/// A template that is part of no payload is shown as each of its calls renders it.
fn calls<'a>(asked: &AskedFile<'a>) -> Vec<(PreviewChoice<'a>, Result<Rendering, String>)> {
    let render = |call: &mut ProbedCall| (call.place(), call.render());
    let mut found: Vec<(PreviewChoice, _)> = Vec::new();
    for (unit, (place, rendering)) in asked.ask_calls(render) {
        let caller = &asked.session.sources().file(place.file).name;
        let module = asked.module_of(unit);
        let is_sibling = |(other, _): &&(PreviewChoice, _)| {
            other.address == *caller
                && other.module == module
                && other.environment == unit.environment_name()
        };
        let name = format!("call {}", found.iter().filter(is_sibling).count() + 1);
        found.push((PreviewChoice::new(unit, &module, caller, &name), rendering));
    }
    found
}

fn render(asked: &AskedFile, choice: &PreviewChoice) -> Result<Rendering, String> {
    let discovery = &asked.project.discovery;
    let sinks = asked
        .session
        .sinks(choice.unit, discovery, &mut Analysis::default());
    let sink = sinks
        .iter()
        .find(|sink| sink.address() == choice.address && sink.attribute() == choice.attribute)
        .ok_or("it has no text of its own")?;
    let rendering = sink.render(RenderForm::Decoded, Sensitive::Masked);
    rendering.map_err(|problems| {
        let messages: Vec<String> = problems.into_iter().map(|it| it.message).collect();
        messages.join("\n")
    })
}

fn answer(
    choices: &[PreviewChoice],
    chosen: &PreviewChoice,
    rendering: Result<Rendering, String>,
) -> Value {
    let rendering = match rendering {
        Ok(rendering) => rendering,
        Err(why) => {
            return json!({
                "choices": choices,
                "id": chosen.id,
                "text": format!("There is nothing to show: {why}\n"),
                "language": "plaintext",
                "size": "The size is not known",
                "limit": null,
                "bytes": 0,
                "isOverLimit": false,
                "conditions": [],
                "error": why,
            });
        }
    };
    let text = String::from_utf8_lossy(&rendering.bytes);
    let (size, limit) = (rendering.size.map(|(size, _)| size), rendering.limit);
    let sentence = match rendering.size {
        Some((size, unit)) => share_of_limit(size, unit, limit),
        None => "The size is not known".to_owned(),
    };
    let verdict = size.zip(limit).map(|(size, limit)| size.against(limit));
    json!({
        "choices": choices,
        "id": chosen.id,
        "language": language_of(&text),
        "text": text,
        "size": sentence,
        "limit": limit,
        "bytes": size.map_or(0, |size| size.min),
        "isOverLimit": verdict == Some(Verdict::Exceeds),
        "conditions": rendering.conditions,
    })
}

fn language_of(text: &str) -> &'static str {
    let start = text.trim_start();
    let first_line = start.lines().next().unwrap_or_default();
    match Format::of(text) {
        Format::Script if first_line.contains("pwsh") => "powershell",
        Format::Script if first_line.contains("sh") => "shellscript",
        Format::OtherCloudInit if first_line.starts_with("#cloud-boothook") => "shellscript",
        Format::OtherCloudInit if text.contains("#cloud-config") => "yaml",
        Format::Windows if text.contains("<powershell>") || start.starts_with("#ps1") => {
            "powershell"
        }
        format if format.is_yaml() => "yaml",
        format if format.is_toml() => "toml",
        _ if start.starts_with('{') => "json",
        _ => "plaintext",
    }
}
