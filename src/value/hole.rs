//! The part of a value that is not known yet.

use std::ops::Add;
use std::rc::Rc;

use super::{Entries, Summary, Symbols, Type, Value, fingerprint};
use crate::limits::Limit;
use crate::source::Span;

/// A length in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: u64,
    pub max: Option<u64>,
}

impl Bounds {
    pub const ANY: Self = Self::at_least(0);

    pub const fn at_least(min: u64) -> Self {
        Self { min, max: None }
    }

    pub const fn exactly(length: u64) -> Self {
        Self {
            min: length,
            max: Some(length),
        }
    }

    pub fn either(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.zip(other.max).map(|(a, b)| a.max(b)),
        }
    }

    pub fn map(self, change: impl Fn(u64) -> u64) -> Self {
        Self {
            min: change(self.min),
            max: self.max.map(change),
        }
    }
}

impl Add for Bounds {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let max = self.max.zip(other.max).and_then(|(a, b)| a.checked_add(b));
        Self {
            min: self.min.saturating_add(other.min),
            max,
        }
    }
}

/// What unknown text may hold, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Charset {
    /// Printable ASCII with no space, quote or backslash, and none of `<>&`.
    Word,
    /// Anything but a line break.
    Line,
    Any,
}

impl Charset {
    pub fn of(text: &str) -> Self {
        const IS_IN_WORD: [bool; 256] = {
            let mut table = [false; 256];
            let mut byte = 0;
            while byte < 128_u8 {
                table[byte as usize] = Charset::Word.allows(byte as char);
                byte += 1;
            }
            table
        };
        if text.bytes().all(|byte| IS_IN_WORD[usize::from(byte)]) {
            Self::Word
        } else if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some() {
            Self::Any
        } else {
            Self::Line
        }
    }

    pub const fn allows(self, character: char) -> bool {
        match self {
            Self::Word => {
                character.is_ascii_graphic()
                    && !matches!(character, '"' | '\'' | '\\' | '<' | '>' | '&')
            }
            Self::Line => !matches!(character, '\n' | '\r'),
            Self::Any => true,
        }
    }
}

/// Why something is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    Unset,
    Undeclared,
    /// It depends on which variable files, or which workspace, an environment is used with.
    Layered,
    Computed,
    Instance,
    Environment,
    Function,
    RemoteModule,
    Toolchain,
    /// A file that is not read, and why.
    File(Rc<str>),
    /// A file that should be readable and is not, and why.
    Unreadable(Rc<str>),
    BrokenFile,
    Limit(Limit),
}

/// What a hole is known to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Material {
    /// The base64 field of an OpenSSH public key.
    PublicKey { rsa_bits: Option<u64> },
    /// The base64 lines between the first and last lines of PEM.
    PemBody,
    /// The inside of an Ignition config, with the major version of its specification.
    Ignition { specification: u8 },
    /// Any number of whole lines.
    Lines,
    /// One JSON value of this type, or null.
    Json(JsonType),
    /// An Amazon Resource Name. `bucket` is the block of the S3 bucket that it names, if it does.
    Arn { bucket: Option<Span> },
    /// The name, id or URL of an AWS resource, which is never its ARN.
    AwsName { bucket: Option<Span> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl JsonType {
    /// What `jsonencode()` makes of a value of a type.
    pub fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Any => None,
            Type::Bool => Some(Self::Bool),
            Type::Number => Some(Self::Number),
            Type::String => Some(Self::String),
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => Some(Self::Array),
            Type::Map(_) | Type::Object(_) => Some(Self::Object),
        }
    }
}

impl Material {
    /// Whether it is a string that identifies a resource, and so is never null.
    pub fn is_identifier(self) -> bool {
        matches!(self, Self::Arn { .. } | Self::AwsName { .. })
    }

    /// Whether it is one value, as opposed to lines of something larger.
    pub fn is_one_value(self) -> bool {
        self.is_identifier() || matches!(self, Self::Json(_))
    }
}

/// A resource or module instance, whose attributes the evaluator computes when they are asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub usize);

#[derive(Clone, Debug)]
pub enum Segment {
    Item(Value),
    Gap(Rc<Hole>),
}

/// Members, with their summary.
#[derive(Debug)]
pub struct Members<T> {
    members: T,
    summary: Summary,
    /// The lists that the members are joined from, while some of those are choices.
    lists: Vec<Value>,
}

impl<T> std::ops::Deref for Members<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.members
    }
}

/// What is known of the inside of an unknown collection.
#[derive(Clone, Debug)]
pub enum Shape {
    Opaque,
    /// Entries that are certainly there, among unknown others.
    Object(Rc<Members<Entries>>),
    Sequence(Rc<Members<Vec<Segment>>>),
    Deferred(Handle),
}

impl Shape {
    pub fn object(entries: Entries) -> Self {
        let summary = Summary::around(entries.values().map(Value::summary));
        Self::Object(Rc::new(Members {
            members: entries,
            summary,
            lists: Vec::new(),
        }))
    }

