//! What EKS managed node groups and AWS Batch expect of the launch templates that they use.
//!
//! From terraform-aws-modules/terraform-aws-eks (modules/_user_data) and botocore's Batch service
//! model.

use crate::catalog::Role;
use crate::machine::{Image, Images};
use crate::payload::Receiver;
use crate::sinks::ConsumerUse;
use crate::source::Span;
use crate::value::Value;

/// A launch template that other resources refer to.
#[derive(Clone)]
pub struct LaunchTemplate {
    /// Its own image, or null.
    pub(super) custom_image: Value,
    pub(super) uses: Vec<ConsumerUse>,
    pub(super) block: Span,
}

impl LaunchTemplate {
    pub(super) fn values_mut(&mut self) -> Vec<&mut Value> {
        let mut values = vec![&mut self.custom_image];
        for used in &mut self.uses {
            values.extend([&mut used.exists, &mut used.image_type]);
        }
        values
    }

    pub(super) fn describe(&self, receiver: &mut Receiver) {
        let node_images: Vec<&Value> = self
            .uses_as(Role::EksNodeGroup)
            .map(|used| &used.image_type)
            .collect();
        let has_family = |prefix: &str| {
            node_images
                .iter()
                .any(|image| image.as_str().is_some_and(|name| name.starts_with(prefix)))
        };
        let is_amazon_linux = has_family("AL2") || node_images.iter().any(|image| image.is_null());
        let is_for_batch = self.uses_as(Role::Batch).next().is_some();
        // Each merges its own bootstrap into the user data, as another MIME part.
        receiver.mime_reader = if is_amazon_linux && !self.has_custom_image() {
            Some("an EKS managed node group with no custom image")
        } else if is_for_batch {
            Some("AWS Batch")
        } else {
            None
        };
        receiver.is_windows |= has_family("WINDOWS");
        receiver.is_bottlerocket |= has_family("BOTTLEROCKET");
        let has_nodeadm = receiver
            .machine
            .family()
            .is_some_and(|family| family.has_nodeadm);
        receiver.needs_node_config =
            has_nodeadm && self.has_custom_image() && !node_images.is_empty();
        receiver.is_service = is_for_batch || !node_images.is_empty();
    }

    /// The image that EKS picks, if every node group names a type of the same family.
    pub(super) fn assigned_image(&self) -> Option<Image> {
        let node_groups = self.uses_as(Role::EksNodeGroup);
        let types: Vec<Value> = node_groups.map(|used| used.image_type.clone()).collect();
        if self.has_custom_image() || types.iter().any(|name| name.as_str().is_none()) {
            return None;
        }
        super::machine::recognise(&Images::default(), "EC2", &types, self.block)
    }

    fn has_custom_image(&self) -> bool {
        !self.custom_image.is_null() && self.custom_image.as_str() != Some("")
    }

    fn uses_as(&self, role: Role) -> impl Iterator<Item = &ConsumerUse> {
        self.uses
            .iter()
            .filter(move |used| used.role == role && used.exists.as_bool() == Some(true))
    }
}
