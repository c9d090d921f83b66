//! The command line of `powershell.exe` and `pwsh`.

use std::ops::Range;

use super::Host;
use crate::document::Document;
use crate::script::{Script, ScriptFault};
use crate::value::{Codec, PieceKind, Text, decode_base64};

/// Each with the shortest abbreviation that PowerShell takes.
const SWITCHES: [(&str, &str); 6] = [
    ("nologo", "nol"),
    ("noexit", "noe"),
    ("noprofile", "nop"),
    ("noninteractive", "noni"),
    ("sta", "sta"),
    ("mta", "mta"),
];
const OPTIONS_WITH_VALUE: [(&str, &str); 9] = [
    ("executionpolicy", "ex"),
    ("ep", "ep"),
    ("windowstyle", "w"),
    ("version", "v"),
    ("inputformat", "i"),
    ("if", "if"),
    ("outputformat", "o"),
    ("of", "of"),
    ("workingdirectory", "wo"),
];

/// What PowerShell is told to run, with the index of the word where that starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    File(usize),
    Command(usize),
    EncodedCommand(usize),
}

/// `None` unless the words start PowerShell, with options that are all understood.
pub fn task<'w>(words: impl IntoIterator<Item = &'w str>) -> Option<(Host, Task)> {
    let mut words = words.into_iter().enumerate();
    let program = words.next()?.1.rsplit(['\\', '/']).next()?;
    let host = match program.to_ascii_lowercase().trim_end_matches(".exe") {
        "powershell" => Host::WindowsPowerShell,
        "pwsh" => Host::Unknown,
        _ => return None,
    };
    loop {
        let (index, word) = words.next()?;
        let Some(option) = word.strip_prefix(['-', '/']) else {
            return match host {
                Host::Unknown => Some((host, Task::File(index))),
                _ => Some((host, Task::Command(index))),
            };
        };
        let option = option.to_ascii_lowercase();
        let is = |&(name, shortest): &(&str, &str)| {
            name.starts_with(&option) && option.starts_with(shortest)
        };
        if SWITCHES.iter().any(is) {
            continue;
        }
        let (index, _) = words.next()?;
        if is(&("file", "f")) {
            return Some((host, Task::File(index)));
        } else if is(&("command", "c")) {
            return Some((host, Task::Command(index)));
        } else if is(&("encodedcommand", "e")) || option == "ec" {
            return Some((host, Task::EncodedCommand(index)));
        } else if !OPTIONS_WITH_VALUE.iter().any(is) {
            return None;
        }
    }
}

/// An argument of `-EncodedCommand`, without the quotes that its caller removes.
pub struct EncodedCommand {
    pub range: Range<usize>,
    pub host: Host,
}

enum Decoded {
    Script(Text),
    /// What it is instead.
    Wrong(&'static str),
    Unknown,
}

impl EncodedCommand {
    /// Those that a PowerShell script passes on.
    pub fn in_powershell(script: &Script) -> Vec<Self> {
        let Some(reading) = script.as_powershell() else {
            return Vec::new();
        };
        let text = &script.document.text;
        let mut found = Vec::new();
        for command in &reading.outline.commands {
            let words = std::iter::once(&command.name).chain(&command.arguments);
            let unquoted = words.map(|word| text[word.clone()].trim_matches(['"', '\'']));
            let Some((host, Task::EncodedCommand(index))) = task(unquoted) else {
                continue;
            };
            let mut range = command.arguments[index - 1].clone();
            let written = &text[range.clone()];
            if written.len() >= 2
                && written.starts_with(['"', '\''])
                && written.ends_with(['"', '\''])
            {
                range = range.start + 1..range.end - 1;
            }
            if !text[range.clone()].contains(['$', '(', '@']) {
                found.push(Self { range, host });
            }
        }
        found
    }

    pub fn script(&self, document: &Document) -> Option<Document> {
        match self.decode(document) {
            Decoded::Script(text) => Some(document.sibling(&text)),
            _ => None,
        }
    }

    pub fn fault(&self, document: &Document) -> Option<ScriptFault> {
        let Decoded::Wrong(instead) = self.decode(document) else {
            return None;
        };
        Some(ScriptFault::new(
            self.range.clone(),
            format!("gives -EncodedCommand {instead}, and PowerShell needs base64 of UTF-16LE"),
            "Use textencodebase64(script, \"UTF-16LE\"), with no single quotes round it",
        ))
    }

    fn decode(&self, document: &Document) -> Decoded {
        let text = document.slice(self.range.clone());
        let Some(first) = text.pieces().first() else {
            return Decoded::Unknown;
        };
        match &first.kind {
            _ if text.pieces().len() > 1 => {}
            PieceKind::Layer(Codec::Base64Utf16, inner) => return Decoded::Script(inner.clone()),
            PieceKind::Layer(Codec::Base64Gzip { .. }, _) => return Decoded::Wrong("gzip"),
            PieceKind::Layer(Codec::Base64, inner) if inner.as_str().is_none() => {
                return Decoded::Wrong("base64 of UTF-8");
            }
            _ => {}
        }
        let Some(known) = text.as_str() else {
            return Decoded::Unknown;
        };
        let Some(bytes) = decode_base64(known) else {
            return Decoded::Wrong("text that is not base64");
        };
        if bytes.starts_with(&[0xfe, 0xff]) || matches!(bytes[..], [0, 1..=127, ..]) {
            return Decoded::Wrong("base64 of big-endian UTF-16");
        }
        if !bytes.contains(&0) && str::from_utf8(&bytes).is_ok() {
            return Decoded::Wrong("base64 of UTF-8");
        }
        let (script, is_lossy) = encoding_rs::UTF_16LE.decode_with_bom_removal(&bytes);
        if is_lossy {
            return Decoded::Unknown;
        }
        let origin = first.origin.clone().with_secrecy(text.summary().secrecy);
        Decoded::Script(Text::computed(&script, origin).with_private_keys_marked())
    }
}
