//! Merges the source documents, the `statement` blocks and the override documents, in that order.

use foldhash::{HashMap, HashSet};

use super::sources;
use super::statements::{self, blocks, string, strings};
use crate::eval::providers::ordered_json::{JsonKind, JsonNode, entry};
use crate::value::{EvalError, PolicyFaultKind, Segment, Text, Value};

#[derive(Default)]
pub struct Policy {
    pub version: Option<JsonNode>,
    pub id: Option<JsonNode>,
    pub statements: Vec<JsonNode>,
}

/// The document of a data source, which is given as an object of its arguments.
pub fn document(arguments: &Value) -> Result<JsonNode, EvalError> {
    let origin = &arguments.origin;
    let mut merged = Policy::default();
    // Releases before 5.0 take one more document, whose statements a later source may replace.
    for source in string(arguments, "source_json")?.iter() {
        merged = read(source)?;
    }
    let mut sources = Policy::default();
    for source in strings(arguments, "source_policy_documents")? {
        let mut source = read(&source)?;
        sources.statements.append(&mut source.statements);
        sources.merge(source);
    }
    refuse_repeated_sids(&sources.statements)?;
    merged.merge(sources);
    merged.merge(own_policy(arguments)?);
    let mut overrides = strings(arguments, "override_policy_documents")?;
    overrides.extend(string(arguments, "override_json")?);
    for document in overrides {
        merged.merge(read(&document)?);
    }

    let mut entries = Vec::new();
    entries.extend(
        merged
            .version
            .map(|version| entry("Version", origin, version)),
    );
    entries.extend(merged.id.map(|id| entry("Id", origin, id)));
    if !merged.statements.is_empty() {
        let statements = JsonNode::new(JsonKind::Array(merged.statements), origin);
        entries.push(entry("Statement", origin, statements));
    }
    Ok(JsonNode::new(JsonKind::Object(entries), origin))
}

fn read(document: &JsonNode) -> Result<Policy, EvalError> {
    match document.as_text() {
        Some(text) if text.is_empty() => Ok(Policy::default()),
        Some(text) => sources::read(text, &document.origin),
        None => Ok(Policy::unknown(document.clone())),
    }
}

fn own_policy(arguments: &Value) -> Result<Policy, EvalError> {
    let origin = &arguments.origin;
    let mut own = Vec::new();
    for block in blocks(arguments, "statement") {
        match block {
            Segment::Item(block) => own.push(statements::statement(&block)?),
            Segment::Gap(_) if own.last().is_some_and(JsonNode::is_unknown) => {}
            Segment::Gap(gap) => own.push(JsonNode::unknown(&gap, origin)),
        }
    }
    refuse_repeated_sids(&own)?;
    let version = string(arguments, "version")?;
    Ok(Policy {
        version: version.or_else(|| Some(JsonNode::computed("2012-10-17", origin))),
        id: string(arguments, "policy_id")?,
        statements: own,
    })
}

/// A statement's `Sid`, if it is certain to have one.
fn sid(statement: &JsonNode) -> Option<&Text> {
    statement
        .get("Sid")?
        .as_text()
        .filter(|sid| sid.length().min > 0)
}

fn may_have_sid(statement: &JsonNode) -> bool {
    statement.is_unknown() || statement.get("Sid").is_some()
}

fn has_unknown_sid(statement: &JsonNode) -> bool {
    may_have_sid(statement) && sid(statement).and_then(Text::as_str).is_none()
}

fn refuse_repeated_sids(statements: &[JsonNode]) -> Result<(), EvalError> {
    let mut seen = HashSet::default();
    for statement in statements {
        if let Some(sid) = sid(statement)
            && !seen.insert(sid.fingerprint())
        {
            return Err(EvalError::of_policy(
                PolicyFaultKind::RepeatedSid,
                statement.get("Sid").and_then(|sid| sid.origin.span),
            ));
        }
    }
    Ok(())
}

impl Policy {
    pub fn unknown(statements: JsonNode) -> Self {
        Self {
            statements: vec![statements],
            ..Self::default()
        }
    }

    /// A statement takes the place of an earlier one with its `Sid`. Where a hole decides that, the
    /// earlier one stays, and is marked.
    fn merge(&mut self, later: Self) {
        self.id = later.id.or(self.id.take());
        let known = |version: &Option<JsonNode>| {
            version
                .as_ref()
                .map(|version| version.as_str().map(str::to_owned))
        };
        if known(&later.version) > known(&self.version) {
            self.version = later.version;
        }
        if later.statements.is_empty() {
            return;
        }
        let may_replace_any = later.statements.iter().any(has_unknown_sid);
        let may_replace_unknown = later.statements.iter().any(may_have_sid);
        let mut positions = HashMap::default();
        for (position, statement) in self.statements.iter_mut().enumerate() {
            if may_replace_any && may_have_sid(statement)
                || may_replace_unknown && has_unknown_sid(statement)
            {
                *statement = statement.unsure();
            }
            if let Some(sid) = sid(statement) {
                positions.insert(sid.fingerprint(), position);
            }
        }
        for statement in later.statements {
            let end = self.statements.len();
            let position = match sid(&statement) {
                Some(sid) => *positions.entry(sid.fingerprint()).or_insert(end),
                None => end,
            };
            match self.statements.get_mut(position) {
                Some(earlier) => *earlier = statement,
                None => self.statements.push(statement),
            }
        }
    }
}
