//! The providers that render Ignition's JSON: `ct` and `ignition`.
//!
//! The JSON itself is a hole. What is known is its specification, and a lower bound on its length
//! from the files and units that it must hold.

use std::collections::BTreeMap;

use super::framed;
use crate::document::{Document, Node, Placeholders, YamlDialect, is_hole, read_yaml};
use crate::eval::{Evaluated, Evaluator, Instance};
use crate::value::{
    Bounds, Charset, Hole, Material, Origin, Text, Value, base64_length, gzip_length,
};

/// A shorter config comes near no limit, and is not worth parsing.
const SHORTEST_MEASURED: u64 = 1_024;

/// Butane compresses a file with Go's best level, which can be well below ours.
const LEAST_GZIP_PERCENT: u64 = 80;

impl<'w> Evaluator<'w> {
    /// From `internal/data_config.go` of poseidon/terraform-provider-ct.
    pub(super) fn ct_config(&mut self, source: &Instance<'w>, computed: Hole) -> Evaluated {
        let mut argument = |name| self.argument_of(&source.definition, name, &source.env);
        let content = argument("content")?;
        let snippets = argument("snippets")?;
        let pretty = argument("pretty_print")?;
        let is_compact = pretty.is_null() || pretty.as_bool() == Some(false);
        let opening = if is_compact { "{\"ignition\":" } else { "{" };
        self.charge_for(&content);
        self.charge_for(&snippets);

        let specification = content.as_text().and_then(specification);
        let snippets = snippets.as_items().unwrap_or_default();
        let configs = std::iter::once(&content).chain(snippets);
        let length = least_length(configs.filter_map(Value::as_text), specification == Some(2));
        let hole = Hole {
            material: specification.map(|specification| Material::Ignition { specification }),
            ..computed.into_text(Bounds::at_least(length), Charset::Any)
        };
        let text = framed(opening, hole, "}", &Origin::at(source.definition.header()));
        content
            .map_sides(&mut |_| text.clone().into())
            .into_result()
    }

    /// From `ignition/` of community-terraform-providers/terraform-provider-ignition, whose release
    /// 2 moved to specification 3.
    pub(super) fn ignition_config(&mut self, source: &Instance<'w>, computed: Hole) -> Evaluated {
        let mut length = 0_u64;
        for list in ["files", "systemd"] {
            let items = self.argument_of(&source.definition, list, &source.env)?;
            for item in items.as_items().unwrap_or_default() {
                // Literal JSON is rewritten, and may shrink.
                let rendered = item.as_text().and_then(Text::as_hole).or(item.as_hole());
                length = length.saturating_add(rendered.map_or(0, |hole| hole.length.min));
            }
        }
        let root = &self.root().folder;
        let release = self
            .workspace
            .provider_release(root, "ignition", &mut Vec::new());
        let specification = release.map(|release| if release.version.major < 2 { 2 } else { 3 });
        let hole = Hole {
            material: specification.map(|specification| Material::Ignition { specification }),
            ..computed.into_text(Bounds::at_least(length), Charset::Any)
        };
        let origin = Origin::at(source.definition.header());
        Ok(framed("{\"ignition\":", hole, "}", &origin).into())
    }

    /// An `ignition_file`, whose content goes into base64, or an `ignition_systemd_unit`.
    pub(super) fn ignition_entry(&mut self, source: &Instance<'w>, computed: Hole) -> Evaluated {
        let definition = &source.definition;
        let least = |value: &Value| value.as_text().map_or(0, |text| text.length().min);
        let mut length = 0_u64;
        if definition.expr("content").is_some() {
            length = least(&self.argument_of(definition, "content", &source.env)?);
        }
        for kind in ["content", "contents"] {
            for block in definition
                .blocks(kind)
                .into_iter()
                .filter(|block| !block.is_dynamic())
            {
                for attribute in &block.body.attributes {
                    let value = self.eval(&attribute.value, &source.env)?;
                    length = length.saturating_add(match &*attribute.name {
                        "content" => base64_length(least(&value)),
                        "source" => least(&value),
                        _ => 0,
                    });
                }
            }
        }
        let hole = computed.into_text(Bounds::at_least(length), Charset::Any);
        Ok(Text::hole(hole, Origin::at(definition.header())).into())
    }
}

/// A config with a `variant` is Butane. One without is a Container Linux Config.
fn specification(config: &Text) -> Option<u8> {
    let document = Document::new(config, &Placeholders::default());
    let mut lines = document.text.lines().map(str::trim_start);
    if document.text.contains("variant") {
        return lines.any(|line| line.starts_with("variant:")).then_some(3);
    }
    (!lines.any(|line| line.starts_with(is_hole))).then_some(2)
}

/// A later config replaces an entry of the same name, so each name counts once, at its least.
fn least_length<'t>(configs: impl Iterator<Item = &'t Text>, is_uncompressed: bool) -> u64 {
    let configs: Vec<&Text> = configs.collect();
    if configs
        .iter()
        .map(|config| config.length().min)
        .sum::<u64>()
        < SHORTEST_MEASURED
    {
        return 0;
    }
    let placeholders = Placeholders::default();
    let mut lengths: BTreeMap<String, u64> = BTreeMap::new();
    let mut count = |name: Option<&Node>, length: u64| {
        if let Some(name) = name.and_then(Node::text) {
            let least = lengths.entry(name.to_owned()).or_insert(length);
            *least = length.min(*least);
        }
    };
    for config in configs {
        let document = Document::new(config, &placeholders).into();
        let reading = read_yaml(&document, YamlDialect::Libyaml);
        let section = |name| reading.root().and_then(|root| root.get(name)).into_iter();
        for unit in section("systemd").flat_map(|systemd| systemd.items_of("units")) {
            let parts = std::iter::once(unit).chain(unit.items_of("dropins"));
            let lengths = parts.map(|part| known_text(part.get("contents")).len() as u64);
            count(unit.get("name"), lengths.sum());
        }
        for file in section("storage").flat_map(|storage| storage.items_of("files")) {
            let inline = known_text(
                file.get("contents")
                    .and_then(|contents| contents.get("inline")),
            );
            count(file.get("path"), data_url_length(&inline, is_uncompressed));
        }
    }
    lengths.values().sum()
}

fn known_text(node: Option<&Node>) -> String {
    node.and_then(Node::text)
        .unwrap_or_default()
        .replace(is_hole, "")
}

/// Butane takes the shortest of three encodings (`base/util/url.go` of coreos/butane).
fn data_url_length(content: &str, is_uncompressed: bool) -> u64 {
    let length = content.len() as u64;
    if is_uncompressed {
        // White space and quotes become three bytes each.
        return length + 2 * content.matches([' ', '\n', '"']).count() as u64;
    }
    let compressed = base64_length(gzip_length(content, false));
    length.min(compressed * LEAST_GZIP_PERCENT / 100)
}
