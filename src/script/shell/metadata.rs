//! Requests to EC2's metadata service that carry no session token.

use std::collections::HashSet;

use super::invocation::ProgramCall;
use super::{ShellTree, ShellWord};
use crate::script::{Script, ScriptFault, Timing};

const HOSTS: [&str; 3] = ["169.254.169.254", "[fd00:ec2::254]", "//instance-data"];
const PATHS: [&str; 3] = ["/meta-data", "/dynamic", "/user-data"];
const TOKEN_HEADER: &str = "x-aws-ec2-metadata-token";

/// `requirement` says what requires tokens, as a clause.
pub fn faults(script: &Script, requirement: &str) -> Vec<ScriptFault> {
    let text = &script.document.text;
    let Some(tree) = script.shell_tree().filter(|_| names_host(text)) else {
        return Vec::new();
    };
    if script.launch.timing == Timing::Unknown || text.contains(".curlrc") {
        return Vec::new();
    }
    let knows_tokens = text.to_lowercase().contains(TOKEN_HEADER);
    let last_token_request = text.rfind("/api/token");
    let addresses = variables_with_address(tree);
    let mut faults = Vec::new();
    for command in &tree.commands {
        let Some(call) = tree.call_of(command, &["curl", "wget"]) else {
            continue;
        };
        let Some(url) = call
            .arguments
            .iter()
            .find(|word| is_metadata(word, &addresses))
        else {
            continue;
        };
        let flow = command.flow;
        let may_fall_back = flow.is_tested || flow.is_alternative && knows_tokens;
        let is_followed_by_token = last_token_request.is_some_and(|at| at > url.range.end);
        if !may_fall_back && !is_followed_by_token && !may_send_token(&call, url) {
            faults.push(ScriptFault::new(
                url.range.clone(),
                format!("reads the instance's metadata with no token, but {requirement}, so it gets status 401 and no value"),
                "Get a token with a PUT to /latest/api/token, and send it as X-aws-ec2-metadata-token",
            ));
        }
    }
    faults
}

fn names_host(text: &str) -> bool {
    HOSTS.iter().any(|host| text.contains(host))
}

fn variables_with_address(tree: &ShellTree) -> HashSet<&str> {
    let mut names = HashSet::new();
    for assignment in tree
        .commands
        .iter()
        .flat_map(|command| &command.assignments)
    {
        let value = assignment.value.as_ref().and_then(ShellWord::known);
        if value.is_some_and(|value| names_host(value) && !value.contains(' ')) {
            names.insert(assignment.name.as_str());
        }
    }
    names
}

fn is_metadata(word: &ShellWord, addresses: &HashSet<&str>) -> bool {
    if let Some((_, variable)) = word.text.split_once('$')
        && addresses.contains(super::word::leading_name(variable.trim_start_matches('{')))
    {
        return !word.text.contains("token");
    }
    names_host(&word.text)
        && !word.text.contains("$(")
        && PATHS.iter().any(|path| word.text.contains(path))
}

fn may_send_token(call: &ProgramCall, url: &ShellWord) -> bool {
    let others = call.arguments.iter().filter(|word| word.range != url.range);
    let mut is_output = false;
    for word in others {
        let holds_header = word.text.to_lowercase().contains(TOKEN_HEADER)
            || word.may_be_option() && !is_output
            || word.text.starts_with("--header") && word.known().is_none()
            || word.text.starts_with('@')
            || ["-K", "--config", "PUT", "-XPUT"].contains(&&*word.text);
        if holds_header {
            return true;
        }
        is_output = ["-o", "-O", "--output"].contains(&&*word.text);
    }
    false
}
