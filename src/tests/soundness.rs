//! Whatever the holes are filled with, the result still has the known pieces and lies within the
//! size bounds.

use std::fmt::Write;

use super::random::Random;
use super::{in_session, module};
use crate::config::Settings;
use crate::eval::{Env, Evaluator, ScopeId};
use crate::payload::Size;
use crate::syntax::{TextLocation, parse_expression};
use crate::value::{Charset, Codec, Kind, PieceKind, Text, Value};

const ROUNDS: u64 = 40;
const EXPRESSIONS_PER_ROUND: usize = 60;
const FILLINGS_PER_ROUND: usize = 6;

/// In each form, `S`, `B` and `L` stand for a string, a bool and a list of strings.
const STRINGS: &[&str] = &[
    r#""${S}${S}""#,
    r#""a ${S}\n${S} ""#,
    r#"" ${S}ab""#,
    r#""%{if B}x${S}%{else}${S}\n%{endif}""#,
    r#""%{for v in L}- ${v}\n%{endfor}""#,
    "(B ? S : S)",
    "join(S, L)",
    r#"join(",", L)"#,
    "indent(2, S)",
    "trimspace(S)",
    "chomp(S)",
    r#"trim(S, "a ")"#,
    r#"trim(S, "\n")"#,
    r#"trimprefix(S, "a ")"#,
    r#"trimsuffix(S, "ab")"#,
    r#"replace(S, "a", "xy")"#,
    r#"replace(S, "ab", S)"#,
    r#"replace(S, "b a", "")"#,
    r#"replace(S, "aa", "b")"#,
    r#"replace(S, "/a+/", "-")"#,
    "upper(S)",
    "substr(S, 0, 2)",
    r#"format("%s=%q", S, S)"#,
    r#"format("%4s%v", S, L)"#,
    "jsonencode({ k = S, l = L })",
    "yamlencode({ k = S, l = L })",
    "yamlencode([S, { b = B }])",
    "yamlencode([L, [L], merge(zipmap([S], [S]), { k = B ? L : L })])",
    "yamlencode(merge(zipmap([S], [S]), { k = S }))",
    "jsonencode(merge(zipmap([S], [S]), { k = S, l = [L] }))",
    "base64encode(S)",
    "base64decode(base64encode(S))",
    "md5(S)",
    r#"coalesce(S, S, "z")"#,
    r#"try(L[1], S)"#,
    r#"try(tostring(tonumber(S)), S)"#,
    r#"try({ a = S, ab = S }[S], "none")"#,
    r#"merge({ k = S }, zipmap([S], [S]), { j = S }).k"#,
    r#"{ k = S, (S) = S }.k"#,
    r#"lookup({ a = S }, S, S)"#,
    r#"element(concat([S], L), 0)"#,
    "tostring(length(L))",
    r#"join("", values({ for i, v in L : "k${i}" => v }))"#,
];
const BOOLS: &[&str] = &[
    "(S == S)",
    r#"(S != "a")"#,
    r#"(S == "")"#,
    "!B",
    "(B && B)",
    "(B || B)",
    r#"startswith(S, "a ")"#,
    r#"endswith(S, "b")"#,
    r#"strcontains(S, "ab")"#,
    "contains(L, S)",
    "(length(L) > 1)",
    "(length(S) <= 2)",
    "can(L[0])",
    "alltrue([B, B])",
    "anytrue([B, B])",
];
const LISTS: &[&str] = &[
    "[S, S]",
    "concat(L, [S], L)",
    "compact(L)",
    "flatten([L, S, [L]])",
    r#"split(" ", S)"#,
    "[for v in L : upper(v)]",
    r#"[for v in L : "${v}!" if B]"#,
    "(B ? L : L)",
    r#"formatlist("<%s>", L)"#,
    "reverse(L)",
    "distinct(L)",
    "tolist(toset(L))",
    "coalescelist(L, [S])",
];
const TEXTS: &[&str] = &[
    r#""""#,
    r#""a""#,
    r#""ab""#,
    r#""b a""#,
    r#"" ""#,
    r#""\n""#,
    r#""a\n b\n""#,
    r#"" a\"<é ""#,
    r#""1""#,
    r#""ba""#,
];

