//! The other values that a verdict on a sink's value depends on.

use crate::platforms::PlatformValues;
use crate::sinks::unknown_argument;
use crate::value::Value;

/// They take the same side of every unknown condition as the sink's own value.
#[derive(Clone)]
pub struct RelatedValues {
    /// The entry of the same map that names the encoding, or null.
    pub encoding_key: Value,
    /// What else counts towards a total.
    pub shared: Vec<Value>,
    /// The same user's earlier key in the same list, if this one seems to repeat it.
    pub earlier_keys: Vec<Value>,
    pub platform: PlatformValues,
}

impl RelatedValues {
    pub fn of_platform(platform: PlatformValues) -> Self {
        Self {
            encoding_key: Value::null(),
            shared: Vec::new(),
            earlier_keys: Vec::new(),
            platform,
        }
    }

    /// Every value, in an order that depends only on which are there.
    pub(super) fn values_mut(&mut self) -> Vec<&mut Value> {
        let mut values = vec![&mut self.encoding_key];
        values.extend(&mut self.shared);
        values.extend(&mut self.earlier_keys);
        values.extend(self.platform.values_mut());
        values
    }

    /// The failure of a related value is not the sink's, so it becomes a hole.
    pub fn without_failures(mut self) -> Self {
        for value in self.values_mut() {
            *value = value.map_all_sides(&mut |side| {
                if side.summary().may_fail {
                    unknown_argument()
                } else {
                    side.clone()
                }
            });
        }
        self
    }
}
