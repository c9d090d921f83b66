//! YAML as a tree with byte ranges. Scalars stay text: Terraform and cloud-init each type them in their own way.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use libyaml_safer::{Event, EventData, Parser, ScalarStyle};

use crate::limits::{self, Limit};

#[derive(Debug)]
pub struct Node {
    pub range: Range<usize>,
    /// An explicit tag, with `!!` spelled out as [`STANDARD_TAG`].
    pub tag: Option<String>,
    pub kind: NodeKind,
    extent: Extent,
}

/// The number of nodes and of levels from a node down, with aliases expanded.
type Extent = (u64, usize);

pub const STANDARD_TAG: &str = "tag:yaml.org,2002:";

#[derive(Debug)]
pub enum NodeKind {
    Scalar(String, Style),
    Sequence(Vec<Rc<Node>>),
    /// In document order, repeated keys included.
    Mapping(Vec<(Rc<Node>, Rc<Node>)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    Block,
}

#[derive(Debug)]
pub enum Error {
    Syntax(SyntaxError),
    Limit(Limit),
}

#[derive(Debug)]
pub struct SyntaxError {
    pub problem: &'static str,
    pub at: usize,
    /// What was being read, and where it began.
    pub context: Option<(&'static str, usize)>,
}

/// A scalar or a flow collection that was read, even if an error came later.
#[derive(Debug)]
pub struct Token {
    pub range: Range<usize>,
    /// `None` for a flow collection.
    pub style: Option<Style>,
}

pub struct Stream {
    pub documents: Result<Vec<Rc<Node>>, Error>,
    pub tokens: Vec<Token>,
}

pub fn parse(text: &str) -> Stream {
    // The parser panics on a block scalar with no final line break, and does not count a byte order mark.
    let skipped = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let padded = format!("{}{}", &text[skipped..], if text.ends_with('\n') { "" } else { "\n" });
    let mut input = padded.as_bytes();
    let mut parser = Parser::new();
    parser.set_input_string(&mut input);
    let mut builder = Builder { parser, text, skipped, anchors: HashMap::new(), tokens: Vec::new() };
    Stream { documents: builder.documents(), tokens: builder.tokens }
}

struct Builder<'t, R> {
    parser: Parser<R>,
    text: &'t str,
    skipped: usize,
    anchors: HashMap<String, Rc<Node>>,
    tokens: Vec<Token>,
}

impl<R: std::io::BufRead> Builder<'_, R> {
    fn offset(&self, mark: libyaml_safer::Mark) -> usize {
        self.text.floor_char_boundary(mark.index as usize + self.skipped)
    }

    fn next(&mut self) -> Result<Event, Error> {
        self.parser.parse().map_err(|error| {
            Error::Syntax(SyntaxError {
                problem: error.problem(),
                at: error
                    .problem_mark()
                    .map_or_else(|| first_unprintable(self.text).unwrap_or(0), |at| self.offset(at)),
                context: error.context().zip(error.context_mark().map(|at| self.offset(at))),
            })
        })
    }

    fn documents(&mut self) -> Result<Vec<Rc<Node>>, Error> {
        if let Some(at) = first_unprintable(self.text) {
            return Err(Error::Syntax(SyntaxError { problem: "found a control character", at, context: None }));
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
    fn node(&mut self, event: Event, depth: usize) -> Result<Option<Rc<Node>>, Error> {
        if depth > limits::YAML_DEPTH {
            return Err(Error::Limit(Limit::YamlDepth));
        }
        let mut range = self.offset(event.start_mark)..self.offset(event.end_mark);
        let (anchor, tag, kind, extent) = match event.data {
            EventData::Alias { anchor } => {
                let undefined = SyntaxError { problem: "found undefined alias", at: range.start, context: None };
                return self.anchors.get(&anchor).cloned().map(Some).ok_or(Error::Syntax(undefined));
            }
            EventData::Scalar { anchor, tag, value, style, .. } => {
                (anchor, tag, self.scalar(value, style, &range), (1, 1))
            }
            EventData::SequenceStart { anchor, tag, style, .. } => {
                let (items, extent) = self.children(&mut range, style == libyaml_safer::SequenceStyle::Flow, depth)?;
                (anchor, tag, NodeKind::Sequence(items), extent)
            }
            EventData::MappingStart { anchor, tag, style, .. } => {
                let (items, extent) = self.children(&mut range, style == libyaml_safer::MappingStyle::Flow, depth)?;
                let entries = items.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone()));
                (anchor, tag, NodeKind::Mapping(entries.collect()), extent)
            }
            _ => return Ok(None),
        };
        let node = Rc::new(Node { range, tag, kind, extent });
        self.anchors.extend(anchor.map(|name| (name, node.clone())));
        Ok(Some(node))
    }

