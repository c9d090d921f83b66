//! What a value turns into on its way to a guest: its layers, its size, its format and its parts.

mod api_document;
mod boot;
pub mod cloud_config;
mod content;
mod counting;
pub mod evident;
mod format;
mod json_member;
pub mod keys;
mod layers;
mod measurement;
mod mime;
mod receiver;
mod scripts;
mod size;
pub mod view;
pub mod windows_scripts;
pub mod windows_tags;
pub mod written_files;

pub use api_document::ApiDocument;
pub use boot::BootPayload;
pub use content::{Content, Part};
pub use counting::count as count_document;
pub use format::Format;
pub use json_member::json_member;
pub use layers::{Innermost, Layer, Layers, is_evidently_not_base64, listed_base64};
pub use measurement::Measurement;
pub use mime::{Archive, MimeFault};
pub use receiver::{Crlf, Receiver};
pub use size::{Size, Verdict};
