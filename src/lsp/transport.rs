//! Reads and writes messages on threads of their own, so that the editor never waits for an
//! analysis, and can end one.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use lsp_server::{Connection, Message, Notification, RequestId};
use lsp_types::notification::{Cancel, DidChangeTextDocument, Exit, Notification as _};
use regex::{Captures, Regex};
use serde::Deserialize;

use crate::workspace::Cancellation;

/// What the worker is doing.
#[derive(Clone, Default)]
pub struct RunningJob(Arc<Mutex<Option<(Job, Cancellation)>>>);

pub struct Job {
    /// `None` for an analysis.
    pub request: Option<RequestId>,
    pub is_outdated_by_edits: bool,
}

impl RunningJob {
    pub fn start(&self, job: Job) -> Cancellation {
        let cancellation = Cancellation::default();
        let mut running = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *running = Some((job, cancellation.clone()));
        cancellation
    }

    fn interrupt_for(&self, notification: &Notification) {
        let running = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((job, cancellation)) = &*running else {
            return;
        };
        let is_edit = notification.method == DidChangeTextDocument::METHOD;
        let is_named = job.request.is_some() && job.request == cancelled_request(notification);
        if is_named || is_edit && job.is_outdated_by_edits {
            cancellation.request();
        }
    }
}

pub fn cancelled_request(notification: &Notification) -> Option<RequestId> {
    if notification.method != Cancel::METHOD {
        return None;
    }
    RequestId::deserialize(&notification.params["id"]).ok()
}

/// The thread is the one that writes. It ends when the connection is dropped.
pub fn over_standard_streams(running: RunningJob) -> (Connection, JoinHandle<io::Result<()>>) {
    let (incoming, receiver) = crossbeam_channel::unbounded();
    let (sender, outgoing) = crossbeam_channel::unbounded::<Message>();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_body(&mut input) {
            let text = String::from_utf8_lossy(&body);
            let Ok(message) = serde_json::from_str(&without_lone_surrogates(&text)) else {
                eprintln!("tfpayload: passed over a message that is not JSON-RPC");
                continue;
            };
            let mut is_last = false;
            if let Message::Notification(notification) = &message {
                running.interrupt_for(notification);
                is_last = notification.method == Exit::METHOD;
            }
            if incoming.send(message).is_err() || is_last {
                break;
            }
        }
    });
    let writer = thread::spawn(move || {
        for message in outgoing {
            message.write(&mut io::stdout().lock())?;
        }
        Ok(())
    });
    (Connection { sender, receiver }, writer)
}

/// `None` at the end of the input. lsp-server's own reader gives up at the first text that is not
/// Unicode.
pub fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    for line in input.by_ref().lines() {
        let line = line.ok()?;
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok();
            }
            Some(_) => {}
            None => break,
        }
    }
    let mut body = Vec::new();
    input.take(length?).read_to_end(&mut body).ok()?;
    Some(body)
}

/// Editors save half a surrogate pair as U+FFFD, which is as wide in their columns.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}";
        let half = r"\\u[dD][89a-fA-F][[:xdigit:]]{2}";
        Regex::new(&format!(r"\\\\|{pair}|({half})")).expect("the pattern is valid")
    });
    if !json.contains(r"\u") {
        return json.into();
    }
    ESCAPE.replace_all(json, |found: &Captures| match found.get(1) {
        Some(_) => char::REPLACEMENT_CHARACTER.to_string(),
        None => found[0].to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_surrogate_without_its_partner_is_replaced() {
        let cases = [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\uDE00\ud83d\ude00""#, "\u{fffd}😀"),
            (r#""\\ud83d \\\ud83d\u00e9""#, "\\ud83d \\\u{fffd}é"),
        ];
        for (json, expected) in cases {
            let text: String = serde_json::from_str(&without_lone_surrogates(json)).unwrap();
            assert_eq!(text, expected);
        }
    }
}