    fn scalar(&mut self, mut value: String, style: ScalarStyle, range: &Range<usize>) -> NodeKind {
        let style = match style {
            ScalarStyle::Literal | ScalarStyle::Folded => Style::Block,
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => Style::Quoted,
            _ => Style::Plain,
        };
        let last_line = || self.text.rsplit('\n').next().unwrap_or_default();
        if style == Style::Block
            && range.end == self.text.len()
            && !last_line().trim().is_empty()
            && value.ends_with('\n')
        {
            // This is the line break that `parse` added.
            value.pop();
        }
        self.tokens.push(Token { range: range.clone(), style: Some(style) });
        NodeKind::Scalar(value, style)
    }

    fn children(
        &mut self,
        range: &mut Range<usize>,
        is_flow: bool,
        depth: usize,
    ) -> Result<(Vec<Rc<Node>>, Extent), Error> {
        let (mut items, mut nodes, mut levels) = (Vec::new(), 1, 1);
        loop {
            let event = self.next()?;
            let end = self.offset(event.end_mark);
            let Some(item) = self.node(event, depth + 1)? else {
                if is_flow {
                    range.end = end;
                    self.tokens.push(Token { range: range.clone(), style: None });
                }
                return Ok((items, (nodes, levels)));
            };
            range.end = range.end.max(item.range.end);
            // Text counts too, or aliases of one long scalar would multiply it unseen.
            nodes += item.extent.0 + item.text().map_or(0, |text| text.len() as u64 / limits::NODE_WEIGHT);
            levels = levels.max(item.extent.1 + 1);
            if nodes > limits::YAML_NODES || levels > limits::YAML_DEPTH {
                return Err(Error::Limit(if nodes > limits::YAML_NODES { Limit::YamlNodes } else { Limit::YamlDepth }));
            }
            items.push(item);
        }
    }
}

/// The first character that YAML does not allow anywhere.
fn first_unprintable(text: &str) -> Option<usize> {
    text.find(|c: char| {
        c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}') || matches!(c, '\u{fffe}' | '\u{ffff}')
    })
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let NodeKind::Scalar(text, _) = &self.kind { Some(text) } else { None }
    }

    pub fn items(&self) -> &[Rc<Node>] {
        if let NodeKind::Sequence(items) = &self.kind { items } else { &[] }
    }

    pub fn entries(&self) -> &[(Rc<Node>, Rc<Node>)] {
        if let NodeKind::Mapping(entries) = &self.kind { entries } else { &[] }
    }

    pub fn is_merge_key(&self) -> bool {
        matches!(&self.kind, NodeKind::Scalar(text, Style::Plain) if text == "<<")
    }

    /// The key and value that a loader keeps: the last of that name, or else one merged in with `<<`.
    pub fn entry(&self, name: &str) -> Option<&(Rc<Node>, Rc<Node>)> {
        self.entries().iter().rfind(|(key, _)| key.text() == Some(name)).or_else(|| {
            let merged = self.entries().iter().filter(|(key, _)| key.is_merge_key()).map(|(_, value)| value);
            merged.flat_map(|value| std::iter::once(value).chain(value.items())).find_map(|other| other.entry(name))
        })
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.entry(name).map(|(_, value)| &**value)
    }
}
