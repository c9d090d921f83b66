//! The provider's sets of strings: which members fall away, and in what order the rest come.

use foldhash::HashSet;

use crate::document::{Document, Placeholders, has_hole, is_hole};
use crate::eval::providers::ordered_json::{JsonKind, JsonNode, unsure_origin};
use crate::value::{Material, Origin, PieceKind};

/// Members with holes are compared in pairs. Past this many, the later ones count as repeats. No
/// service takes a policy with so many.
const MOST_COMPARED: usize = 2_000;

/// Each distinct member once, in descending order. One that may turn out equal to another is marked.
pub fn distinct(mut members: Vec<JsonNode>) -> Vec<JsonNode> {
    if members.len() < 2 {
        return members;
    }
    if members.iter().all(|member| member.as_str().is_some()) {
        members.sort_by(|a, b| b.as_str().cmp(&a.as_str()));
        members.dedup_by(|a, b| a.as_str() == b.as_str());
        return members;
    }
    let placeholders = Placeholders::default();
    let mut seen = HashSet::default();
    let mut strings = Vec::new();
    let mut unknown = Vec::new();
    for member in members {
        match member.as_text() {
            Some(text) if seen.insert(text.fingerprint()) => {
                strings.push((Document::new(text, &placeholders), member));
            }
            Some(_) => {}
            None => unknown.push(member),
        }
    }
    // Of two that may be equal, the known one is the one to count.
    strings.sort_by_key(|(document, _)| has_hole(&document.text));
    for index in 0..strings.len() {
        let (earlier, rest) = strings.split_at_mut(index);
        let (document, member) = &mut rest[0];
        if has_hole(&document.text)
            && (index > MOST_COMPARED
                || earlier
                    .iter()
                    .any(|(other, _)| may_be_equal(document, other)))
        {
            *member = member.unsure();
        }
    }
    strings.sort_by(|(a, _), (b, _)| b.text.cmp(&a.text));
    let sorted = strings.into_iter().map(|(_, member)| member);
    sorted.chain(unknown).collect()
}

/// One member is written bare, and any other number as an array.
pub fn one_or_array(mut members: Vec<JsonNode>, origin: &Origin) -> JsonNode {
    if members.len() == 1 {
        return members.remove(0);
    }
    let sure = members.iter().filter(|member| member.is_sure()).count();
    if sure < 2 && !members.is_empty() {
        return JsonNode::new(JsonKind::Array(members), &unsure_origin(origin));
    }
    JsonNode::new(JsonKind::Array(members), origin)
}

/// Whether some filling of their holes makes two different texts equal.
fn may_be_equal(a: &Document, b: &Document) -> bool {
    let start = shared_bytes(a.text.chars(), b.text.chars());
    let (rest_a, rest_b) = (&a.text[start..], &b.text[start..]);
    let end = shared_bytes(rest_a.chars().rev(), rest_b.chars().rev());
    let (own_a, own_b) = (&rest_a[..rest_a.len() - end], &rest_b[..rest_b.len() - end]);
    if own_a.is_empty() || own_b.is_empty() {
        return own_a.chars().chain(own_b.chars()).all(is_hole);
    }
    if names_resource(a, start) && names_resource(b, start) {
        return false;
    }
    let starts_may_match = own_a.starts_with(is_hole) || own_b.starts_with(is_hole);
    let ends_may_match = own_a.ends_with(is_hole) || own_b.ends_with(is_hole);
    starts_may_match && ends_may_match
}

fn shared_bytes(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    let shared = a.zip(b).take_while(|(a, b)| a == b);
    shared.map(|(character, _)| character.len_utf8()).sum()
}

fn names_resource(document: &Document, offset: usize) -> bool {
    let kind = document.piece_at(offset).map(|piece| &piece.kind);
    matches!(kind, Some(PieceKind::Hole(hole)) if hole.material.is_some_and(Material::is_identifier))
}

/// Where a member stands in one of the plugin SDK's sets, which go by the decimal digits of the
/// CRC-32 of a member's serialised form.
pub fn hash_order(serialised: &str) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(serialised.as_bytes());
    checksum.sum().to_string()
}
