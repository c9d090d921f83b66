//! YAML as a tree with byte ranges. Scalars stay text: Terraform and cloud-init each type them in
//! their own way.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use libyaml_safer::{Event, EventData, Parser};
use regex::{Captures, Regex};

use crate::limits::{self, Limit};

#[derive(Debug)]
pub struct YamlNode {
    pub range: Range<usize>,
    /// An explicit tag, with `!!` spelled out as [`STANDARD_TAG`].
    pub tag: Option<String>,
    pub kind: YamlKind,
    extent: Extent,
}

/// The number of nodes and of levels from a node down, with aliases expanded.
type Extent = (u64, usize);

const STANDARD_TAG: &str = "tag:yaml.org,2002:";

#[derive(Debug)]
pub enum YamlKind {
    Scalar(String, ScalarStyle),
    Sequence(Vec<Rc<YamlNode>>),
    /// In document order, repeated keys included.
    Mapping(Vec<(Rc<YamlNode>, Rc<YamlNode>)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarStyle {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Block,
}

#[derive(Debug)]
pub enum YamlError {
    Syntax(SyntaxError),
    Limit(Limit),
}

#[derive(Debug)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    /// What the parser found, as a clause.
    pub problem: &'static str,
    /// Where the parser stopped.
    pub at: usize,
    /// Where the construct that it was reading began.
    pub start: usize,
}

/// The errors that callers treat specially. Only this file knows libyaml's wording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SyntaxErrorKind {
    /// A key has no colon, which is noticed only on a later line.
    KeyWithoutColon,
    /// The text ends inside quotes.
    UnclosedQuote,
    /// Any other error inside quotes or brackets.
    InQuotesOrBrackets,
    /// As in `{a:}`.
    ColonInBrackets,
    /// As in `[!a, b]`. PyYAML and Terraform take the comma into the tag and refuse that, and other
    /// readers let it pass.
    CommaAfterTag,
    /// A character that YAML allows nowhere.
    ControlCharacter,
    Other,
}

impl SyntaxError {
    pub fn at(at: usize, problem: &'static str) -> Self {
        Self {
            kind: SyntaxErrorKind::Other,
            problem,
            at,
            start: at,
        }
    }

    /// Where the mistake most likely is.
    pub fn cause_offset(&self) -> usize {
        match self.kind {
            SyntaxErrorKind::KeyWithoutColon | SyntaxErrorKind::UnclosedQuote => self.start,
            _ => self.at,
        }
    }

    /// Where the quote or bracket is that was open.
    pub fn open_quote_or_bracket(&self) -> Option<usize> {
        match self.kind {
            SyntaxErrorKind::UnclosedQuote | SyntaxErrorKind::InQuotesOrBrackets => {
                Some(self.start)
            }
            _ => None,
        }
    }
}

impl SyntaxErrorKind {
    fn of(problem: &str, context: &str) -> Self {
        if problem == "found unexpected ':'" {
            Self::ColonInBrackets
        } else if problem.contains("end of stream") {
            Self::UnclosedQuote
        } else if context.contains("simple key") {
            Self::KeyWithoutColon
        } else if context.contains("flow") || context.contains("quoted") {
            Self::InQuotesOrBrackets
        } else {
            Self::Other
        }
    }
}

/// A scalar or a flow collection that was read, even if an error came later.
#[derive(Debug)]
pub struct YamlToken {
    pub range: Range<usize>,
    /// `None` for a flow collection.
    pub style: Option<ScalarStyle>,
}

pub struct YamlStream {
    pub documents: Result<Vec<Rc<YamlNode>>, YamlError>,
    pub tokens: Vec<YamlToken>,
    /// Where a document first gives an anchor to a second node, which some loaders refuse.
    pub repeated_anchor: Option<usize>,
}

pub fn parse(text: &str) -> YamlStream {
    up_to_comma_after_tag(text).unwrap_or_else(|| parse_unchecked(text))
}

/// The parser panics on a tag with a comma after it. To find one, each `!` that could start it
/// becomes a backtick, which is an error where a tag would start and is text anywhere else.
fn up_to_comma_after_tag(text: &str) -> Option<YamlStream> {
    static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"!(?:<[!-;=?-~]*>|[-0-9A-Za-z_;/?:@&=+$.%!~*'()]*),")
            .expect("the pattern is valid")
    });
    if !text.contains('!') || !CANDIDATE.is_match(text) {
        return None;
    }
    let masked = CANDIDATE.replace_all(text, |found: &Captures| found[0].replace('!', "`"));
    let mut stream = parse_unchecked(&masked);
    let Err(YamlError::Syntax(error)) = &mut stream.documents else {
        return None;
    };
    if !text[error.at..].starts_with('!') || !masked[error.at..].starts_with('`') {
        return None;
    }
    *error = SyntaxError {
        kind: SyntaxErrorKind::CommaAfterTag,
        ..SyntaxError::at(error.at, "found a tag that ends in a comma")
    };
    Some(stream)
}

