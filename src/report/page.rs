//! A rule's page, turned from Markdown into text for a terminal.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::wrap::wrapped;

/// Longer lines of prose are hard to follow.
const WIDEST: usize = 100;

struct PageWriter {
    width: usize,
    has_color: bool,
    out: String,
    /// The text of the block that is being read.
    block: String,
}

pub fn for_terminal(markdown: &str, width: usize, has_color: bool) -> String {
    let mut writer = PageWriter {
        width: width.min(WIDEST),
        has_color,
        out: String::new(),
        block: String::new(),
    };
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        writer.read(event);
    }
    writer.out.trim_end().to_owned() + "\n"
}

impl PageWriter {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(text) => self.block += &text,
            Event::Code(code) => self.block += &format!("`{code}`"),
            Event::SoftBreak | Event::HardBreak => self.block.push(' '),
            Event::Start(Tag::TableCell) if !self.block.is_empty() => self.block += " | ",
            Event::End(end) => self.end(end),
            _ => {}
        }
    }

    fn end(&mut self, end: TagEnd) {
        match end {
            TagEnd::Heading(_) => {
                let title = std::mem::take(&mut self.block);
                self.out += &if self.has_color {
                    format!("\x1b[1m{title}\x1b[0m\n\n")
                } else {
                    format!("{title}\n{}\n\n", "-".repeat(title.chars().count()))
                };
            }
            TagEnd::CodeBlock => {
                self.out += &textwrap::indent(&std::mem::take(&mut self.block), "    ");
                self.out.push('\n');
            }
            TagEnd::Paragraph => {
                self.write_block("", "");
                self.out.push('\n');
            }
            TagEnd::Item | TagEnd::TableRow => self.write_block("- ", "  "),
            TagEnd::TableHead => self.write_block("  ", "  "),
            TagEnd::List(_) | TagEnd::Table => self.out.push('\n'),
            _ => {}
        }
    }

    fn write_block(&mut self, first: &str, later: &str) {
        let text = std::mem::take(&mut self.block);
        if !text.is_empty() {
            self.out += &wrapped(&text, Some(self.width), first, later);
        }
    }
}