    pub fn sequence(segments: Vec<Segment>) -> Self {
        let summaries = segments
            .iter()
            .map(|segment| segment.item().map_or(Summary::UNKNOWN, Value::summary));
        let summary = Summary::around(summaries);
        Self::Sequence(Rc::new(Members {
            members: segments,
            summary,
            lists: Vec::new(),
        }))
    }

    pub(super) fn joined(segments: Vec<Segment>, lists: Vec<Value>) -> Self {
        Self::Sequence(Rc::new(Members {
            members: segments,
            summary: Summary::around(lists.iter().map(Value::summary)),
            lists,
        }))
    }

    pub(super) fn joined_lists(&self) -> Option<&[Value]> {
        match self {
            Self::Sequence(members) if !members.lists.is_empty() => Some(&members.lists),
            _ => None,
        }
    }

    pub(super) fn summary(&self) -> Summary {
        match self {
            Self::Object(members) => members.summary,
            Self::Sequence(members) => members.summary,
            Self::Opaque | Self::Deferred(_) => Summary::LEAF,
        }
    }

    pub fn members(&self) -> Box<dyn Iterator<Item = &Value> + '_> {
        match self {
            Self::Object(entries) => Box::new(entries.values()),
            Self::Sequence(segments) => Box::new(segments.iter().filter_map(Segment::item)),
            Self::Opaque | Self::Deferred(_) => Box::new(std::iter::empty()),
        }
    }

    pub(super) fn map(&self, mut change: impl FnMut(&Value) -> Value) -> Self {
        match self {
            Self::Object(entries) => {
                Self::object(entries.with_values(entries.values().map(change)))
            }
            Self::Sequence(segments) => {
                let changed = |segment: &Segment| match segment {
                    Segment::Item(item) => Segment::Item(change(item)),
                    Segment::Gap(_) => segment.clone(),
                };
                Self::sequence(segments.iter().map(changed).collect())
            }
            Self::Opaque | Self::Deferred(_) => self.clone(),
        }
    }
}

impl Segment {
    pub fn item(&self) -> Option<&Value> {
        if let Self::Item(value) = self {
            Some(value)
        } else {
            None
        }
    }
}

#[derive(Clone, Debug)]
pub struct Hole {
    /// Holes with the same id hold the same value.
    pub id: u64,
    /// What the user would call it, such as `aws_db_instance.main.address`.
    pub label: Rc<str>,
    pub cause: Cause,
    /// The ids of the unknown inputs that this was computed from, or its own.
    pub inputs: Rc<[u64]>,
    /// The ids of the unknown inputs that those are members of.
    pub containers: Rc<[u64]>,
    /// It was computed from something known, so it cannot have every value of its type, and a test
    /// of it may always come out the same.
    pub is_constrained: bool,
    /// Set if it is a whole number within these bounds, as a length is.
    pub whole_within: Option<Bounds>,
    pub ty: Type,
    pub may_be_null: bool,
    pub shape: Shape,
    /// The length of the value when it is written as text.
    pub length: Bounds,
    pub charset: Charset,
    pub material: Option<Material>,
    /// The punctuation that it is known to be drawn from at random.
    pub symbols: Symbols,
}

impl Hole {
    /// An unknown input. `identity` tells it from others with the same label.
    pub fn new(identity: impl std::hash::Hash, label: impl AsRef<str>, cause: Cause) -> Self {
        let id = fingerprint((identity, label.as_ref()));
        Self {
            is_constrained: matches!(cause, Cause::Limit(_) | Cause::Toolchain | Cause::Layered),
            ..Self::plain(id, label.as_ref().into(), cause, [id].into())
        }
    }

    fn plain(id: u64, label: Rc<str>, cause: Cause, inputs: Rc<[u64]>) -> Self {
        Self {
            id,
            label,
            cause,
            inputs,
            containers: Rc::default(),
            is_constrained: false,
            whole_within: None,
            ty: Type::Any,
            may_be_null: true,
            shape: Shape::Opaque,
            length: Bounds::ANY,
            charset: Charset::Any,
            material: None,
            symbols: Symbols::default(),
        }
    }

    /// The result of `operation` on this hole.
    pub fn derive(&self, operation: impl std::hash::Hash) -> Self {
        let id = fingerprint((self.id, operation));
        Self {
            containers: self.containers.clone(),
            is_constrained: self.is_constrained,
            ..Self::plain(
                id,
                self.label.clone(),
                self.cause.clone(),
                self.inputs.clone(),
            )
        }
    }

    /// The result of `operation` on values that are not all known.
    pub fn from_operands(operation: impl std::hash::Hash, operands: &[Value]) -> Self {
        let mut hole = Self::from_test(operation, operands);
        hole.is_constrained |= operands.iter().any(constrains_results);
        hole
    }