impl Random {
    fn expression(&mut self, kind: char, depth: usize) -> String {
        let (forms, leaves): (_, &[&str]) = match kind {
            'S' => (STRINGS, &["var.a", "var.b", "text", "text"]),
            'B' => (BOOLS, &["var.c", "var.d", "true"]),
            _ => (LISTS, &["var.l", "[]", "[var.a]", r#"["a", ""]"#]),
        };
        if depth == 0 || depth < 3 && self.pick(&["leaf", "form", "form"]) == "leaf" {
            return Some(self.pick(leaves))
                .filter(|leaf| *leaf != "text")
                .unwrap_or_else(|| self.pick(TEXTS))
                .to_owned();
        }
        self.pick(forms)
            .chars()
            .map(|c| {
                if "SBL".contains(c) {
                    self.expression(c, depth - 1)
                } else {
                    c.into()
                }
            })
            .collect()
    }
}

/// The variables, with values if there is a generator.
fn variables(mut random: Option<&mut Random>) -> String {
    let lists: &[&str] = &["[]", r#"[""]"#, r#"["a", "b\n"]"#, r#"["ab", "ab", " "]"#];
    let declared = [
        ("a", "string", TEXTS),
        ("b", "string", TEXTS),
        ("c", "bool", &["true", "false"]),
        ("d", "bool", &["true", "false"]),
        ("l", "list(string)", lists),
    ];
    declared
        .iter()
        .fold(String::new(), |mut text, (name, ty, values)| {
            let default = random
                .as_mut()
                .map(|random| format!("default = {}", random.pick(values)))
                .unwrap_or_default();
            _ = writeln!(text, "variable \"{name}\" {{\ntype = {ty}\n{default}\n}}");
            text
        })
}

fn evaluate<T: Send>(variables: &str, expressions: &[String], describe: fn(Value) -> T) -> Vec<T> {
    let folder = module(variables);
    in_session(folder.path(), &Settings::default(), |session| {
        let root = session
            .workspace
            .module(&folder.path().canonicalize().unwrap());
        let inputs = crate::workspace::RootInputs::default();
        let mut evaluator = Evaluator::new(&session.workspace, root, &inputs);
        let span = session.sources().register_argument("expression", "").span();
        let value = |text: &String| {
            evaluator
                .traced(|evaluator| {
                    evaluator.eval(
                        &parse_expression(text, TextLocation::Within(span)).unwrap(),
                        &Env::of(ScopeId::ROOT),
                    )
                })
                .0
        };
        expressions
            .iter()
            .map(value)
            .map(Value::from)
            .map(describe)
            .collect()
    })
}

/// What a partly known text says of itself: its pieces, with `None` for a gap, and its bounds.
struct Claim {
    pieces: Vec<(Option<String>, Charset, u64)>,
    size: Size,
}

/// The pieces of a text, with what an encoder wrote in place of each value that it remembers.
fn spelled_out(text: &Text) -> Vec<crate::value::Piece> {
    let mut pieces = Vec::new();
    for piece in text.pieces() {
        match &piece.kind {
            PieceKind::Encoded(encoded) => pieces.extend(spelled_out(&encoded.text)),
            _ => pieces.push(piece.clone()),
        }
    }
    pieces
}

fn claims(value: Value) -> Vec<Claim> {
    let claim = |text: Text| {
        let piece = |piece: &crate::value::Piece| {
            let least = if matches!(piece.kind, PieceKind::Layer(Codec::YamlNode, _)) {
                0
            } else {
                piece.length().min
            };
            (piece.as_str().map(String::from), piece.charset(), least)
        };
        Claim {
            pieces: spelled_out(&text).iter().map(piece).collect(),
            size: Size::of(&text),
        }
    };
    let variants = value
        .variants(&Default::default(), crate::limits::VARIANTS)
        .each
        .into_iter();
    variants
        .filter(|(_, value)| !matches!(value.kind, Kind::Failed(_)))
        .filter_map(|(_, value)| value.to_text().ok())
        .map(claim)
        .collect()
}

impl Claim {
    fn holds_for(&self, text: &str) -> bool {
        // The offsets at which the pieces so far can end.
        let ends =
            self.pieces
                .iter()
                .fold(vec![0], |starts: Vec<usize>, (known, charset, least)| {
                    let can_end = |end: &usize| {
                        starts
                            .iter()
                            .filter_map(|&start| text.get(start..*end))
                            .any(|part| match known {
                                Some(known) => part == known,
                                None => {
                                    part.len() as u64 >= *least
                                        && part.chars().all(|c| charset.allows(c))
                                }
                            })
                    };
                    (0..=text.len()).filter(can_end).collect()
                });
        ends.contains(&text.len())
            && (self.size.min..=self.size.max.unwrap_or(u64::MAX)).contains(&(text.len() as u64))
    }
}

#[test]
fn every_filling_of_the_holes_fits_some_variant() {
    let (mut compared, mut with_known_text) = (0, 0);
    let rounds = std::env::var("SOUNDNESS_ROUNDS").map_or(ROUNDS, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let mut random = Random(seed);
        let expressions: Vec<String> = (0..EXPRESSIONS_PER_ROUND)
            .map(|_| random.expression('S', 3))
            .collect();
        let claimed = evaluate(&variables(None), &expressions, claims);
        for _ in 0..FILLINGS_PER_ROUND {
            let filling = variables(Some(&mut random));
            let results = evaluate(&filling, &expressions, |value| {
                value.as_str().map(str::to_owned)
            });
            for ((expression, claims), text) in expressions
                .iter()
                .zip(&claimed)
                .zip(results)
                .filter_map(|(pair, text)| Some((pair, text?)))
            {
                let pieces: Vec<_> = claims.iter().map(|claim| &claim.pieces).collect();
                assert!(
                    claims.iter().any(|claim| claim.holds_for(&text)),
                    "{expression}\n{filling}\ngives {text:?}, which fits none of {pieces:?}"
                );
                compared += 1;
                with_known_text += usize::from(claims.iter().any(|claim| claim.size.min > 0));
            }
        }
    }
    // Calling everything unknown would be sound too.
    assert!(
        compared > 10_000 && with_known_text * 2 > compared,
        "{with_known_text} of {compared}"
    );
}
