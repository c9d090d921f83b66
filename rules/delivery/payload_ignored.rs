//! A payload or a setting is well formed, and never takes effect.

use std::collections::BTreeMap;

use crate::catalog::Guest;
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::has_hole;
use crate::finding::Severity;
use crate::machine::{Agent, MetadataService};
use crate::payload::{BootPayload, Format, Part, cloud_config};
use crate::platforms::ObstacleKind;

/// Keys of cloud-init that coreos-cloudinit lacks (config/config.go in flatcar/coreos-cloudinit).
const NOT_IN_COREOS: [&str; 3] = ["runcmd", "bootcmd", "packages"];

const REBOOTS: [&str; 6] = [
    "reboot",
    "reboot now",
    "reboot -f",
    "shutdown -r now",
    "systemctl reboot",
    "init 6",
];

pub const CHECKS: &[Check] = &[
    Check::Obstacles(ObstacleKind::Ignored),
    Check::Payload(never_read),
    Check::Payload(keys_that_coreos_lacks),
    Check::Payload(network_in_user_data),
    Check::Payload(scripts_that_undo_each_other),
];

fn never_read(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let Some(text) = payload.layers.text() else {
        return Vec::new();
    };
    let format = Format::of(&text.known_prefix());
    let causes = [no_metadata_service, replaced, no_agent];
    let found = causes
        .iter()
        .find_map(|cause| cause(context, payload, format));
    found.into_iter().collect()
}

fn no_metadata_service(
    context: &RuleContext,
    _: &BootPayload,
    format: Format,
) -> Option<Diagnosis> {
    let MetadataService::Disabled(setting) = context.machine().metadata else {
        return None;
    };
    if format == Format::Empty {
        return None;
    }
    let fact = format!(
        "{} never reaches the guest, which fetches it from the metadata service: http_endpoint is \"disabled\"",
        context.name
    );
    let remedy = "Set it to \"enabled\", with http_tokens = \"required\" to allow only IMDSv2";
    Some(
        Diagnosis::new(fact, remedy)
            .related(setting, "the service is disabled here")
            .on_machine(context.machine()),
    )
}

fn replaced(context: &RuleContext, payload: &BootPayload, format: Format) -> Option<Diagnosis> {
    if !payload.receiver.is_replaced || payload.is_for_windows() || !format.is_for_cloud_init() {
        return None;
    }
    let rival = payload.sink.displaced_by.first()?;
    let fact = format!(
        "{} is {}, which cloud-init does not read on a machine that also has {rival}",
        context.name,
        format.name()
    );
    let remedy =
        format!("Make the two the parts of one cloudinit_config, and pass that as {rival}");
    // A program of the user's own may well fetch a script and run it.
    let severity = if format == Format::Script {
        Severity::Notice
    } else {
        Severity::Warning
    };
    Some(Diagnosis::new(fact, remedy).at_most(severity))
}

fn no_agent(context: &RuleContext, payload: &BootPayload, format: Format) -> Option<Diagnosis> {
    let machine = context.machine();
    let (name, platform) = (context.name, context.sink.platform());
    if payload.is_only_stored() {
        // Plain PowerShell is often run from its file. These are written for an agent.
        let has_tags = format == Format::Windows
            && payload
                .layers
                .text()?
                .known_prefix()
                .trim_start()
                .starts_with('<');
        if !(has_tags || format == Format::CloudConfig) || payload.layers.has_gzip() {
            return None;
        }
        let fact = format!(
            "{name} is {} for a boot agent, and Windows on {platform} only saves it as a file",
            format.name()
        );
        let remedy = "Run plain PowerShell with the CustomScriptExtension, or with azurerm_virtual_machine_run_command";
        // An image of the user's own may have Cloudbase-Init.
        let severity = if has_tags {
            Severity::Warning
        } else {
            Severity::Notice
        };
        return Some(Diagnosis::new(fact, remedy).at_most(severity));
    }
    if machine.agent != Some(Agent::None)
        || payload.sink.guest != Guest::CloudInit
        || !format.is_for_cloud_init()
    {
        return None;
    }
    let fact = format!(
        "{name} is {}, and this {} image has no cloud-init to read it",
        format.name(),
        machine.family()?.title
    );
    let remedy = if platform == "Compute Engine" {
        "Pass a script as metadata[\"startup-script\"], or choose Ubuntu or Container-Optimized OS"
    } else {
        "Choose an image that has cloud-init"
    };
    Some(
        Diagnosis::new(fact, remedy)
            .at_most(Severity::Warning)
            .on_machine(machine),
    )
}

