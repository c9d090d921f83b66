//! What a rule looks at: one variant of a sink's value, taken apart once for all rules.

use std::cell::OnceCell;

use crate::catalog::{Encoding, Guest, Kind, Role, Sink, SizeLimit, Unit};
use crate::document::{Document, Node, Placeholders, Reading};
use crate::payload::{Content, Format, Layer, Layers, Part, Size, is_evidently_not_base64};
use crate::source::{Sources, Span};
use crate::value::{self, Step, Text, Value};
use crate::workspace::Release;

/// Other values that a verdict depends on. They take the same side of every unknown condition as the sink's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RelatedValue {
    /// The entry that names the encoding.
    EncodingKey,
    /// A tuple of what else counts towards a total.
    Shared,
    /// A tuple of the keys that come earlier in the same list.
    EarlierKeys,
    CustomImage,
    /// The image type of a resource that uses this one in that role, in a tuple of one; or null if none does.
    UsedBy(Role),
    /// A tuple of the public keys that a Harvester machine names.
    MachineKeys,
    /// The user that Harvester's provider adds.
    MachineUser,
    /// A Harvester machine's inline user data, which the provider may append to.
    InlineUserData,
    /// Its user data in any other form. Null with no `cloudinit` block at all.
    OtherUserData,
    /// Set if the value is under a Secret's `data`, from which Kubernetes removes one layer.
    SecretData,
}

pub struct RuleContext<'a> {
    pub sink: &'a Sink,
    /// Such as `user_data of aws_instance.web`.
    pub name: &'a str,
    /// The sink's expression.
    pub span: Span,
    /// It holds no choice, but may be null, unknown or failed.
    pub value: &'a Value,
    pub companions: &'a [(RelatedValue, Value)],
    pub release: Option<&'a Release>,
    /// The share of a limit from which a payload is near it.
    pub near_limit: f64,
    /// For the names and text of files that were read on the way.
    pub sources: &'a Sources,
    pub parsed: Parsed,
}

#[derive(Default)]
pub struct Parsed {
    placeholders: Placeholders,
    text: OnceCell<Option<Text>>,
    layers: OnceCell<Option<Layers>>,
    content: OnceCell<Option<Content>>,
}

/// A sink's size, in the unit of its limit.
pub struct Measure {
    pub size: Size,
    pub limit: Option<SizeLimit>,
    pub unit: &'static str,
}

