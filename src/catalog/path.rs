//! The way from a block to a sink: `os_profile.custom_data`, `metadata["user-data"]`,
//! `authorized_keys[*]`.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct AttributePath {
    /// Nested blocks or attributes, which providers use interchangeably. `*` is every entry of a
    /// map.
    pub names: Vec<String>,
    pub member: Option<MemberSelector>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MemberSelector {
    /// Every element of a list, or every entry of a map that no other sink names.
    Every,
    Named(String),
}

impl TryFrom<String> for AttributePath {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let invalid = || {
            format!(
                "{written:?} is not a path such as block.attribute, attribute[*] or attribute[\"key\"]"
            )
        };
        let (names, member) = match written.split_once('[') {
            None => (written.as_str(), None),
            Some((names, "*]")) => (names, Some(MemberSelector::Every)),
            Some((names, rest)) => {
                let key = rest
                    .strip_prefix('"')
                    .and_then(|key| key.strip_suffix("\"]"))
                    .ok_or_else(invalid)?;
                (names, Some(MemberSelector::Named(key.to_owned())))
            }
        };
        let names: Vec<String> = names.split('.').map(str::to_owned).collect();
        let is_valid = |name: &String| name == "*" || hcl::Identifier::new(name.as_str()).is_ok();
        if names[0] == "*" || !names.iter().all(is_valid) {
            return Err(invalid());
        }
        Ok(Self { names, member })
    }
}

impl std::fmt::Display for AttributePath {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.names.join("."))?;
        match &self.member {
            None => Ok(()),
            Some(MemberSelector::Every) => out.write_str("[*]"),
            Some(MemberSelector::Named(key)) => write!(out, "[\"{key}\"]"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_prints_as_it_is_written_or_is_refused() {
        let parse = |written: &str| AttributePath::try_from(written.to_owned());
        for written in ["a", "a.b", "a[*]", "a.*.b", "a.b[\"c.d\"]"] {
            assert_eq!(parse(written).unwrap().to_string(), written);
        }
        for written in ["", "*.a", "a..b", "a[0]", "a[\"b\"].c", "a b"] {
            assert!(parse(written).is_err(), "{written}");
        }
    }
}
