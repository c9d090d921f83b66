//! A boot payload, taken apart once for all the rules that read it.

use std::cell::OnceCell;

use super::{Content, Crlf, Format, Innermost, Layer, Layers, Part, Receiver, Size, scripts};
use crate::catalog::{Encoding, Guest, PayloadSink, WindowsAgent};
use crate::document::{Document, Node, Placeholders, Reading};
use crate::limits::{self, Limit};
use crate::script::{self, Script, ScriptLanguage};
use crate::value::{Cause, Text, Value};

pub struct BootPayload<'a> {
    pub sink: &'a PayloadSink,
    encoding: Encoding,
    /// The attribute's own value.
    pub text: Text,
    pub layers: Layers,
    /// How many layers the encoding key tells the guest to remove, unless a hole decides.
    pub declared_layers: Option<usize>,
    /// What is under every layer, where the guest is known to act on it.
    pub content: Option<Content>,
    /// What keeps the content from being read, although the guest acts on it.
    content_limit: Option<Limit>,
    pub receiver: Receiver,
    scripts: OnceCell<Vec<Script>>,
}

impl<'a> BootPayload<'a> {
    /// `encoding_key` is the value of the entry that the sink names, or null.
    pub fn new(
        sink: &'a PayloadSink,
        encoding: Encoding,
        text: &Text,
        encoding_key: &Value,
        receiver: Receiver,
        placeholders: &Placeholders,
    ) -> Self {
        let declared_layers = declared_layers(sink, encoding_key);
        let expects_base64 =
            encoding != Encoding::Text || declared_layers.is_some_and(|count| count > 0);
        let layers = Layers::peel(text, expects_base64);
        let is_acted_on = sink.guest != Guest::Data && !receiver.is_displaced;
        let (mut content, mut content_limit) = (None, None);
        if is_acted_on && let Some(inner) = layers.text() {
            match read_content(inner, placeholders) {
                Ok(read) => content = Some(read),
                Err(limit) => content_limit = Some(limit),
            }
        }
        Self {
            sink,
            encoding,
            text: text.clone(),
            layers,
            declared_layers,
            content,
            content_limit,
            receiver,
            scripts: OnceCell::new(),
        }
    }

    /// The layer that the provider or the platform removes.
    pub fn transport(&self) -> Option<&Layer> {
        if self.encoding == Encoding::Text {
            None
        } else {
            self.layers.layers.first()
        }
    }

    /// The layers that reach the guest.
    pub fn delivered_layers(&self) -> &[Layer] {
        &self.layers.layers[usize::from(self.transport().is_some())..]
    }

    /// The format of the whole, if the guest acts on it.
    pub fn format(&self) -> Option<Format> {
        Some(self.content.as_ref()?.whole.format)
    }

    pub fn parts(&self) -> &[Part] {
        self.content.as_ref().map_or(&[], Content::parts)
    }

    pub fn is_for_windows(&self) -> bool {
        self.sink.guest == Guest::Windows
            || self.receiver.is_windows
            || self
                .parts()
                .iter()
                .any(|part| matches!(part.format, Format::Windows | Format::Ec2LaunchTasks))
    }

    /// Whether the machine only keeps the payload, for the user's own programs to read.
    pub fn is_only_stored(&self) -> bool {
        self.sink.windows_agent == WindowsAgent::None && self.is_for_windows()
    }

    pub fn crlf(&self) -> Crlf {
        match (self.receiver.crlf, self.sink.guest) {
            (Some(crlf), _) => crlf,
            (None, Guest::RawScript) => Crlf::Kept,
            (None, _) => Crlf::FirstLineDecides,
        }
    }

    /// The parts that cloud-init acts on, if nothing says that another agent reads the payload.
    pub fn cloud_init_parts(&self) -> &[Part] {
        let has_other_agent = self.is_for_windows()
            || self.receiver.is_bottlerocket
            || self.receiver.machine.has_other_agent();
        if self.sink.guest == Guest::CloudInit && !has_other_agent {
            self.parts()
        } else {
            &[]
        }
    }