fn parse_unchecked(text: &str) -> YamlStream {
    // The parser panics on a block scalar with no final line break, and does not count a byte order
    // mark.
    let skipped = if text.starts_with('\u{feff}') {
        '\u{feff}'.len_utf8()
    } else {
        0
    };
    let padded = format!(
        "{}{}",
        &text[skipped..],
        if text.ends_with('\n') { "" } else { "\n" }
    );
    let mut input = padded.as_bytes();
    let mut parser = Parser::new();
    parser.set_input_string(&mut input);
    let mut builder = EventReader {
        parser,
        text,
        skipped,
        anchors: HashMap::new(),
        tokens: Vec::new(),
        repeated_anchor: None,
    };
    YamlStream {
        documents: builder.documents(),
        tokens: builder.tokens,
        repeated_anchor: builder.repeated_anchor,
    }
}

struct EventReader<'t, R> {
    parser: Parser<R>,
    text: &'t str,
    skipped: usize,
    anchors: HashMap<String, Rc<YamlNode>>,
    tokens: Vec<YamlToken>,
    repeated_anchor: Option<usize>,
}

impl<R: std::io::BufRead> EventReader<'_, R> {
    fn offset(&self, mark: libyaml_safer::Mark) -> usize {
        self.text
            .floor_char_boundary(mark.index as usize + self.skipped)
    }

    fn next(&mut self) -> Result<Event, YamlError> {
        let error = match self.parser.parse() {
            Ok(event) => return Ok(event),
            Err(error) => error,
        };
        let at = error.problem_mark().map_or(0, |mark| self.offset(mark));
        Err(YamlError::Syntax(SyntaxError {
            kind: SyntaxErrorKind::of(error.problem(), error.context().unwrap_or_default()),
            problem: error.problem(),
            at,
            start: error.context_mark().map_or(at, |mark| self.offset(mark)),
        }))
    }

    fn documents(&mut self) -> Result<Vec<Rc<YamlNode>>, YamlError> {
        if let Some(at) = first_unprintable(self.text) {
            return Err(YamlError::Syntax(SyntaxError {
                kind: SyntaxErrorKind::ControlCharacter,
                ..SyntaxError::at(at, "found a control character")
            }));
        }
        let mut documents = Vec::new();
        loop {
            let event = self.next()?;
            match event.data {
                EventData::StreamEnd => return Ok(documents),
                EventData::DocumentStart { .. } => self.anchors.clear(),
                _ => documents.extend(self.node(event, 0)?),
            }
        }
    }

    /// The node that `event` starts, or `None` if it ends something.
    fn node(&mut self, event: Event, depth: usize) -> Result<Option<Rc<YamlNode>>, YamlError> {
        if depth > limits::YAML_DEPTH {
            return Err(YamlError::Limit(Limit::YamlDepth));
        }
        let mut range = self.offset(event.start_mark)..self.offset(event.end_mark);
        let (anchor, tag, kind, extent) = match event.data {
            EventData::Alias { anchor } => {
                return match self.anchors.get(&anchor) {
                    Some(node) => Ok(Some(node.clone())),
                    None => Err(YamlError::Syntax(SyntaxError::at(
                        range.start,
                        "found undefined alias",
                    ))),
                };
            }
            EventData::Scalar {
                anchor,
                tag,
                value,
                style,
                ..
            } => (anchor, tag, self.scalar(value, style, &range), (1, 1)),
            EventData::SequenceStart {
                anchor, tag, style, ..
            } => {
                let (items, extent) = self.children(
                    &mut range,
                    style == libyaml_safer::SequenceStyle::Flow,
                    depth,
                )?;
                (anchor, tag, YamlKind::Sequence(items), extent)
            }
            EventData::MappingStart {
                anchor, tag, style, ..
            } => {
                let (items, extent) = self.children(
                    &mut range,
                    style == libyaml_safer::MappingStyle::Flow,
                    depth,
                )?;
                let entries = items
                    .chunks_exact(2)
                    .map(|pair| (pair[0].clone(), pair[1].clone()));
                (anchor, tag, YamlKind::Mapping(entries.collect()), extent)
            }
            _ => return Ok(None),
        };
        let node = Rc::new(YamlNode {
            range,
            tag,
            kind,
            extent,
        });
        if let Some(name) = anchor
            && self.anchors.insert(name, node.clone()).is_some()
        {
            self.repeated_anchor.get_or_insert(node.range.start);
        }
        Ok(Some(node))
    }

    fn scalar(
        &mut self,
        mut value: String,
        style: libyaml_safer::ScalarStyle,
        range: &Range<usize>,
    ) -> YamlKind {
        let style = match style {
            libyaml_safer::ScalarStyle::Literal | libyaml_safer::ScalarStyle::Folded => {
                ScalarStyle::Block
            }
            libyaml_safer::ScalarStyle::SingleQuoted => ScalarStyle::SingleQuoted,
            libyaml_safer::ScalarStyle::DoubleQuoted => ScalarStyle::DoubleQuoted,
            _ => ScalarStyle::Plain,
        };
        let last_line = || self.text.rsplit('\n').next().unwrap_or_default();
        if style == ScalarStyle::Block
            && range.end == self.text.len()
            && !last_line().trim().is_empty()
            && value.ends_with('\n')
        {
            // This is the line break that `parse` added.
            value.pop();
        }
        self.tokens.push(YamlToken {
            range: range.clone(),
            style: Some(style),
        });
        YamlKind::Scalar(value, style)
    }

    fn children(
        &mut self,
        range: &mut Range<usize>,
        is_flow: bool,
        depth: usize,
    ) -> Result<(Vec<Rc<YamlNode>>, Extent), YamlError> {
        let (mut items, mut nodes, mut levels) = (Vec::new(), 1, 1);
        loop {
            let event = self.next()?;
            let end = self.offset(event.end_mark);
            let Some(item) = self.node(event, depth + 1)? else {
                if is_flow {
                    range.end = end;
                    self.tokens.push(YamlToken {
                        range: range.clone(),
                        style: None,
                    });
                }
                return Ok((items, (nodes, levels)));
            };
            range.end = range.end.max(item.range.end);
            // Text counts too, or aliases of one long scalar would multiply it unseen.
            nodes += item.extent.0
                + item
                    .text()
                    .map_or(0, |text| text.len() as u64 / limits::NODE_WEIGHT);
            levels = levels.max(item.extent.1 + 1);
            if nodes > limits::YAML_NODES {
                return Err(YamlError::Limit(Limit::YamlNodes));
            }
            if levels > limits::YAML_DEPTH {
                return Err(YamlError::Limit(Limit::YamlDepth));
            }
            items.push(item);
        }
    }
}