fn keys_that_coreos_lacks(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let machine = context.machine();
    if machine.agent != Some(Agent::IgnitionOrCoreosCloudinit) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let configs = payload
        .parts()
        .iter()
        .filter_map(|part| part.cloud_config());
    for entry in configs.flat_map(|config| config.entries()) {
        let Some(key) = entry
            .key
            .known_text()
            .filter(|key| NOT_IN_COREOS.contains(key))
        else {
            continue;
        };
        let fact = format!(
            "{} sets `{key}`, which this image's coreos-cloudinit does not read",
            context.name
        );
        let diagnosis = Diagnosis::new(
            fact,
            "Run the commands from a unit under `coreos.units`, or use Ignition",
        );
        found.push(
            diagnosis
                .at(entry.key.span())
                .at_most(Severity::Warning)
                .on_machine(machine),
        );
    }
    found
}

/// cloud-init sets up the network before it reads user data (doc/rtd/reference/network-config.rst).
fn network_in_user_data(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (_, config) in payload.cloud_configs() {
        let Some(entry) = config
            .entries()
            .iter()
            .find(|entry| entry.key.text() == Some("network"))
        else {
            continue;
        };
        let is_for_cloud_init = ["version", "config", "ethernets"]
            .iter()
            .any(|key| entry.value.get(key).is_some());
        if !is_for_cloud_init || cloud_config::is_for_another_program(config) {
            continue;
        }
        let fact = format!(
            "{} sets `network`, which cloud-init does not take from user data",
            context.name
        );
        let remedy =
            "Pass it as the platform's network configuration, or put a netplan file in write_files";
        found.push(
            Diagnosis::new(fact, remedy)
                .at(entry.key.span())
                .at_most(Severity::Warning),
        );
    }
    found
}

/// cloud-init saves each script of an archive under its file name, and runs them in the order of
/// those names (handlers/shell_script.py, and `runparts` in subp.py).
fn scripts_that_undo_each_other(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    let mut saved: BTreeMap<String, &Part> = BTreeMap::new();
    let mut is_order_known = true;
    for (index, part) in payload.cloud_init_parts().iter().enumerate() {
        let is_run_once = part.format == Format::Script
            && part
                .content_type()
                .is_none_or(|name| name == "text/x-shellscript");
        let (Some(envelope), true) = (&part.envelope, is_run_once) else {
            continue;
        };
        let given = envelope.filename.as_ref();
        let name = given.map_or(format!("part-{:03}", index + 1), |name| {
            name.text.replace('/', "_")
        });
        is_order_known &= !has_hole(&name);
        if let Some(earlier) = saved.insert(name, part)
            && earlier.document.text != part.document.text
        {
            let fact = format!(
                "two scripts in {} have the same file name, so the later replaces the earlier before either runs",
                context.name
            );
            let diagnosis = Diagnosis::new(fact, "Give each part a filename of its own")
                .at(given.and_then(|name| name.span));
            let lost = earlier.document.span(earlier.document.rest_of_line(0));
            found.push(
                diagnosis
                    .related(lost, "the script that is lost")
                    .at_most(Severity::Warning),
            );
        }
    }
    let scripts: Vec<&Part> = saved.into_values().collect();
    for pair in scripts.windows(2).filter(|_| is_order_known) {
        let (earlier, later) = (&pair[0].document, &pair[1].document);
        if let Some(start) = final_reboot(&earlier.text) {
            let fact = format!(
                "a script in {} reboots the machine before a later one has run, and cloud-init does not start them again",
                context.name
            );
            let diagnosis = Diagnosis::new(
                fact,
                "Remove the command, and add a cloud-config with `power_state: {mode: reboot}`",
            );
            let diagnosis = diagnosis.in_document(earlier, earlier.rest_of_line(start));
            found.push(
                diagnosis
                    .related(
                        later.span(later.rest_of_line(0)),
                        "the script that is cut off",
                    )
                    .at_most(Severity::Warning),
            );
        }
    }
    found
}

/// The offset of a script's last line, if that reboots at once and on no condition.
fn final_reboot(script: &str) -> Option<usize> {
    let (before, last_line) = script.trim_end().rsplit_once('\n')?;
    let command = last_line
        .trim_start_matches("sudo ")
        .trim_start_matches("/usr")
        .trim_start_matches("/sbin/");
    let is_continued = before.trim_end().ends_with(['&', '|', '\\']);
    (REBOOTS.contains(&command) && !is_continued).then_some(before.len() + 1)
}
