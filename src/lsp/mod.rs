//! The language server. One thread reads messages, and the `Server` works through them: it applies
//! every edit that has arrived, and then takes the most urgent step.

pub mod buffers;
mod client;
mod completion;
mod definition;
mod fixes;
mod hover;
mod notifications;
pub mod positions;
mod preview;
mod project;
mod publishing;
mod requests;
mod results;
mod server;
mod sizes;
pub mod transport;
mod units;
pub mod uri;
mod watcher;

use serde_json::json;

use crate::config::Overrides;
use client::Client;
use server::Server;
use transport::RunningJob;

type ServerError = Box<dyn std::error::Error + Send + Sync>;

pub fn serve(overrides: &Overrides) -> Result<(), ServerError> {
    let running = RunningJob::default();
    let (connection, writer) = transport::over_standard_streams(running.clone());
    let (id, params) = connection.initialize_start()?;
    let mut client = Client::new(connection, &params);
    let mut capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "completionProvider": { "triggerCharacters": ["{", "."] },
        "definitionProvider": true,
        "hoverProvider": true,
        "inlayHintProvider": true,
    });
    // A client with a preview of its own may have a command of this name too.
    if !client.has_preview {
        capabilities["executeCommandProvider"] = json!({ "commands": [preview::COMMAND] });
    }
    let info = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") });
    client.connection.initialize_finish(
        id,
        json!({ "capabilities": capabilities, "serverInfo": info }),
    )?;
    client.register_for_file_events();

    Server::new(overrides, client, running).run()?;
    Ok(writer
        .join()
        .map_err(|_| "a message could not be written")??)
}
