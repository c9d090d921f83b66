//! Terraform's conversions between types.

use std::collections::BTreeMap;

use super::{
    Cause, Choice, Entries, EvalError, Field, Hole, Key, Kind, Number, NumberError, Piece,
    PieceKind, Segment, Shape, Step, Text, Type, Value,
};
use crate::limits::Limit;

/// What converts the members of a collection, and the sides of a choice.
type Convert<'a> = dyn FnMut(&Value, &Type) -> Result<Value, EvalError> + 'a;

fn required(wanted: &Type, found: &Value) -> EvalError {
    let found = if found.is_null() {
        "null"
    } else {
        found.ty().name()
    };
    EvalError::invalid(format!("{} required, but have {found}", wanted.name()))
}

impl Value {
    /// The text that interpolating this value gives.
    pub fn to_text(&self) -> Result<Text, EvalError> {
        let origin = self.origin.clone();
        match &self.kind {
            Kind::Text(text) => Ok(text.clone()),
            Kind::Bool(value) => Ok(Text::computed(&value.to_string(), origin)),
            Kind::Number(number) => Ok(Text::computed(&number.to_string(), origin)),
            Kind::Unknown(hole) if hole.ty == Type::Any || hole.ty.is_primitive() => Ok(Piece {
                kind: PieceKind::Hole(hole.clone()),
                origin,
            }
            .into()),
            Kind::Choice(choice) => {
                let [then, otherwise] = [&choice.then, &choice.otherwise]
                    .map(|side| side.to_text().unwrap_or_else(Text::failure));
                Ok(Piece {
                    kind: PieceKind::Choice(Choice::of_texts(&choice.guard, then, otherwise)),
                    origin,
                }
                .into())
            }
            Kind::Failed(error) => Err(EvalError::clone(error)),
            _ => Err(required(&Type::String, self)),
        }
    }

    pub fn convert(&self, to: &Type) -> Result<Value, EvalError> {
        self.convert_with(to, &mut Self::convert)
    }

    pub fn convert_with(&self, to: &Type, inner: &mut Convert) -> Result<Value, EvalError> {
        let converted = match (&self.kind, to) {
            (_, Type::Any) | (Kind::Failed(_), _) => return Ok(self.clone()),
            (Kind::Text(_), Type::String)
            | (Kind::Number(_), Type::Number)
            | (Kind::Bool(_), Type::Bool) => {
                return Ok(self.clone());
            }
            (Kind::Choice(_), _) => return Ok(self.map_sides(&mut |side| inner(side, to).into())),
            (Kind::Null(_), _) => Kind::Null(to.clone()).into(),
            (Kind::Unknown(_), Type::List(element))
                if !element.has_any() && self.joined_lists().is_some() =>
            {
                self.map_members(|list| inner(list, to).into())
                    .into_result()?
            }
            (Kind::Unknown(hole), _) => convert_hole(hole, to)?.into(),
            (Kind::Bool(_) | Kind::Number(_), Type::String) => self.to_text()?.into(),
            (Kind::Text(text), Type::Number | Type::Bool) => {
                parse(self, text, to)?.with_secrecy(text.summary().secrecy)
            }
            (Kind::Sequence(sequence), Type::List(element)) => {
                let (element, items) =
                    convert_members(sequence.items.iter(), element, self, inner)?;
                Value::list(element, items)
            }
            (Kind::Sequence(sequence), Type::Set(element)) => {
                let (element, items) =
                    convert_members(sequence.items.iter(), element, self, inner)?;
                Value::set(element, items)
            }
            (Kind::Sequence(sequence), Type::Tuple(elements))
                if sequence.items.len() == elements.len() =>
            {
                let items = sequence
                    .items
                    .iter()
                    .zip(elements.iter())
                    .map(|(item, ty)| inner(item, ty));
                Value::tuple(items.collect::<Result<_, _>>()?)
            }
            (Kind::Mapping(mapping), Type::Map(element)) => {
                let (element, values) =
                    convert_members(mapping.entries.values(), element, self, inner)?;
                Value::mapping(Some(element), mapping.entries.with_values(values))
            }
            (Kind::Mapping(mapping), Type::Object(fields)) => {
                convert_object(&mapping.entries, fields, self, inner)?
            }
            _ => return Err(required(to, self)),
        };
        let origin = self.origin.clone().with_secrecy(converted.origin.secrecy);
        Ok(converted.with_origin(origin))
    }
}

fn parse(value: &Value, text: &Text, to: &Type) -> Result<Value, EvalError> {
    let Some(known) = text.as_str() else {
        return Ok(Hole::from_operands(to.name(), std::slice::from_ref(value))
            .of_type(to.clone())
            .not_null()
            .into());
    };
    match (to, known) {
        (Type::Bool, "true" | "1") => Ok(true.into()),
        (Type::Bool, "false" | "0") => Ok(false.into()),
        (Type::Bool, _) => Err(required(to, value)),
        _ => match Number::parse(known) {
            Ok(number) => Ok(number.into()),
            Err(NumberError::NotANumber) => Err(required(to, value)),
            Err(NumberError::TooLarge) => {
                Ok(Hole::new(known, "a number", Cause::Limit(Limit::NumberSize)).into())
            }
        },
    }
}