    /// As [`Hole::from_operands`], for an operation that has already used all that is known of its
    /// operands, so that any result is still possible.
    pub fn from_test(operation: impl std::hash::Hash, operands: &[Value]) -> Self {
        let mut holes = Vec::with_capacity(operands.len());
        for operand in operands {
            operand.collect_holes(&mut holes);
        }
        let id = fingerprint((
            operation,
            operands.iter().map(Value::fingerprint).collect::<Vec<_>>(),
        ));
        let Some(first) = holes.first() else {
            // It has one value, which is merely not computed here.
            return Self::new(id, "a computed value", Cause::Function).constrained();
        };
        let inputs = union(holes.iter().map(|hole| &hole.inputs));
        Self {
            containers: union(holes.iter().map(|hole| &hole.containers)),
            is_constrained: holes.iter().any(|hole| hole.is_constrained),
            ..Self::plain(id, first.label.clone(), first.cause.clone(), inputs)
        }
    }

    /// A member of this hole, written as `suffix` after it. Members of an input are inputs of their
    /// own.
    pub fn member(&self, suffix: &str) -> Self {
        const LONGEST_LABEL: usize = 200;
        if self.is_input() && self.label.len() < LONGEST_LABEL {
            return self.member_input(suffix, &format!("{}{suffix}", self.label));
        }
        self.derive(suffix)
    }

    /// The member that `key` identifies, as an input of its own.
    pub fn member_input(&self, key: impl std::hash::Hash, label: &str) -> Self {
        let member = self.derive(key);
        Self {
            label: label.into(),
            inputs: [member.id].into(),
            containers: union([&self.inputs, &self.containers].into_iter()),
            ..member
        }
    }

    /// This member if it is there, and else `fallback`.
    pub fn or_else(&self, fallback: &Value) -> Self {
        self.derive(("or else", fallback.fingerprint()))
    }

    /// Whether it was computed from no other unknown.
    pub fn is_input(&self) -> bool {
        *self.inputs == [self.id]
    }

    pub fn shares_input_with(&self, other: &Self) -> bool {
        self.inputs.iter().any(|id| other.inputs.contains(id))
    }

    /// Whether it depends on a member of an input of `other`.
    pub fn is_inside(&self, other: &Self) -> bool {
        self.containers.iter().any(|id| other.inputs.contains(id))
    }

    pub fn constrained(self) -> Self {
        Self {
            is_constrained: true,
            ..self
        }
    }

    pub fn of_type(self, ty: Type) -> Self {
        match ty {
            Type::Number | Type::Bool => Self {
                ty,
                length: Bounds::at_least(1),
                charset: Charset::Word,
                ..self
            },
            _ => Self { ty, ..self },
        }
    }

    pub fn not_null(self) -> Self {
        Self {
            may_be_null: false,
            ..self
        }
    }

    pub fn into_text(self, length: Bounds, charset: Charset) -> Self {
        Self {
            ty: Type::String,
            may_be_null: false,
            length,
            charset,
            ..self
        }
    }

    pub fn with_shape(self, shape: Shape) -> Self {
        Self {
            shape,
            may_be_null: false,
            ..self
        }
    }

    /// Why this is unknown, as a clause.
    pub fn reason(&self) -> String {
        let label = &self.label;
        match &self.cause {
            Cause::Unset => format!("{label} has no value"),
            Cause::Layered => format!("{label} is not settled by the files of this environment"),
            Cause::Undeclared => format!("{label} is not declared"),
            Cause::Computed => format!("{label} is known only at plan or apply"),
            Cause::Instance => format!("{label} belongs to instances that are not known"),
            Cause::Environment => format!("{label} depends on where Terraform runs"),
            Cause::Function => format!("{label} is not computed before plan"),
            Cause::RemoteModule => format!("{label} comes from a module that is not downloaded"),
            Cause::Toolchain => {
                "the exact bytes of gzip depend on the Terraform release".to_owned()
            }
            Cause::File(why) | Cause::Unreadable(why) => format!("{label} {why}"),
            Cause::BrokenFile => format!("{label} may be declared in a file that does not parse"),
            Cause::Limit(limit) => format!("evaluation stopped at {limit}"),
        }
    }
}

/// Whether what is known of an operand may rule out some results of an operation on it.
fn constrains_results(operand: &Value) -> bool {
    if let Some(hole) = operand.as_hole() {
        let has_floor = hole.whole_within.is_some_and(|bounds| bounds.min > 0);
        return has_floor || hole.shape.members().next().is_some();
    }
    let is_collection = operand.as_items().is_some() || operand.as_entries().is_some();
    is_collection || !operand.is_known()
}

fn union<'i>(lists: impl Iterator<Item = &'i Rc<[u64]>>) -> Rc<[u64]> {
    const MOST_IDS: usize = 32;
    let mut ids = Vec::new();
    for list in lists.take(MOST_IDS) {
        ids.extend_from_slice(list);
    }
    ids.sort_unstable();
    ids.dedup();
    ids.truncate(MOST_IDS);
    ids.into()
}
