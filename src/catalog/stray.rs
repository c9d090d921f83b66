//! The sinks that stand for a destination which the catalogue does not know. They have no limit,
//! and take any encoding.

use std::sync::LazyLock;

use hcl::{Map, Value};

use super::settings::SinkSettings;
use super::{Sink, SinkKind, WindowsScript};

/// How much is known of where a value goes. A rule says how much it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knowledge {
    /// Only the text itself.
    Text,
    /// It is run with nobody there to answer it.
    UnattendedRun,
    /// The platform, from the catalogue.
    Platform,
}

impl Sink {
    /// For text whose first line says what it is.
    pub fn of_evident_text() -> &'static Self {
        static SINK: LazyLock<Sink> = LazyLock::new(|| stray("cloud_init", Knowledge::Text));
        &SINK
    }

    /// For an argument whose name says that it is a boot payload.
    pub fn of_named_payload() -> &'static Self {
        static SINK: LazyLock<Sink> =
            LazyLock::new(|| stray("cloud_init", Knowledge::UnattendedRun));
        &SINK
    }

    /// For a file with the name of a shell script.
    pub fn of_script_file() -> &'static Self {
        static SINK: LazyLock<Sink> = LazyLock::new(|| stray("raw_script", Knowledge::Text));
        &SINK
    }

    /// For what a provisioner gives to a shell.
    pub fn of_commands() -> &'static Self {
        static SINK: LazyLock<Sink> =
            LazyLock::new(|| stray("raw_script", Knowledge::UnattendedRun));
        &SINK
    }

    /// For the text of a file with the name of a PowerShell script.
    pub fn of_powershell_file() -> &'static Self {
        static SINK: LazyLock<Sink> = LazyLock::new(|| for_windows(WindowsScript::AnyPowershell));
        &SINK
    }

    /// For what a provisioner runs over WinRM.
    pub fn of_batch_commands() -> &'static Self {
        static SINK: LazyLock<Sink> = LazyLock::new(|| for_windows(WindowsScript::Batch));
        &SINK
    }
}

fn for_windows(script: WindowsScript) -> Sink {
    let mut sink = stray("windows", Knowledge::Text);
    if let SinkKind::Payload(payload) = &mut sink.kind {
        payload.windows_script = Some(script);
    }
    sink
}

fn stray(guest: &str, knowledge: Knowledge) -> Sink {
    let anywhere = || Value::from(vec!["anywhere"]);
    let settings = Map::from_iter([
        ("guest".to_owned(), guest.into()),
        ("resources".to_owned(), anywhere()),
        ("attributes".to_owned(), anywhere()),
    ]);
    let sink = Sink::read("stray", SinkSettings::new(settings));
    let mut sink = sink.expect("these settings are valid");
    sink.knowledge = knowledge;
    if let SinkKind::Payload(payload) = &mut sink.kind {
        payload.may_be_for_people = knowledge == Knowledge::Text;
    }
    sink
}

/// Whether the module at a registry address is known to make no machine.
pub fn has_no_payload(address: &str) -> bool {
    const MODULES: &str = include_str!("../../rules/data/modules_without_payloads.txt");
    let package = address.split("//").next().unwrap_or(address);
    MODULES.lines().any(|line| line == package)
}