fn convert_hole(hole: &Hole, to: &Type) -> Result<Hole, EvalError> {
    if hole.ty != Type::Any && hole.ty.is_primitive() != to.is_primitive() {
        return Err(EvalError::invalid(format!(
            "{} required, but have {}",
            to.name(),
            hole.ty.name()
        )));
    }
    let shape = match (&hole.shape, to) {
        (Shape::Object(entries), Type::Map(_) | Type::Object(_)) => {
            let is_kept = |key: &Key, value: &Value| {
                let Type::Object(fields) = to else {
                    return true;
                };
                let Some(field) = fields.get(key) else {
                    return false;
                };
                // A default may replace an optional attribute that is null, or that could be.
                field.default.is_none() || (value.is_known() && !value.is_null())
            };
            let kept = entries.iter().filter(|(key, value)| is_kept(key, value));
            let converted =
                kept.map(|(key, value)| Ok((key.clone(), value.convert(&to.member(Some(key)))?)));
            Shape::object(converted.collect::<Result<_, EvalError>>()?)
        }
        (Shape::Sequence(segments), Type::List(element)) => {
            let convert = |segment: &Segment| match segment {
                Segment::Item(item) => item.convert(element).map(Segment::Item),
                Segment::Gap(_) => Ok(segment.clone()),
            };
            Shape::sequence(segments.iter().map(convert).collect::<Result<_, _>>()?)
        }
        (Shape::Deferred(_), _) if !to.has_defaults() => hole.shape.clone(),
        _ => Shape::Opaque,
    };
    let converted = Hole {
        shape,
        ..hole.clone()
    };
    // An unknown number that becomes a string keeps its length and its charset.
    Ok(if *to == Type::String {
        Hole {
            ty: Type::String,
            ..converted
        }
    } else {
        converted.of_type(to.clone())
    })
}

/// Converts a collection's members to one type, which is worked out from them where `element`
/// leaves it open.
fn convert_members<'v>(
    members: impl Iterator<Item = &'v Value>,
    element: &Type,
    collection: &Value,
    inner: &mut Convert,
) -> Result<(Type, Vec<Value>), EvalError> {
    let members: Vec<Value> = members
        .map(|member| inner(member, element))
        .collect::<Result<_, _>>()?;
    if !element.has_any() {
        return Ok((element.clone(), members));
    }
    if members.is_empty() {
        let element = if *element == Type::Any {
            collection.ty().member(None)
        } else {
            element.clone()
        };
        return Ok((element, members));
    }
    let types: Vec<Type> = members.iter().map(Value::ty).collect();
    let unified = Type::unify(&types)
        .ok_or_else(|| EvalError::invalid("all elements must have the same type"))?;
    let convert = |(member, ty): (&Value, &Type)| {
        if *ty == unified {
            Ok(member.clone())
        } else {
            member.convert(&unified)
        }
    };
    let members = members
        .iter()
        .zip(&types)
        .map(convert)
        .collect::<Result<_, _>>()?;
    Ok((unified, members))
}

fn convert_object(
    entries: &Entries,
    fields: &BTreeMap<Key, Field>,
    whole: &Value,
    inner: &mut Convert,
) -> Result<Value, EvalError> {
    let convert = |(name, field): (&Key, &Field)| {
        let value = match (entries.get(name), &field.default) {
            (Some(given), Some(default)) if !default.is_null() => {
                given.map_sides(&mut |side| match &side.kind {
                    Kind::Null(_) => default_within(whole, default),
                    Kind::Unknown(hole) if hole.may_be_null => {
                        Value::from(hole.derive(default.fingerprint()).not_null())
                            .with_origin(side.origin.clone())
                    }
                    _ => side.clone(),
                })
            }
            (Some(given), _) => given.clone(),
            (None, Some(default)) => default_within(whole, default),
            (None, None) => {
                return Err(EvalError::invalid(format!(
                    "attribute \"{name}\" is required"
                )));
            }
        };
        Ok((name.clone(), inner(&value, &field.ty)?))
    };
    Ok(Value::object(
        fields.iter().map(convert).collect::<Result<_, _>>()?,
    ))
}

/// An attribute's default, marked like the object that left it out: as secret, or as a variable's
/// default.
fn default_within(object: &Value, default: &Value) -> Value {
    if !object.origin.has(Step::Default) {
        return default.clone().with_secrecy(object.origin.secrecy);
    }
    default.map_origins(&mut |origin| {
        let origin = origin.then(&Step::Default);
        origin.with_secrecy(object.origin.secrecy)
    })
}
