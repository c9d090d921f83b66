//! An editor that speaks to the server.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::common::{Repo, items, text};

/// Only so that a missing answer fails the test and does not hang it.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub repo: Repo,
    pub server: Child,
    pub input: ChildStdin,
    pub capabilities: Value,
    /// The text of the open files, by name.
    pub buffers: BTreeMap<String, String>,
    /// The latest diagnostics, by the address of their file.
    pub shown: BTreeMap<String, Vec<Value>>,
    /// Every message that has been read.
    pub log: Vec<Message>,
    messages: Receiver<Message>,
}

impl Editor {
    pub fn start(repo: Repo) -> Self {
        Self::start_with(repo, json!({ "capabilities": {} }))
    }

    pub fn start_with(repo: Repo, params: Value) -> Self {
        let mut server = repo
            .command(&["--langserver"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let input = server.stdin.take().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                _ = sender.send(message);
            }
        });
        let mut editor = Self {
            repo,
            server,
            input,
            capabilities: Value::Null,
            buffers: BTreeMap::new(),
            shown: BTreeMap::new(),
            log: Vec::new(),
            messages,
        };
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        self.repo.uri(name)
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        let notification = Notification::new(method.to_owned(), params);
        Message::from(notification).write(&mut self.input).unwrap();
    }

    /// Sends messages in one write, whatever their text.
    pub fn send_raw(&mut self, bodies: &[impl AsRef<[u8]>]) {
        let mut bytes = Vec::new();
        for body in bodies {
            write!(bytes, "Content-Length: {}\r\n\r\n", body.as_ref().len()).unwrap();
            bytes.extend(body.as_ref());
        }
        self.input.write_all(&bytes).unwrap();
    }

    /// The result, or the code of the error.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let request = Request::new(1.into(), method.to_owned(), params);
        Message::from(request).write(&mut self.input).unwrap();
        self.response()
    }

    pub fn response(&mut self) -> Value {
        loop {
            if let Message::Response(response) = self.next_message() {
                let result = response.response_result;
                return result.unwrap_or_else(|error| error.code.into());
            }
        }
    }

    fn next_message(&mut self) -> Message {
        let message = self.messages.recv_timeout(PATIENCE).unwrap();
        if let Message::Notification(Notification { params, .. }) = &message
            && params["diagnostics"].is_array()
        {
            let diagnostics = items(params, "diagnostics").to_vec();
            self.shown.insert(text(&params["uri"]).into(), diagnostics);
        }
        self.log.push(message.clone());
        message
    }

    /// The parameters of the requests and notifications with this method that have been read.
    pub fn received(&self, method: &str) -> Vec<&Value> {
        let mut found = Vec::new();
        for message in &self.log {
            match message {
                Message::Request(it) if it.method == method => found.push(&it.params),
                Message::Notification(it) if it.method == method => found.push(&it.params),
                _ => {}
            }
        }
        found
    }

    /// Waits until everything has been published.
    pub fn settle(&mut self) {
        let answer = self.request("tfpayload/finishAnalysis", Value::Null);
        assert_eq!(answer, Value::Null);
    }

    pub fn open(&mut self, name: &str) {
        self.open_as(name, &self.repo.read(name));
    }

    pub fn open_as(&mut self, name: &str, content: &str) {
        self.buffers.insert(name.into(), content.into());
        let document = json!({ "uri": self.uri(name), "text": content });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, name: &str, content: &str) {
        self.buffers.insert(name.into(), content.into());
        self.notify("textDocument/didChange", self.change_params(name, content));
    }

    pub fn change_params(&self, name: &str, content: &str) -> Value {
        let document = json!({ "uri": self.uri(name) });
        json!({ "textDocument": document, "contentChanges": [{ "text": content }] })
    }

    /// Opens the file if it is not open.
    pub fn type_in(&mut self, name: &str, content: &str) {
        if self.buffers.contains_key(name) {
            self.change(name, content);
        } else {
            self.open_as(name, content);
        }
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        let document = json!({ "uri": self.uri(name) });
        self.notify("textDocument/didClose", json!({ "textDocument": document }));
    }

    /// Types text, and gives the document and the position of the `|` in it.
    pub fn type_marked(&mut self, name: &str, marked: &str) -> Value {
        let (before, after) = marked.split_once('|').unwrap();
        self.type_in(name, &format!("{before}{after}"));
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({
            "textDocument": { "uri": self.uri(name) },
            "position": { "line": before.matches('\n').count(), "character": column },
        })
    }

    /// The next diagnostics for a file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        loop {
            if let Message::Notification(published) = self.next_message()
                && published.params["uri"] == self.uri(name)
            {
                return items(&published.params, "diagnostics").to_vec();
            }
        }
    }

    pub fn quick_fixes(&mut self, name: &str, line: u32) -> Value {
        let at = json!({ "line": line, "character": 0 });
        let document = json!({ "uri": self.uri(name) });
        let params = json!({ "textDocument": document, "range": { "start": at, "end": at } });
        self.request("textDocument/codeAction", params)
    }

    pub fn stop(mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}
