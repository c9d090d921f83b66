//! How much a piece of JSON holds, found without building it.

use serde_json::value::RawValue;

use crate::limits::{self, Limit};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JsonExtent {
    /// Of all its lists and objects. An empty one counts as having one.
    pub members: usize,
    depth: usize,
}

impl JsonExtent {
    pub fn of(json: &RawValue) -> Self {
        let mut extent = Self::default();
        let mut depth = 0;
        let (mut is_in_string, mut is_escaped) = (false, false);
        for byte in json.get().bytes() {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'"' => is_in_string = !is_in_string,
                _ if is_in_string => {}
                b',' => extent.members += 1,
                b'[' | b'{' => {
                    depth += 1;
                    extent.members += 1;
                    extent.depth = extent.depth.max(depth);
                }
                b']' | b'}' => depth -= 1,
                _ => {}
            }
        }
        extent
    }

    /// That of two pieces side by side.
    pub fn and(self, other: Self) -> Self {
        Self {
            members: self.members + other.members,
            depth: self.depth.max(other.depth),
        }
    }

    pub fn is_too_deep(self) -> bool {
        self.depth > limits::PLAN_DEPTH
    }

    /// The limit that one resource of this extent passes.
    pub fn limit_passed(self) -> Option<Limit> {
        if self.is_too_deep() {
            Some(Limit::PlanDepth)
        } else if self.members > limits::PLANNED_RESOURCE_MEMBERS {
            Some(Limit::PlannedResourceMembers)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extent(json: &str) -> JsonExtent {
        JsonExtent::of(serde_json::from_str(json).unwrap())
    }

    #[test]
    fn what_is_in_a_string_is_not_counted() {
        let found = extent(r#"{"a,[": [1, "\"]],", "\\"], "b": 2}"#);
        assert_eq!((found.members, found.depth), (5, 2));
    }

    #[test]
    fn too_deep_is_what_does_not_parse() {
        for depth in [limits::PLAN_DEPTH, limits::PLAN_DEPTH + 1] {
            let json = "[".repeat(depth) + &"]".repeat(depth);
            let parsed = serde_json::from_str::<serde_json::Value>(&json);
            assert_eq!(extent(&json).is_too_deep(), parsed.is_err());
        }
    }
}
