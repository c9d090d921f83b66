//! How an EC2 machine's metadata service is set up. From the Amazon EC2 User Guide,
//! configuring-instance-metadata-options.

use super::image_names::values_at;
use crate::eval::{Evaluator, Instance};
use crate::machine::{Image, MetadataService};
use crate::sinks::members;
use crate::source::Span;
use crate::value::Value;

/// Each value is null where it is not set.
#[derive(Clone)]
pub(super) struct MetadataOptions {
    endpoint: Value,
    tokens: Value,
    block: Span,
    /// Nothing but these options and the image decides: no module, and no other launch template.
    is_complete: bool,
}

impl MetadataOptions {
    pub fn of<'w>(evaluator: &mut Evaluator<'w>, instance: &Instance<'w>) -> Self {
        let mut option = |name: &str| {
            let path = ["metadata_options".to_owned(), name.to_owned()];
            let mut option = Value::null();
            for (when, value) in values_at(evaluator, instance, &path) {
                option = Value::only_if(&when, value, &option);
            }
            option
        };
        let block = &instance.definition;
        let is_machine = [
            "aws_instance",
            "aws_launch_template",
            "aws_spot_instance_request",
        ]
        .contains(&block.block.label(0));
        Self {
            endpoint: option("http_endpoint"),
            tokens: option("http_tokens"),
            block: block.header(),
            is_complete: is_machine && block.blocks("launch_template").is_empty(),
        }
    }

    /// The object that a module takes, which requires tokens if it is null.
    pub fn of_module(options: &Value, block: Span) -> Self {
        let tokens = options.map_sides(&mut |side| {
            if side.is_null() {
                "required".into()
            } else {
                members::entry(side, "http_tokens")
            }
        });
        Self {
            endpoint: members::entry(options, "http_endpoint"),
            tokens,
            block,
            is_complete: false,
        }
    }

    pub fn values_mut(&mut self) -> [&mut Value; 2] {
        [&mut self.endpoint, &mut self.tokens]
    }

    pub fn service(&self, image: Option<&Image>) -> MetadataService {
        let place = |value: &Value| value.origin.span.unwrap_or(self.block);
        if self.endpoint.as_str() == Some("disabled") {
            return MetadataService::Disabled(place(&self.endpoint));
        }
        match (self.tokens.as_str(), image) {
            (Some("required"), _) => MetadataService::TokensRequired(place(&self.tokens)),
            (Some("optional"), _) => MetadataService::TokensOptional,
            (_, Some(image))
                if image.requires_tokens() && self.tokens.is_null() && self.is_complete =>
            {
                MetadataService::TokensRequiredByImage(image.span)
            }
            _ => MetadataService::Unknown,
        }
    }
}
