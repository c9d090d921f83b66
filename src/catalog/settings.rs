//! The settings of one `sink` block, read one at a time so that an error can name its setting.

use hcl::{Map, Value};
use serde::de::DeserializeOwned;

#[derive(Debug)]
pub struct SinkError {
    /// `None` if the block as a whole is at fault.
    pub setting: Option<String>,
    pub message: String,
}

impl SinkError {
    pub(super) fn of_block(message: impl Into<String>) -> Self {
        Self {
            setting: None,
            message: message.into(),
        }
    }

    fn of_setting(name: &str, cause: impl std::fmt::Display) -> Self {
        Self {
            setting: Some(name.to_owned()),
            message: format!("{name}: {cause}"),
        }
    }
}

pub(super) struct SinkSettings {
    /// Few of the many that are asked for are set, so a search beats hashing each name.
    unread: Vec<(String, Value)>,
    /// The names that were asked for.
    known: Vec<&'static str>,
}

impl SinkSettings {
    pub fn new(written: Map<String, Value>) -> Self {
        Self {
            unread: written.into_iter().collect(),
            known: Vec::new(),
        }
    }

    /// A setting's value, or its type's default if it is not set.
    pub fn take<T: DeserializeOwned + Default>(
        &mut self,
        name: &'static str,
    ) -> Result<T, SinkError> {
        self.known.push(name);
        let Some(position) = self.unread.iter().position(|(written, _)| written == name) else {
            return Ok(T::default());
        };
        let (_, value) = self.unread.remove(position);
        hcl::from_value(value).map_err(|error| SinkError::of_setting(name, error))
    }

    /// Fails if there is a setting that nothing asked for.
    pub fn finish(self) -> Result<(), SinkError> {
        let Some((name, _)) = self.unread.first() else {
            return Ok(());
        };
        let hint = match crate::wording::nearest(name, self.known) {
            Some(nearest) => format!(". Did you mean {nearest}?"),
            None => String::new(),
        };
        Err(SinkError::of_setting(
            name,
            format!("a sink has no such setting{hint}"),
        ))
    }
}
