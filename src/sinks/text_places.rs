//! Where in a value a script or a cloud-config may be, judged without evaluating.
//!
//! Large configurations keep all their settings in one map. Knowing the keys under which the text
//! is spares evaluating every block that reads another key.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::carriers::Carriers;
use crate::syntax::{Access, Call, Expr, ExprKind};
use crate::workspace::text_signs;

/// Functions whose result has the keys of an argument, or of one of its members.
const KEEP_KEYS: [&str; 4] = ["lookup", "merge", "try", "coalesce"];

/// Deeper keys are not told apart, which bounds the work on locals that nest each other.
const DEEPEST_KEYS: usize = 4;
/// Nor are the keys of a value with more places than this.
const MOST_PLACES: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum TextPlaces {
    #[default]
    Nowhere,
    /// The value is an object, and the text is under these keys alone. There is at least one.
    Under(BTreeMap<String, TextPlaces>),
    Anywhere,
}

impl TextPlaces {
    pub fn anywhere_if(may_hold_text: bool) -> Self {
        if may_hold_text {
            Self::Anywhere
        } else {
            Self::Nowhere
        }
    }

    pub fn exist(&self) -> bool {
        *self != Self::Nowhere
    }

    /// Those of an object that has this as its only entry.
    pub fn under(self, key: String) -> Self {
        if !self.exist() {
            return self;
        }
        Self::Under([(key, self.cut_at(DEEPEST_KEYS - 1))].into())
    }

    fn cut_at(self, depth: usize) -> Self {
        match self {
            Self::Under(_) if depth == 0 => Self::Anywhere,
            Self::Under(members) => {
                let cut = |(key, member): (String, Self)| (key, member.cut_at(depth - 1));
                Self::Under(members.into_iter().map(cut).collect())
            }
            other => other,
        }
    }

    /// Those of a value that may be either of two, or both merged.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nowhere, only) | (only, Self::Nowhere) => only,
            (Self::Under(mut members), Self::Under(others)) => {
                for (key, other) in others {
                    let own = members.remove(&key).unwrap_or_default();
                    members.insert(key, own.or(other));
                }
                let both = Self::Under(members);
                if both.count() > MOST_PLACES {
                    return Self::Anywhere;
                }
                both
            }
            _ => Self::Anywhere,
        }
    }

    fn count(&self) -> usize {
        match self {
            Self::Under(members) => members.values().map(Self::count).sum(),
            _ => 1,
        }
    }

    /// Those of the member at a key, or of any member.
    pub fn member(&self, key: Option<&str>) -> Self {
        match (self, key) {
            (Self::Under(members), Some(key)) => members.get(key).cloned().unwrap_or_default(),
            (Self::Under(members), None) => members.values().cloned().fold(Self::Nowhere, Self::or),
            _ => self.clone(),
        }
    }
}

impl Carriers<'_> {
    /// As [`Self::carries`], with the keys under which the text may be.
    pub(super) fn places_in(&self, expr: &Expr) -> TextPlaces {
        match &expr.kind {
            ExprKind::Object(entries) => self.places_in_object(entries),
            ExprKind::Traversal(base, accesses) => self.places_in_member(base, accesses),
            ExprKind::Conditional(operands) => self.places_in_any(&operands[1..]),
            ExprKind::Call(call) if KEEP_KEYS.contains(&&*call.name) => self.places_in_result(call),
            _ => TextPlaces::anywhere_if(self.carries(expr)),
        }
    }

    fn places_in_any(&self, exprs: &[Expr]) -> TextPlaces {
        let each = exprs.iter().map(|expr| self.places_in(expr));
        each.fold(TextPlaces::Nowhere, TextPlaces::or)
    }

    fn places_in_object(&self, entries: &[(Expr, Expr)]) -> TextPlaces {
        let mut places = TextPlaces::Nowhere;
        for (key, value) in entries {
            let keyword = key.as_keyword();
            let own = match keyword {
                Some(name) if text_signs::names_payload(&name) => TextPlaces::Anywhere,
                _ => self.places_in(value),
            };
            if !own.exist() {
                continue;
            }
            places = match literal_key(key) {
                Some(key) => places.or(own.under(key)),
                None => return TextPlaces::Anywhere,
            };
        }
        places
    }

    /// For one of [`KEEP_KEYS`].
    pub(super) fn places_in_result(&self, call: &Call) -> TextPlaces {
        match (&*call.name, &*call.arguments) {
            (_, all) if call.expands_last => {
                TextPlaces::anywhere_if(self.places_in_any(all).exist())
            }
            ("lookup", [map, key, default @ ..]) => {
                let member = self.places_in(map).member(literal_key(key).as_deref());
                member.or(self.places_in_any(default))
            }
            (_, all) => self.places_in_any(all),
        }
    }

    pub(super) fn places_in_member(&self, base: &Expr, accesses: &[Access]) -> TextPlaces {
        let (mut places, rest) = match (&base.kind, accesses) {
            (ExprKind::Variable(root), [Access::Attribute(name), rest @ ..])
                if &**root == "local" =>
            {
                let Some(places) = self.locals.get(name) else {
                    return TextPlaces::Nowhere;
                };
                (Cow::Borrowed(places), rest)
            }
            (ExprKind::Variable(root), _) => {
                return TextPlaces::anywhere_if(self.is_carrier(root, accesses));
            }
            _ => (Cow::Owned(self.places_in(base)), accesses),
        };
        for access in rest {
            places = Cow::Owned(match access {
                Access::Attribute(name) if name.is_ascii() => places.member(Some(name)),
                Access::Attribute(_) => places.member(None),
                Access::Index(key) => places.member(literal_key(key).as_deref()),
                Access::Splat(_) => return TextPlaces::anywhere_if(places.exist()),
            });
        }
        places.into_owned()
    }
}

/// Terraform normalises keys, so only those in ASCII are certain to be what is written.
fn literal_key(key: &Expr) -> Option<String> {
    key.as_literal().filter(|key| key.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(keys: &[&str]) -> TextPlaces {
        let nest = |inner: TextPlaces, key: &&str| inner.under(key.to_string());
        keys.iter().rev().fold(TextPlaces::Anywhere, nest)
    }

    #[test]
    fn a_member_has_the_places_under_its_key() {
        let places = at(&["dev", "script"]).or(at(&["prod", "files"]));
        assert_eq!(places.member(Some("dev")), at(&["script"]));
        assert_eq!(places.member(Some("test")), TextPlaces::Nowhere);
        assert_eq!(places.member(None), at(&["script"]).or(at(&["files"])));
    }

    #[test]
    fn past_the_bounds_text_may_be_anywhere() {
        assert_eq!(at(&["a", "b", "c", "d", "e"]), at(&["a", "b", "c", "d"]));
        let many = (0..=MOST_PLACES).map(|key| at(&[&key.to_string()]));
        assert_eq!(many.reduce(TextPlaces::or), Some(TextPlaces::Anywhere));
    }
}