    /// Each cloud-config that parses, with its root.
    pub fn cloud_configs(&self) -> impl Iterator<Item = (&Part, &Node)> {
        self.cloud_init_parts()
            .iter()
            .filter_map(|part| Some((part, part.cloud_config()?)))
    }

    /// Whether a whole part is run by a shell.
    pub fn is_shell_script(&self, part: &Part) -> bool {
        scripts::is_run_on_linux(self, part) && script::is_shell(&part.document.text)
    }

    /// Every script, in any language.
    pub fn scripts(&self) -> &[Script] {
        self.scripts.get_or_init(|| scripts::find(self))
    }

    /// The text of each part, and of each script, which may be decoded from a part.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let parts = self.parts().iter().map(|part| &part.document);
        let scripts = self.scripts().iter().map(|script| &script.document);
        parts.chain(scripts).map(|document| document.text.as_str())
    }

    pub fn scripts_in(&self, language: ScriptLanguage) -> impl Iterator<Item = &Script> {
        let scripts = self.scripts().iter();
        scripts.filter(move |script| script.language == language)
    }

    /// The size after gzip, where the guest could unpack it and it is not compressed yet.
    pub(super) fn size_if_compressed(&self) -> Option<Size> {
        let guest_unpacks_it = match self.format()? {
            Format::CloudConfig | Format::Script | Format::Mime | Format::OtherCloudInit => true,
            _ => self.sink.guest == Guest::Script,
        };
        let can_be_compressed =
            self.sink.takes_gzip && !self.receiver.is_service && !self.is_for_windows();
        if !can_be_compressed || !guest_unpacks_it || self.layers.has_gzip() {
            return None;
        }
        let holes = Value::from(self.text.clone()).holes();
        if holes
            .iter()
            .any(|hole| matches!(hole.cause, Cause::Limit(_)))
        {
            return None;
        }
        Some(Size::compressed(self.layers.text()?, true))
    }

    /// The limits that kept the rules from reading the payload to the end.
    pub fn limits_reached(&self) -> Vec<Limit> {
        let mut limits = Vec::from_iter(self.content_limit);
        if let Innermost::Unread(limit) = self.layers.innermost {
            limits.push(limit);
        }
        if let Some(content) = &self.content
            && let Some(archive) = &content.archive
        {
            limits.extend(&archive.limits_reached);
        }
        limits.extend(self.scripts().iter().filter_map(Script::limit_reached));
        for (_, config) in self.cloud_configs() {
            limits.extend(config.items_of("write_files").filter_map(unread_content));
        }
        for part in self
            .cloud_init_parts()
            .iter()
            .filter(|part| part.format == Format::CloudConfig)
        {
            if let Reading::CutShort(limit) = part.as_yaml() {
                limits.push(*limit);
            }
        }
        limits.extend(self.parts().iter().filter_map(Part::json_limit));
        limits
    }
}

fn read_content(text: &Text, placeholders: &Placeholders) -> Result<Content, Limit> {
    let document = Document::new(text, placeholders);
    if document.text.len() > limits::PARSED_BYTES {
        return Err(Limit::ParsedSize);
    }
    let content = Content::new(document);
    if content.parts().len() > limits::PARTS {
        return Err(Limit::Parts);
    }
    Ok(content)
}

/// The limit that keeps the content of an encoded file from being read.
fn unread_content(file: &Node) -> Option<Limit> {
    file.get("encoding")?;
    let content = file.get("content")?.content()?;
    let text = content.slice(0..content.text.trim_end().len());
    match Layers::peel(&text, true).innermost {
        Innermost::Unread(limit) => Some(limit),
        Innermost::Text(inner) if inner.length().min > limits::PARSED_BYTES as u64 => {
            Some(Limit::ParsedSize)
        }
        _ => None,
    }
}

fn declared_layers(sink: &PayloadSink, given: &Value) -> Option<usize> {
    let Some(key) = &sink.encoding_key else {
        return Some(0);
    };
    if given.is_null() {
        return Some(0);
    }
    let given = given.as_str()?.trim().to_owned();
    if key.gzip.contains(&given) {
        Some(2)
    } else if key.base64.contains(&given) {
        Some(1)
    } else {
        Some(0)
    }
}
