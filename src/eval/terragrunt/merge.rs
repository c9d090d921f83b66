//! The merge of `merge_strategy = "deep"`.

use crate::value::{Hole, Kind, Value};

/// Objects are merged key by key and lists are joined. Anything else replaces the weaker value.
pub(super) fn deep_merge(weaker: &Value, stronger: &Value) -> Value {
    let merged = match (&weaker.kind, &stronger.kind) {
        (Kind::Failed(_), _) => return weaker.clone(),
        (Kind::Null(_), _) => return stronger.clone(),
        (_, Kind::Choice(_)) => {
            return stronger.map_all_sides(&mut |side| deep_merge(weaker, side));
        }
        (Kind::Mapping(under), Kind::Mapping(over)) => {
            let mut entries = under.entries.to_map();
            for (key, value) in &over.entries {
                let value = match entries.get(key) {
                    Some(earlier) => deep_merge(earlier, value),
                    None => value.clone(),
                };
                entries.insert(key.clone(), value);
            }
            Value::object(entries.into())
        }
        (Kind::Sequence(under), Kind::Sequence(over)) => {
            Value::tuple([&under.items[..], &over.items[..]].concat())
        }
        (_, Kind::Mapping(_) | Kind::Sequence(_) | Kind::Unknown(_)) => {
            let operands = [weaker.clone(), stronger.clone()];
            let secrecy = weaker.summary().secrecy | stronger.summary().secrecy;
            Value::from(Hole::from_operands("deep merge", &operands)).with_secrecy(secrecy)
        }
        _ => return stronger.clone(),
    };
    let secrecy = merged.origin.secrecy | weaker.origin.secrecy;
    merged.with_origin(stronger.origin.clone().with_secrecy(secrecy))
}
