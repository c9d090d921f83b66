//! Addresses such as `module.web["a"].aws_instance.this[0]`.

use std::collections::HashMap;

/// Each name of an address, with the key after it. The key has its brackets, or is empty.
pub fn steps(address: &str) -> Vec<(&str, &str)> {
    let mut steps = Vec::new();
    let mut rest = address;
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let (key, after) = after.split_at(key_length(after));
        steps.push((name, key));
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    steps
}

/// The length of the key that `text` starts with, if it starts with one.
fn key_length(text: &str) -> usize {
    if !text.starts_with('[') {
        return 0;
    }
    let (mut is_quoted, mut is_escaped) = (false, false);
    for (at, character) in text.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            ']' if !is_quoted => return at + 1,
            _ => {}
        }
    }
    text.len()
}

pub fn names(address: &str) -> Vec<&str> {
    steps(address).into_iter().map(|(name, _)| name).collect()
}

pub fn without_keys(address: &str) -> String {
    names(address).join(".")
}

/// Whether `specific` is `general`, perhaps with more instance keys.
pub fn is_instance_of(specific: &str, general: &str) -> bool {
    steps(specific).len() == steps(general).len() && is_within(specific, general)
}

/// The same, where `general` may also be a module call that leads to `specific`.
pub fn is_within(specific: &str, general: &str) -> bool {
    let (specific, general) = (steps(specific), steps(general));
    let fits = |((name, key), (wanted_name, wanted_key)): (&(&str, &str), &(&str, &str))| {
        name == wanted_name && (key == wanted_key || wanted_key.is_empty())
    };
    specific.len() >= general.len() && specific.iter().zip(&general).all(fits)
}

/// Things by their addresses, as a tree of steps.
pub struct AddressIndex<'a, T> {
    /// From a node and a step to the next node. The root is 0.
    edges: HashMap<(usize, &'a str, &'a str), usize>,
    nodes: Vec<Vec<T>>,
}

impl<'a, T: Copy> AddressIndex<'a, T> {
    pub fn new(entries: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut edges = HashMap::new();
        let mut nodes = vec![Vec::new()];
        for (address, item) in entries {
            let mut node = 0;
            for (name, key) in steps(address) {
                node = *edges.entry((node, name, key)).or_insert(nodes.len());
                if node == nodes.len() {
                    nodes.push(Vec::new());
                }
            }
            nodes[node].push(item);
        }
        Self { edges, nodes }
    }

    /// Those whose addresses `specific` [is within](is_within).
    pub fn around(&self, specific: &str) -> Vec<T> {
        let mut found = self.nodes[0].clone();
        let mut reached = vec![0];
        for (name, key) in steps(specific) {
            let mut next = Vec::new();
            for node in reached {
                next.extend(self.edges.get(&(node, name, key)));
                if !key.is_empty() {
                    next.extend(self.edges.get(&(node, name, "")));
                }
            }
            reached = next;
            for &node in &reached {
                found.extend(&self.nodes[node]);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instance_is_its_block_with_more_keys() {
        let cases = [
            ("a.b", "a.b", true),
            ("a.b[0]", "a.b", true),
            ("a.b", "a.b[0]", false),
            ("a.b[0]", "a.b[1]", false),
            ("a.b[10]", "a.b[1]", false),
            ("a.bc", "a.b", false),
            (r#"a.é["x]y.z"]"#, "a.é", true),
            (r#"a.b["x\"].y"]"#, "a.b", true),
            (r#"module.m["k"].a.b[2]"#, "module.m.a.b", true),
            (r#"module.m["k"].a.b[2]"#, "module.m.a.b[2]", true),
            (r#"module.m["k"].a.b"#, "module.m.a.c", false),
            ("module.m.a.b", "module.m", false),
            ("a.b[0", "a.b[0]", false),
        ];
        for (specific, general, expected) in cases {
            assert_eq!(
                is_instance_of(specific, general),
                expected,
                "{specific} of {general}"
            );
        }
        assert!(is_within("module.m[0].a.b", "module.m"));
    }

    #[test]
    fn an_index_finds_what_an_address_is_within() {
        let addresses = [
            "a.b",
            "a.b[0]",
            "a.b[1]",
            "module.m",
            "module.m.a.b",
            "module.m.a.b[0]",
            "module.m[0]",
            "module.m[0].a.b[0]",
            "module.m[1].a.b",
        ];
        let index = AddressIndex::new(addresses.map(|address| (address, address)));
        for specific in addresses {
            let mut expected = addresses.to_vec();
            expected.retain(|general| is_within(specific, general));
            let mut found = index.around(specific);
            found.sort_unstable();
            assert_eq!(found, expected, "{specific}");
        }
    }
}