/// The first character that YAML does not allow anywhere.
fn first_unprintable(text: &str) -> Option<usize> {
    text.find(|c: char| {
        c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')
            || matches!(c, '\u{fffe}' | '\u{ffff}')
    })
}

impl YamlNode {
    pub fn text(&self) -> Option<&str> {
        if let YamlKind::Scalar(text, _) = &self.kind {
            Some(text)
        } else {
            None
        }
    }

    pub fn items(&self) -> &[Rc<YamlNode>] {
        if let YamlKind::Sequence(items) = &self.kind {
            items
        } else {
            &[]
        }
    }

    pub fn entries(&self) -> &[(Rc<YamlNode>, Rc<YamlNode>)] {
        if let YamlKind::Mapping(entries) = &self.kind {
            entries
        } else {
            &[]
        }
    }

    pub fn is_merge_key(&self) -> bool {
        matches!(&self.kind, YamlKind::Scalar(text, ScalarStyle::Plain) if text == "<<")
    }

    /// The name of a tag that is written with `!!`.
    pub fn standard_tag(&self) -> Option<&str> {
        self.tag.as_deref()?.strip_prefix(STANDARD_TAG)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This fails if a new release of the parser words its errors differently.
    #[test]
    fn errors_are_told_apart() {
        let cases = [
            ("a: 1\nb\nc: 2\n", SyntaxErrorKind::KeyWithoutColon),
            ("a: \"b\n", SyntaxErrorKind::UnclosedQuote),
            ("a: [b\nc: d: e", SyntaxErrorKind::InQuotesOrBrackets),
            ("a: \"\\q\"", SyntaxErrorKind::InQuotesOrBrackets),
            ("{a:}", SyntaxErrorKind::ColonInBrackets),
            ("a: b: c", SyntaxErrorKind::Other),
            ("[a, !b, c]", SyntaxErrorKind::CommaAfterTag),
            ("[!, \"a", SyntaxErrorKind::CommaAfterTag),
            (
                "\u{feff}{\"é!,\":!!str,a: b}",
                SyntaxErrorKind::CommaAfterTag,
            ),
            ("[!<a,[b]>, c]", SyntaxErrorKind::CommaAfterTag),
        ];
        for (text, kind) in cases {
            let Err(YamlError::Syntax(error)) = parse(text).documents else {
                panic!("{text:?} parses")
            };
            assert_eq!(error.kind, kind, "{text:?}");
        }
    }

    #[test]
    fn what_only_looks_like_a_tag_with_a_comma_is_kept() {
        let documents = parse("[a !b, '!c, d', !e f] # !g,").documents.unwrap();
        let items = Vec::from_iter(documents[0].items().iter().map(|item| item.text()));
        assert_eq!(items, [Some("a !b"), Some("!c, d"), Some("f")]);
    }
}
