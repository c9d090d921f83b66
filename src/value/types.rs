//! Terraform's types, and how several become one.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Key, Kind, SequenceForm, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `any` in a constraint; in a value, the type of `null` or one that is not known.
    Any,
    String,
    Number,
    Bool,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<[Type]>),
    Object(Rc<BTreeMap<Key, Field>>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub ty: Type,
    /// Set for an `optional()` attribute; null if it names no default.
    pub default: Option<Value>,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty
    }
}

impl Type {
    pub fn list(element: Type) -> Self {
        Self::List(Rc::new(element))
    }

    pub fn set(element: Type) -> Self {
        Self::Set(Rc::new(element))
    }

    pub fn map(element: Type) -> Self {
        Self::Map(Rc::new(element))
    }

    fn object(fields: impl IntoIterator<Item = (Key, Type)>) -> Self {
        Self::Object(Rc::new(
            fields
                .into_iter()
                .map(|(name, ty)| (name, Field { ty, default: None }))
                .collect(),
        ))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    /// The types of the members of a collection.
    pub fn members(&self) -> Vec<Type> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => {
                vec![Type::clone(element)]
            }
            Self::Tuple(elements) => elements.to_vec(),
            Self::Object(fields) => fields.values().map(|field| field.ty.clone()).collect(),
            _ => Vec::new(),
        }
    }

    /// The type of the member at `key`, or of any member.
    pub fn member(&self, key: Option<&str>) -> Type {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Type::clone(element),
            Self::Object(fields) => key
                .and_then(|key| fields.get(key))
                .map_or(Self::Any, |field| field.ty.clone()),
            _ => Self::Any,
        }
    }

    pub fn has_any(&self) -> bool {
        *self == Self::Any || self.members().iter().any(Self::has_any)
    }

    pub fn has_defaults(&self) -> bool {
        let is_set = |field: &Field| {
            field
                .default
                .as_ref()
                .is_some_and(|default| !default.is_null())
        };
        matches!(self, Self::Object(fields) if fields.values().any(is_set))
            || self.members().iter().any(Self::has_defaults)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Any => "value",
            Self::String => "string",
            Self::Number => "number",
            Self::Bool => "bool",
            Self::List(_) => "list",
            Self::Set(_) => "set",
            Self::Map(_) => "map",
            Self::Tuple(_) => "tuple",
            Self::Object(_) => "object",
        }
    }

    /// The one type that all of these convert to.
    pub fn unify(types: &[Type]) -> Option<Type> {
        let types: Vec<&Type> = types.iter().filter(|ty| **ty != Self::Any).collect();
        let Some(&first) = types.first() else {
            return Some(Self::Any);
        };
        let all = |test: &dyn Fn(&Type) -> bool| types.iter().all(|ty| test(ty));
        let any = |test: &dyn Fn(&Type) -> bool| types.iter().any(|ty| test(ty));
        if all(&|ty| ty == first) {
            return Some(first.clone());
        }
        if all(&Self::is_primitive) {
            // Numbers and bools convert to strings, but not to each other.
            return any(&|ty| *ty == Self::String).then_some(Self::String);
        }
        if let Self::Tuple(a) = first
            && all(&|ty| matches!(ty, Self::Tuple(b) if a.len() == b.len()))
        {
            return Some(Self::Tuple(Self::unify_by_position(&types)?.into()));
        }
        if let Self::Object(a) = first
            && all(&|ty| matches!(ty, Self::Object(b) if a.keys().eq(b.keys())))
        {
            let fields = Self::unify_by_position(&types)?;
            return Some(Self::object(a.keys().cloned().zip(fields)));
        }
        if all(&|ty| matches!(ty, Self::Object(_) | Self::Map(_))) {
            return Self::unify_members(&types).map(Self::map);
        }
        if all(&|ty| matches!(ty, Self::Tuple(_) | Self::List(_) | Self::Set(_))) {
            let element = Self::unify_members(&types)?;
            let is_set =
                any(&|ty| matches!(ty, Self::Set(_))) && !any(&|ty| matches!(ty, Self::List(_)));
            return Some(if is_set {
                Self::set(element)
            } else {
                Self::list(element)
            });
        }
        None
    }

    /// The one type that every member of these collections converts to.
    fn unify_members(collections: &[&Type]) -> Option<Type> {
        let members: Vec<Type> = collections.iter().flat_map(|ty| ty.members()).collect();
        Self::unify(&members)
    }

    /// One type for each position of these tuples or objects, which have the same number of
    /// members.
    fn unify_by_position(collections: &[&Type]) -> Option<Vec<Type>> {
        let rows: Vec<Vec<Type>> = collections.iter().map(|ty| ty.members()).collect();
        let unify_column = |index: usize| {
            let column: Vec<Type> = rows.iter().map(|row| row[index].clone()).collect();
            Self::unify(&column)
        };
        (0..rows.first()?.len()).map(unify_column).collect()
    }
}

impl Value {
    pub fn ty(&self) -> Type {
        match &self.kind {
            Kind::Null(ty) => ty.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::Text(_) => Type::String,
            Kind::Unknown(hole) => hole.ty.clone(),
            Kind::Failed(_) => Type::Any,
            Kind::Choice(choice) => {
                Type::unify(&[choice.then.ty(), choice.otherwise.ty()]).unwrap_or(Type::Any)
            }
            Kind::Sequence(sequence) => match &sequence.form {
                SequenceForm::Tuple => Type::Tuple(sequence.items.iter().map(Value::ty).collect()),
                SequenceForm::List(element) => Type::list(element.clone()),
                SequenceForm::Set(element) => Type::set(element.clone()),
            },
            Kind::Mapping(mapping) => match &mapping.element {
                Some(element) => Type::map(element.clone()),
                None => Type::object(
                    mapping
                        .entries
                        .iter()
                        .map(|(key, value)| (key.clone(), value.ty())),
                ),
            },
        }
    }
}
