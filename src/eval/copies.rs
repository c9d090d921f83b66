//! The copies that a value needs on its way into a module, made once for all instances.
//!
//! Contents that several values hold are remembered by their address, at every level. So a map that
//! differs from one instance to the next still shares the members that do not.

use foldhash::HashMap;

use super::budget::STEPS_PER_MAP;
use super::{Evaluated, Evaluator};
use crate::source::Span;
use crate::value::{Address, Kind, Origin, PieceKind, Secrecy, Step, Type, Value};

const STEPS_PER_PIECE: u64 = 2;
const STEPS_PER_LIST: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Change {
    Mark(Mark),
    Conversion {
        to: (&'static str, Address),
        /// The defaults of optional attributes take these marks from the object.
        is_from_default: bool,
        secrecy: Secrecy,
    },
}

/// A change to every origin in a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mark {
    Argument(Span),
    /// The configuration declares it sensitive, so its source is not shown either.
    Sensitive,
    Inherited(Secrecy),
}

impl Mark {
    fn apply(self, origin: &Origin) -> Origin {
        match self {
            Self::Argument(span) => origin.then(&Step::Argument(span)),
            Self::Sensitive => origin.clone().with_secrecy(Secrecy::SENSITIVE),
            Self::Inherited(secrecy) => origin.clone().with_secrecy(secrecy),
        }
    }
}

struct Copied {
    result: Value,
    /// Keeps the addresses in the key from being used again.
    _source: (Kind, Type),
}

#[derive(Default)]
pub struct Copies(HashMap<(Address, Change), Copied>);

impl Evaluator<'_> {
    /// The value as the argument at `span` hands it to a module.
    pub(super) fn passed_as_argument(&mut self, value: &Value, span: Span) -> Value {
        self.marked(value, Mark::Argument(span))
    }

    pub fn mark_sensitive(&mut self, value: Value) -> Value {
        self.marked(&value, Mark::Sensitive)
    }

    /// As [`Value::with_secrecy`].
    pub(super) fn with_secrecy(&mut self, value: Value, secrecy: Secrecy) -> Value {
        if secrecy.is_secret() {
            self.marked(&value, Mark::Inherited(secrecy))
        } else {
            value
        }
    }

    fn marked(&mut self, value: &Value, mark: Mark) -> Value {
        self.charge(1);
        let origin = mark.apply(&value.origin);
        let key = value
            .shared_address()
            .map(|address| (address, Change::Mark(mark)));
        if let Some(copy) = self.earlier_copy(key) {
            return copy.with_origin(origin);
        }
        let copy = match &value.kind {
            Kind::Text(text) => {
                let mut pieces = 0;
                let copy = text.map_origins(&mut |origin| {
                    pieces += 1;
                    mark.apply(origin)
                });
                self.charge(STEPS_PER_PIECE * pieces);
                copy.into()
            }
            _ => value.map_members(|member| self.marked(member, mark)),
        };
        if mark == Mark::Sensitive {
            self.remember_secret(value);
        }
        self.remember_copy(key, value, &Type::Any, &copy);
        copy.with_origin(origin)
    }

    /// Notes where a value is written, apart from its members.
    fn remember_secret(&mut self, value: &Value) {
        for (key, member) in value.known_entries().into_iter().flatten() {
            self.secret_spans.extend(member.key_span(key));
        }
        match &value.kind {
            Kind::Number(_) => self.secret_spans.extend(value.origin.span),
            Kind::Text(text) => text.for_each_leaf(&mut |piece| {
                if matches!(piece.kind, PieceKind::Known(_)) && !piece.origin.secrecy.sensitive {
                    self.secret_spans.extend(piece.origin.span);
                }
            }),
            _ => {}
        }
    }

    /// As [`Value::convert`].
    pub(super) fn converted(&mut self, value: &Value, to: &Type) -> Evaluated {
        self.charge(1);
        let is_choice = matches!(value.kind, Kind::Choice(_));
        let Some(identity) = to.identity() else {
            if *to == Type::Number || is_choice && *to != Type::Any {
                self.charge_for(value);
            }
            return value.convert(to);
        };
        let change = Change::Conversion {
            to: identity,
            is_from_default: value.origin.has(Step::Default),
            secrecy: value.origin.secrecy,
        };
        // The sides of a choice have origins of their own, and are remembered one by one.
        let address = value.shared_address().filter(|_| !is_choice);
        let key = address.map(|address| (address, change));
        if let Some(copy) = self.earlier_copy(key) {
            let origin = value.origin.clone().with_secrecy(copy.origin.secrecy);
            return Ok(copy.with_origin(origin));
        }
        if is_walked_whole(value, to) {
            self.charge_for(value);
        }
        let copy = value.convert_with(to, &mut |member, ty| self.converted(member, ty))?;
        self.remember_copy(key, value, to, &copy);
        Ok(copy)
    }

    fn earlier_copy(&self, key: Option<(Address, Change)>) -> Option<Value> {
        Some(self.copies.0.get(&key?)?.result.clone())
    }

    fn remember_copy(
        &mut self,
        key: Option<(Address, Change)>,
        source: &Value,
        to: &Type,
        copy: &Value,
    ) {
        self.charge(match copy.kind {
            Kind::Mapping(_) => STEPS_PER_MAP,
            Kind::Sequence(_) => STEPS_PER_LIST,
            _ => 0,
        });
        let Some(key) = key else {
            return;
        };
        self.budget.keep(copy);
        let copied = Copied {
            result: copy.clone(),
            _source: (source.kind.clone(), to.clone()),
        };
        self.copies.0.insert(key, copied);
    }
}

/// Whether a conversion does more than convert each member: it sorts a set, finds a common type,
/// rebuilds the choices inside a choice, or converts what is known of an unknown.
fn is_walked_whole(value: &Value, to: &Type) -> bool {
    match (&value.kind, to) {
        (Kind::Choice(_), _) => value.summary().choices > 1,
        (Kind::Unknown(_), _) | (_, Type::Set(_)) => true,
        (_, Type::List(element) | Type::Map(element)) => element.has_any(),
        _ => false,
    }
}
