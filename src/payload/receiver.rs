//! What the rest of the configuration says about whoever reads a payload.

#[derive(Default)]
pub struct Receiver {
    pub image: Image,
    pub is_windows: bool,
    pub is_bottlerocket: bool,
    /// A service reads the payload before any guest does, so it is not unpacked first.
    pub is_service: bool,
    /// The service that needs it to be MIME, as messages call it.
    pub mime_reader: Option<&'static str>,
    /// The guest reads another attribute instead, or may, so this one is an application's data.
    pub is_displaced: bool,
    /// `None` where the sink's guest decides.
    pub crlf: Option<Crlf>,
}

/// The images whose cloud-init differs from a current one. aws/amazon-ecs-cli issue 1167 gives
/// their releases of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Image {
    /// cloud-init 19, which leaves a script that cannot be executed to the shell.
    AmazonLinux2,
    /// cloud-init 22.2.
    AmazonLinux2023,
    /// The platform offers those two, and the configuration does not name its image.
    MaybeAmazonLinux,
    #[default]
    Other,
}

/// What happens to a script's CRLF line ends on the way to the shell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crlf {
    Kept,
    Converted,
    /// As by cloud-init: all are converted if the first line has one, and otherwise none.
    FirstLineDecides,
}
