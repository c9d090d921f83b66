//! JSON whose keys keep their order, and how Go writes it.

use crate::eval::functions::escaped_for_json;
use crate::value::{Bounds, Charset, Hole, Origin, Step, Text, TextBuilder};

#[derive(Clone)]
pub struct JsonNode {
    pub kind: JsonKind,
    /// Where its quotes or brackets come from.
    pub origin: Origin,
}

#[derive(Clone)]
pub enum JsonKind {
    String(Text),
    /// A number or a keyword.
    Word(Text),
    /// Any value. In an array, any number of them.
    Unknown(Text),
    Array(Vec<JsonNode>),
    Object(Vec<(JsonNode, JsonNode)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Indented,
    Minified,
}

impl JsonNode {
    pub fn new(kind: JsonKind, origin: &Origin) -> Self {
        Self {
            kind,
            origin: origin.clone().without_secrecy(),
        }
    }

    pub fn string(text: Text, origin: &Origin) -> Self {
        Self::new(JsonKind::String(text), origin)
    }

    pub fn computed(text: &str, origin: &Origin) -> Self {
        Self::string(
            Text::computed(text, origin.clone().without_secrecy()),
            origin,
        )
    }

    /// What stands for members that are not known, and that may be none.
    pub fn unknown(cause: &Hole, origin: &Origin) -> Self {
        let hole = cause.derive("policy").into_text(Bounds::ANY, Charset::Any);
        Self::new(JsonKind::Unknown(Text::hole(hole, origin.clone())), origin).unsure()
    }

    /// The same for the entries of an object.
    pub fn unknown_entries(cause: &Hole, origin: &Origin) -> (Self, Self) {
        let key = cause.derive("key").into_text(Bounds::ANY, Charset::Any);
        let key = Self::string(Text::hole(key, origin.clone()), origin);
        (key.unsure(), Self::unknown(cause, origin))
    }

    pub fn as_text(&self) -> Option<&Text> {
        match &self.kind {
            JsonKind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text()?.as_str()
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, JsonKind::Unknown(_))
    }

    pub fn get(&self, key: &str) -> Option<&JsonNode> {
        let JsonKind::Object(entries) = &self.kind else {
            return None;
        };
        let (_, value) = entries.iter().find(|(own, _)| own.as_str() == Some(key))?;
        Some(value)
    }

    pub fn is_sure(&self) -> bool {
        !self.origin.has(Step::MayBeDropped)
    }

    /// The same, marked throughout as something that the provider may leave out.
    pub fn unsure(&self) -> Self {
        let text = |text: &Text| text.map_origins(&mut unsure_origin);
        let kind = match &self.kind {
            JsonKind::String(own) => JsonKind::String(text(own)),
            JsonKind::Word(own) => JsonKind::Word(text(own)),
            JsonKind::Unknown(own) => JsonKind::Unknown(text(own)),
            JsonKind::Array(items) => JsonKind::Array(items.iter().map(Self::unsure).collect()),
            JsonKind::Object(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, value)| (key.unsure(), value.unsure()));
                JsonKind::Object(entries.collect())
            }
        };
        Self::new(kind, &unsure_origin(&self.origin))
    }

    pub fn write(&self, layout: Layout) -> Text {
        let mut writer = GoWriter {
            out: TextBuilder::default(),
            layout,
        };
        writer.value(self, 0);
        writer.out.finish()
    }
}

pub fn unsure_origin(origin: &Origin) -> Origin {
    if origin.has(Step::MayBeDropped) {
        origin.clone()
    } else {
        origin.then(&Step::MayBeDropped)
    }
}

/// An entry with a key of the provider's own, which is no surer than its value.
pub fn entry(key: &str, origin: &Origin, value: JsonNode) -> (JsonNode, JsonNode) {
    let key = JsonNode::computed(key, origin);
    if value.is_unknown() {
        (key.unsure(), value)
    } else {
        (key, value)
    }
}

struct GoWriter {
    out: TextBuilder,
    layout: Layout,
}

impl GoWriter {
    fn value(&mut self, json: &JsonNode, depth: usize) {
        let origin = &json.origin;
        match &json.kind {
            JsonKind::String(text) => {
                self.out.push_str("\"", origin);
                self.out.append_merging(&escaped_for_json(text));
                self.out.push_str("\"", origin);
            }
            JsonKind::Word(text) | JsonKind::Unknown(text) => self.out.append(text),
            JsonKind::Array(items) => {
                let members = items.iter().map(|item| (item, None));
                self.collection(["[", "]"], members, origin, depth);
            }
            JsonKind::Object(entries) => {
                let members = entries.iter().map(|(key, value)| (key, Some(value)));
                self.collection(["{", "}"], members, origin, depth);
            }
        }
    }

    /// Each member is an item, or a key with its value.
    fn collection<'j>(
        &mut self,
        [opening, closing]: [&str; 2],
        members: impl Iterator<Item = (&'j JsonNode, Option<&'j JsonNode>)>,
        origin: &Origin,
        depth: usize,
    ) {
        self.out.push_str(opening, origin);
        let mut is_first = true;
        let mut follows_sure_member = false;
        for (first, value) in members {
            let own = &first.origin;
            if follows_sure_member {
                self.out.push_str(",", own);
            } else if !is_first {
                self.out.push_str(",", &unsure_origin(own));
            }
            self.new_line(depth + 1, own);
            self.value(first, depth + 1);
            if let Some(value) = value {
                let colon = if self.layout == Layout::Indented {
                    ": "
                } else {
                    ":"
                };
                self.out.push_str(colon, own);
                self.value(value, depth + 1);
            }
            is_first = false;
            follows_sure_member |= first.is_sure();
        }
        if !is_first {
            self.new_line(depth, origin);
        }
        self.out.push_str(closing, origin);
    }

    fn new_line(&mut self, depth: usize, origin: &Origin) {
        if self.layout == Layout::Indented {
            const LINE_START: &str = "\n              ";
            let usual = depth.min(LINE_START.len() / 2);
            self.out.push_str(&LINE_START[..1 + 2 * usual], origin);
            for _ in usual..depth {
                self.out.push_str("  ", origin);
            }
        }
    }
}
