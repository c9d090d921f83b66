//! One place where a value reaches a sink, and the variants that it can turn out as.

use super::RelatedValues;
use crate::catalog::Sink;
use crate::eval::{Instance, Trace};
use crate::payload::json_member;
use crate::source::Span;
use crate::syntax::Name;
use crate::value::{Assumptions, Value};

pub struct SinkUse<'w> {
    pub sink: &'w Sink,
    /// The resource, provider or call that it is in. A manifest has none.
    pub instance: Option<Instance<'w>>,
    /// From the root module, with the keys of the instances that differ.
    pub address: String,
    /// The block's own name, which no caller or key changes.
    pub block_name: String,
    pub attribute: String,
    /// The sink's expression.
    pub span: Span,
    /// Other places that belong to the sink, each with a label.
    pub other_places: Vec<(Span, String)>,
    /// The module calls that lead here, outermost first.
    pub calls: Vec<Span>,
    pub provider: String,
    pub value: Value,
    pub related: RelatedValues,
    /// What must hold for the block to exist. A finding need not name it.
    pub assumed: Assumptions,
    /// What chooses this instance among others. A finding names it.
    pub conditions: Assumptions,
    pub trace: Trace,
    /// It is one of a map's entries or a total, which are of interest only when they are large.
    pub listed_only_if_large: bool,
    /// It is only checked: another use stands for it in lists, or it is not known to be a payload.
    pub is_unlisted: bool,
    /// The root variables whose defaults leave its block without an instance.
    pub switches: Vec<Name>,
}

/// One way that a sink's value can turn out. It holds no choice.
pub struct Variant {
    /// The conditions that lead to it, beyond those that the block's existence implies.
    pub conditions: Assumptions,
    pub value: Value,
    pub related: RelatedValues,
}

impl SinkUse<'_> {
    /// What messages call it.
    pub fn name(&self) -> String {
        format!("{} of {}", self.attribute, self.address)
    }

    /// At most `most` variants, and whether there would have been more.
    pub fn variants(&self, most: usize) -> (Vec<Variant>, bool) {
        let Some(given) = self.assumed.merged(&self.conditions) else {
            return (Vec::new(), false);
        };
        // As one tuple, the value and its related values are split together.
        let mut together = vec![self.value.clone()];
        together.extend(
            self.related
                .clone()
                .values_mut()
                .into_iter()
                .map(|value| value.clone()),
        );
        let together = Value::tuple(together);
        // A document's faults lie in single members, so these need not be combined.
        let split = match self.sink.as_document() {
            Some(_) => together.variants_by_choice(&given, most),
            None => together.variants(&given, most),
        };
        let variants = split
            .each
            .iter()
            .map(|(assumptions, together)| self.variant(assumptions, together));
        (variants.collect(), split.were_widened)
    }

    fn variant(&self, assumptions: &Assumptions, together: &Value) -> Variant {
        let mut related = self.related.clone();
        // A tuple with a failed member is that failure.
        let (value, others) = match together.as_items() {
            Some([value, others @ ..]) => (value, others),
            _ => (together, &[][..]),
        };
        for (index, slot) in related.values_mut().into_iter().enumerate() {
            *slot = others.get(index).cloned().unwrap_or_else(Value::null);
        }
        let value = match &self.sink.at.json_key {
            Some(key) => json_member(value, key),
            None => value.clone(),
        };
        Variant {
            conditions: assumptions
                .iter()
                .skip(self.assumed.len())
                .cloned()
                .collect(),
            value,
            related,
        }
    }
}
