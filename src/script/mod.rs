//! The scripts that a payload holds, each as a document of its own that leads back to the source.

pub mod cloud_config;
pub mod cmd;
pub mod expansions;
mod fault;
mod insertions;
pub mod powershell;
pub mod shell;

pub use fault::ScriptFault;
pub use shell::interpreter::is_shell;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use crate::document::Document;
use crate::limits::{self, Limit};
use shell::{ParsedExtent, ShellTree};

pub struct Script {
    pub language: ScriptLanguage,
    pub document: Rc<Document>,
    pub place: ScriptPlace,
    /// A hole may add commands, at a place that is not known.
    pub has_gaps: bool,
    pub host: powershell::Host,
    pub launch: Launch,
    as_shell: OnceCell<shell::ShellReading>,
    as_powershell: OnceCell<powershell::PowerShellReading>,
    as_cmd: OnceCell<cmd::CmdReading>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScriptLanguage {
    Shell,
    PowerShell,
    /// The batch language of `cmd.exe`.
    Cmd,
    /// Its first line names some other interpreter.
    Other,
}

/// Where a script stands in its payload, which decides what runs it.
#[derive(Clone, Debug, PartialEq)]
pub enum ScriptPlace {
    /// The whole payload, or a whole part of it.
    Payload,
    /// The entries under this key of a cloud-config, which cloud-init joins into one script.
    Commands(&'static str),
    /// A file that the payload writes, with its path if that may be shown.
    File(Option<String>),
    /// The argument of a command such as `sh -c`.
    Argument,
    /// The whole payload, which `cmd.exe /c` runs as one line.
    CommandLine,
    /// What follows PowerShell's `-Command`, after `cmd.exe` and Windows have removed their quotes.
    CommandOption,
    /// What PowerShell's `-EncodedCommand` decodes to.
    EncodedCommand,
}

/// How a script comes to run.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The shell that reads it, whatever its first line says.
    pub shell: Option<String>,
    pub timing: Timing,
    /// Another script starts it, and only in some cases.
    pub is_conditional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Timing {
    /// Nothing in the payload is seen to start it, so it may be there for people to run.
    Unknown,
    /// It runs in the background or as a service, with nobody watching.
    Detached,
    /// The agent waits for it to end.
    Awaited,
}

impl ScriptLanguage {
    pub fn of_windows_file(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        match extension.to_ascii_lowercase().as_str() {
            "ps1" | "psm1" => Some(Self::PowerShell),
            "cmd" | "bat" => Some(Self::Cmd),
            _ => None,
        }
    }

    /// Going by the first line. A script that names no interpreter is left to the shell.
    pub fn of(script: &str) -> Self {
        if is_shell(script) {
            Self::Shell
        } else {
            Self::Other
        }
    }
}

impl Script {
    pub fn new(language: ScriptLanguage, document: Rc<Document>, place: ScriptPlace) -> Self {
        let timing = match place {
            ScriptPlace::File(_) | ScriptPlace::Argument => Timing::Unknown,
            _ => Timing::Awaited,
        };
        let launch = Launch {
            shell: None,
            timing,
            is_conditional: false,
        };
        Self {
            launch,
            language,
            document,
            place,
            has_gaps: false,
            host: powershell::Host::Unknown,
            as_shell: OnceCell::new(),
            as_powershell: OnceCell::new(),
            as_cmd: OnceCell::new(),
        }
    }

    pub fn run_by(self, host: powershell::Host) -> Self {
        Self { host, ..self }
    }

    fn is_too_large(&self) -> bool {
        self.document.text.len() > limits::SCRIPT_BYTES
    }

    /// `None` for a script in another language, or past the size limit.
    pub fn as_powershell(&self) -> Option<&powershell::PowerShellReading> {
        if self.language != ScriptLanguage::PowerShell || self.is_too_large() {
            return None;
        }
        Some(self.as_powershell.get_or_init(|| powershell::read(self)))
    }

    /// `None` for a script in another language, or past the size limit.
    pub fn as_cmd(&self) -> Option<&cmd::CmdReading> {
        if self.language != ScriptLanguage::Cmd || self.is_too_large() {
            return None;
        }
        Some(self.as_cmd.get_or_init(|| cmd::read(self)))
    }

    /// What messages call it, given what they call its payload.
    pub fn name(&self, payload: &str) -> String {
        match &self.place {
            ScriptPlace::Payload | ScriptPlace::CommandLine => payload.to_owned(),
            ScriptPlace::Commands(key) => format!("{key} in {payload}"),
            ScriptPlace::File(Some(path)) => format!("the script {path} in {payload}"),
            ScriptPlace::File(None) => format!("a script that {payload} writes"),
            ScriptPlace::CommandOption => format!("the PowerShell command in {payload}"),
            ScriptPlace::EncodedCommand => format!("the encoded command in {payload}"),
            ScriptPlace::Argument => format!("a quoted script in {payload}"),
        }
    }

    /// `None` for a script in another language.
    pub fn as_shell(&self) -> Option<&shell::ShellReading> {
        if self.language != ScriptLanguage::Shell {
            return None;
        }
        Some(self.as_shell.get_or_init(|| shell::read(self)))
    }

    /// The commands of a shell script that has no syntax error.
    pub fn shell_tree(&self) -> Option<&ShellTree> {
        let reading = self.as_shell()?;
        matches!(reading.extent, ParsedExtent::Whole | ParsedExtent::Partial)
            .then_some(&*reading.tree)
    }

    /// Whether every command of a shell script is known, in its place.
    pub fn is_read_whole(&self) -> bool {
        !self.has_gaps
            && self
                .as_shell()
                .is_some_and(|reading| reading.extent == ParsedExtent::Whole)
    }

    /// The shell that runs it, such as `sh`, if that is known.
    pub fn shell_name(&self) -> Option<&str> {
        let named = || shell::interpreter::named_shell(&self.document.text);
        self.launch.shell.as_deref().or_else(named)
    }

    /// Whether a value is known to break a part of a shell script.
    fn has_faulty_value(&self, part: &Range<usize>) -> bool {
        let faults = self
            .as_shell()
            .map_or(&[][..], |reading| &reading.value_faults);
        faults.iter().any(|fault| part.contains(&fault.range.start))
    }

    /// Whether a here-document in a part of a shell script does not end where it was meant to.
    fn has_syntax_fault(&self, part: Range<usize>) -> bool {
        let faults = self
            .as_shell()
            .map_or(&[][..], |reading| &reading.syntax_faults);
        faults.iter().any(|fault| part.contains(&fault.range.start))
    }

    /// The limit that kept it from being checked.
    pub fn limit_reached(&self) -> Option<Limit> {
        match self.language {
            ScriptLanguage::Other => None,
            _ if self.is_too_large() => Some(Limit::ScriptSize),
            ScriptLanguage::Cmd => None,
            ScriptLanguage::PowerShell => self.as_powershell()?.limit_reached,
            ScriptLanguage::Shell => match self.as_shell()?.extent {
                ParsedExtent::CutShort(limit) => Some(limit),
                _ => None,
            },
        }
    }
}
