//! A list that is joined from several, some of which are choices.
//!
//! Twenty optional members would give a million lists. Kept side by side they cost twenty, and the
//! list is put together as conditions are decided.

use std::rc::Rc;

use super::{EvalError, Hole, Kind, Segment, SequenceForm, Shape, Type, Value};

impl Value {
    /// The members of each list in turn. Until it is decided, a list that is a choice reads as a gap.
    pub fn joined(lists: Vec<Value>) -> Self {
        let mut segments = Vec::new();
        for list in &lists {
            match (&list.kind, list.segments()) {
                (Kind::Failed(_), _) => return list.clone(),
                (Kind::Choice(_), _) => {
                    let gap = Hole::from_operands("either", std::slice::from_ref(list));
                    segments.push(Segment::Gap(Rc::new(gap.constrained())));
                }
                (_, Some(own)) => segments.extend(own),
                (_, None) => return Err(EvalError::invalid("a list is required")).into(),
            }
        }
        let element = shared_element_type(&lists);
        if segments.iter().all(|segment| segment.item().is_some()) {
            let items = segments.iter().filter_map(Segment::item).cloned().collect();
            return Self::sequence(
                element.map_or(SequenceForm::Tuple, SequenceForm::List),
                items,
            );
        }
        let hole = Hole::from_operands("joined", &lists).constrained();
        let hole = hole.of_type(element.map_or(Type::Any, Type::list));
        let is_undecided =
            |list: &Value| matches!(list.kind, Kind::Choice(_)) || list.joined_lists().is_some();
        if lists.iter().any(is_undecided) {
            hole.with_shape(Shape::joined(segments, lists)).into()
        } else {
            hole.with_shape(Shape::sequence(segments)).into()
        }
    }

    /// The lists that this one is joined from, if some of them are still choices.
    pub fn joined_lists(&self) -> Option<&[Value]> {
        match &self.kind {
            Kind::Unknown(hole) => hole.shape.joined_lists(),
            _ => None,
        }
    }

    /// Whether such a list stands anywhere in the value, outside its strings.
    pub fn holds_joined_list(&self) -> bool {
        if self.summary().choices == 0 {
            return false;
        }
        let mut is_found = self.joined_lists().is_some();
        self.for_each_member(|member| is_found = is_found || member.holds_joined_list());
        is_found
    }
}

/// The type of the members, if every list is of one list type.
fn shared_element_type(lists: &[Value]) -> Option<Type> {
    let first = lists.first()?.ty();
    let is_shared = matches!(first, Type::List(_)) && lists.iter().all(|list| list.ty() == first);
    is_shared.then(|| first.member(None))
}
