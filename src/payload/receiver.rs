//! What the rest of the configuration says about whoever reads a payload.

use crate::machine::Machine;

#[derive(Default)]
pub struct Receiver {
    pub machine: Machine,
    pub is_windows: bool,
    pub is_bottlerocket: bool,
    /// A service reads the payload before any guest does, so it is not unpacked first.
    pub is_service: bool,
    /// The service that needs it to be MIME, as messages call it.
    pub mime_reader: Option<&'static str>,
    /// The guest reads another attribute instead, or may, so this one is an application's data.
    pub is_displaced: bool,
    /// It certainly reads that other attribute.
    pub is_replaced: bool,
    /// It is a custom image of a node group, which joins its cluster only with a NodeConfig.
    pub needs_node_config: bool,
    /// `None` where the sink's guest decides.
    pub crlf: Option<Crlf>,
}

/// What happens to a script's CRLF line ends on the way to the shell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crlf {
    Kept,
    Converted,
    /// As by cloud-init: all are converted if the first line has one, and otherwise none.
    FirstLineDecides,
}