impl RuleContext<'_> {
    pub fn companion(&self, wanted: RelatedValue) -> Option<&Value> {
        self.companions.iter().find(|(role, value)| *role == wanted && !value.is_null()).map(|(_, value)| value)
    }

    /// The image types of the resources that use this one in a role.
    pub fn users(&self, role: Role) -> impl Iterator<Item = &Value> {
        self.companions
            .iter()
            .filter(move |(given, _)| *given == RelatedValue::UsedBy(role))
            .filter_map(|(_, user)| user.as_items()?.first())
    }

    /// The value as a string.
    pub fn text(&self) -> Option<&Text> {
        self.parsed.text.get_or_init(|| self.value.to_text().ok().filter(|_| self.sink.kind != Kind::Total)).as_ref()
    }

    pub fn layers(&self) -> Option<&Layers> {
        let peel = || {
            let expects_base64 =
                self.sink.encoding != Encoding::Text || self.declared_layers().is_some_and(|count| count > 0);
            Some(Layers::peel(self.text().filter(|_| self.sink.kind == Kind::Payload)?, expects_base64))
        };
        self.parsed.layers.get_or_init(peel).as_ref()
    }

    /// How many layers the encoding key tells the guest to remove, unless a hole decides.
    pub fn declared_layers(&self) -> Option<usize> {
        let (Some(key), Some(given)) = (&self.sink.encoding_key, self.companion(RelatedValue::EncodingKey)) else {
            return Some(0);
        };
        let given = given.as_str()?.trim();
        let is_among = |values: &[String]| values.iter().any(|value| value == given);
        Some(if is_among(&key.gzip) { 2 } else { usize::from(is_among(&key.base64)) })
    }

    /// The layer that the provider or the platform removes.
    pub fn transport(&self) -> Option<&Layer> {
        self.layers()?.layers.first().filter(|_| self.sink.encoding != Encoding::Text)
    }

    /// The layers that reach the guest.
    pub fn delivered_layers(&self) -> &[Layer] {
        self.layers().map_or(&[], |peeled| &peeled.layers[usize::from(self.transport().is_some())..])
    }

    /// What is under every layer, where the guest is known to act on it.
    pub fn content(&self) -> Option<&Content> {
        let read =
            || Some(Content::new(self.document(self.layers()?.text().filter(|_| self.sink.guest != Guest::Data)?)));
        self.parsed.content.get_or_init(read).as_ref()
    }

    /// A document that can be compared with the others of this value.
    pub fn document(&self, text: &Text) -> Document {
        Document::new(text, &self.parsed.placeholders)
    }

    /// Whether a whole part is run by a shell.
    pub fn is_shell_script(&self, part: &Part) -> bool {
        let runs_anything = matches!(self.sink.guest, Guest::Script | Guest::RawScript)
            && matches!(part.format, Format::Undeclared | Format::Hidden);
        (part.format == Format::Script || runs_anything)
            && !self.is_for_windows()
            && crate::script::is_shell(&part.document.text)
    }

    pub fn scripts(&self) -> Vec<&Document> {
        let whole = self.parts().iter().filter(|part| self.is_shell_script(part)).map(|part| &*part.document);
        whole.chain(self.cloud_configs().flat_map(|(_, config)| crate::script::in_cloud_config(config))).collect()
    }

    pub fn parts(&self) -> &[Part] {
        self.content().map_or(&[], Content::parts)
    }

    fn has_image(&self, prefix: &str) -> bool {
        self.users(Role::EksNodeGroup).any(|image| image.as_str().is_some_and(|name| name.starts_with(prefix)))
    }

    pub fn is_for_windows(&self) -> bool {
        self.sink.guest == Guest::Windows
            || self.has_image("WINDOWS")
            || self.parts().iter().any(|part| part.format == Format::Windows)
    }

    pub fn is_for_bottlerocket(&self) -> bool {
        self.has_image("BOTTLEROCKET")
    }

    /// The parts that cloud-init acts on, if nothing says that another agent reads the payload.
    pub fn cloud_init_parts(&self) -> &[Part] {
        if self.sink.guest == Guest::CloudInit && !self.is_for_windows() && !self.is_for_bottlerocket() {
            self.parts()
        } else {
            &[]
        }
    }

    pub fn cloud_configs(&self) -> impl Iterator<Item = (&Part, &Node)> {
        self.cloud_init_parts().iter().filter_map(|part| Some((part, part.cloud_config()?)))
    }

    /// A limit that kept the rules from reading a payload to the end.
    pub fn limit_reached(&self) -> Option<crate::limits::Limit> {
        if let crate::payload::Innermost::Unread(limit) = self.layers()?.body {
            return Some(limit);
        }
        let mut configs = self.cloud_init_parts().iter().filter(|part| part.format == Format::CloudConfig);
        configs.find_map(|part| match part.as_yaml() {
            Reading::CutShort(limit) => Some(*limit),
            _ => None,
        })
    }

    /// Whether the value is nothing but the default of a root module's variable.
    pub fn is_wholly_default(&self) -> bool {
        let Some(text) = self.text().filter(|text| !text.is_empty()) else {
            return self.value.origin.has(Step::Default);
        };
        let mut is_default = true;
        text.for_each_leaf(&mut |piece| is_default &= piece.origin.has(Step::Default));
        is_default
    }

    /// Every string that counts towards the limit.
    pub fn measured_texts(&self) -> Vec<Text> {
        fn collect(value: &Value, texts: &mut Vec<Text>) {
            match value.known_entries() {
                Some(entries) => entries.iter().filter(|(_, entry)| !entry.is_null()).for_each(|(key, entry)| {
                    texts.push(Text::computed(key, value::Origin::default()));
                    collect(entry, texts);
                }),
                None => value.as_items().unwrap_or_default().iter().for_each(|item| collect(item, texts)),
            }
            texts.extend(
                value
                    .as_hole()
                    .map(|hole| Text::hole(hole.derive("rest"), value.origin.clone()))
                    .filter(|_| value.as_text().is_none()),
            );
            texts.extend(value.to_text().ok().filter(|_| !matches!(value.kind, value::Kind::Unknown(_))));
        }
        let mut texts: Vec<Text> = self.text().into_iter().cloned().collect();
        if self.sink.kind == Kind::Total {
            [self.value]
                .into_iter()
                .chain(self.companion(RelatedValue::Shared))
                .for_each(|value| collect(value, &mut texts));
        }
        texts.extend(crate::platforms::harvester::appended(self));
        texts
    }

    pub fn measure(&self) -> Option<Measure> {
        let texts = self.measured_texts();
        let mut written = texts.iter().map(Size::of).reduce(|sum, next| sum + next)?;
        let unit = self
            .sink
            .limit
            .map_or(if self.sink.encoding == Encoding::Text { Unit::Written } else { Unit::Decoded }, |limit| {
                limit.unit
            });
        let may_be_encoded = self.sink.encoding != Encoding::Text && !texts.iter().any(is_evidently_not_base64);
        if texts.len() > 1 && self.sink.appends_keys {
            written.max = None;
        }
        let size = match (unit, self.transport()) {
            (Unit::Written, _) => written,
            (Unit::Decoded, Some(layer)) => layer.inner_size,
            (Unit::Base64, Some(layer)) => layer.inner_size.encoded(),
            (Unit::Decoded, None) if may_be_encoded => Size { max: written.max, ..written.decoded() },
            (Unit::Base64, None) if may_be_encoded => Size { max: written.encoded().max, ..written },
            (Unit::Decoded, None) => written,
            (Unit::Base64, None) => written.encoded(),
        };
        Some(Measure { size, limit: self.sink.limit, unit: if unit == Unit::Base64 { "characters" } else { "bytes" } })
    }

    /// The size in the limit's unit after gzip, where the guest could unpack it and it is not compressed yet.
    pub fn size_if_compressed(&self) -> Option<Size> {
        let peeled = self.layers().filter(|peeled| self.sink.gzip && !peeled.has_gzip())?;
        if self.value.holes().iter().any(|hole| matches!(hole.cause, value::Cause::Limit(_))) {
            return None;
        }
        let is_unpacked = match self.content()?.whole.format {
            Format::CloudConfig | Format::Script | Format::Mime | Format::OtherCloudInit => true,
            _ => self.sink.guest == Guest::Script,
        };
        // EKS and Batch read the archive themselves.
        let has_user = [Role::EksNodeGroup, Role::Batch].iter().any(|role| self.users(*role).next().is_some());
        let compressed = (is_unpacked && !has_user && !self.is_for_windows())
            .then(|| peeled.text().map(|text| Size::compressed(text, true)))??;
        let is_decoded =
            self.sink.base64_attribute.is_some() || self.sink.limit.is_none_or(|limit| limit.unit == Unit::Decoded);
        Some(if is_decoded { compressed } else { compressed.encoded() })
    }

    /// The files that supply most of the text, largest first.
    pub fn contributors(&self) -> Vec<(&str, u64)> {
        let bytes = crate::payload::contributors(&self.measured_texts());
        let mut files: Vec<_> =
            bytes.into_iter().map(|(file, bytes)| (self.sources.file(file).name.as_str(), bytes)).collect();
        files.sort_by_key(|&(name, bytes)| (std::cmp::Reverse(bytes), name));
        files
    }
}
