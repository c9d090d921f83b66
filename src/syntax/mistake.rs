//! The mistakes that HCL and templates can hold, and what each message says.
//!
//! A message reads `what is wrong. What to do`, with that one full stop. It never quotes a value,
//! which may be secret.

use std::ops::Range;

use super::{CHAINED_OPERATORS, NESTING_DEPTH, TextLocation};
use crate::source::{Problem, ProblemKind};

#[derive(Clone, Debug, PartialEq)]
pub struct ScanError {
    pub range: Range<usize>,
    pub mistake: Mistake,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    // Characters.
    NotUtf8,
    LoneCarriageReturn,
    UnclosedComment,
    SingleQuote,
    CurlyQuote,
    Backtick,
    Semicolon,
    Backslash,
    HalfOperator,
    BareInterpolation,
    InvisibleCharacter,
    StrayCharacter,
    MergeConflict,
    // Blocks and arguments.
    ExpectedName,
    QuotedName,
    DottedName,
    NameWithDigit,
    NameAlone,
    ColonForEquals,
    MissingEquals,
    MissingOpeningBrace,
    BraceOnNextLine,
    EqualsAfterLabels,
    TemplateInLabel,
    RepeatedArgument,
    CommaInBlock,
    TwoArgumentsOnLine,
    BraceAfterArgument,
    TextAfterBlock,
    CrowdedOneLineBlock,
    SplitOneLineBlock,
    UnclosedBlock,
    StrayClosingBrace,
    LeadingOperator,
    // Expressions.
    MissingValue,
    MissingOperand,
    MissingItem,
    MissingKey,
    ExpectedExpression,
    TextAfterValue,
    QuoteEndsEarly,
    WordForOperator,
    EqualsForComparison,
    MissingElse,
    MissingAttributeName,
    ChainedLegacyIndex,
    NestedSplat,
    MissingCall,
    BadNumber,
    HexadecimalNumber,
    MissingComma,
    MissingObjectSeparator,
    KeyAlone,
    BlockInObject,
    MisplacedEllipsis,
    UnclosedBracket,
    UnclosedParenthesis,
    UnclosedObject,
    StrayClosingBracket,
    BadLoopHead,
    MissingLoopColon,
    MissingArrow,
    MisplacedArrow,
    // Strings and templates.
    UnclosedQuote,
    BadEscape,
    EscapedDollar,
    BadUnicodeEscape,
    BadHeredocStart,
    UnclosedHeredoc,
    EmptyInterpolation,
    UnclosedInterpolation,
    TextInInterpolation,
    ShellExpansion,
    UnknownDirective,
    UnclosedDirective,
    TextInDirective,
    ElseIf,
    MissingEndif,
    MissingEndfor,
    StrayElse,
    SecondElse,
    StrayEndif,
    StrayEndfor,
    // Limits of the parser.
    TooDeep,
}

impl ScanError {
    /// An error at the character that starts at `at`. A line break or the end of the text has no
    /// width.
    pub fn at(text: &str, at: usize, mistake: Mistake) -> Self {
        let start = text.floor_char_boundary(at);
        let width = match text[start..].chars().next() {
            None | Some('\n' | '\r') => 0,
            Some(character) => character.len_utf8(),
        };
        Self {
            range: start..start + width,
            mistake,
        }
    }

    pub fn into_problem(self, text: &str, location: TextLocation) -> Problem {
        let kind = match self.mistake {
            Mistake::NotUtf8 => ProblemKind::InvalidEncoding,
            _ => ProblemKind::InvalidSyntax,
        };
        let message = self
            .mistake
            .message(text.get(self.range.clone()).unwrap_or_default());
        Problem::at(location.span(self.range), kind, message)
    }
}

impl Mistake {
    /// `marked` is the text that the error points at.
    fn message(self, marked: &str) -> String {
        let (fault, remedy): (&str, &str) = match self {
            Self::NotUtf8 => (
                "this byte is not UTF-8, and Terraform reads only UTF-8",
                "Save the file as UTF-8",
            ),
            Self::LoneCarriageReturn => (
                "this line ends in a carriage return alone",
                "Save the file with LF or CRLF line endings",
            ),
            Self::UnclosedComment => ("this comment is never closed", "End it with `*/`"),
            Self::SingleQuote => (
                "single quotes do not make a string in Terraform",
                "Use double quotes",
            ),
            Self::CurlyQuote => (
                "this is a typographic quote",
                "Replace it with a straight double quote",
            ),
            Self::Backtick => (
                "backticks do not make a string in Terraform",
                "Use double quotes or a heredoc",
            ),
            Self::Semicolon => (
                "a semicolon separates nothing in Terraform",
                "Use a line break between arguments, and a comma between items",
            ),
            Self::Backslash => (
                "a backslash has no meaning outside a string",
                "Remove it: quotes inside `${ }` need no escape, and parentheses let a value span lines",
            ),
            Self::HalfOperator => (
                "a single `&` or `|` is not an operator",
                "Write `&&` or `||`",
            ),
            Self::BareInterpolation => (
                "`${` works only in the text of a string or template",
                "Write the expression without `${` and `}`, or put double quotes round it",
            ),
            Self::InvisibleCharacter => (
                "there is an invisible character here, such as a no-break space",
                "Delete it, or type a plain space",
            ),
            Self::StrayCharacter => (
                "this character has no meaning outside a string",
                "Remove it, or put the text in double quotes",
            ),
            Self::MergeConflict => (
                "this line marks a merge conflict",
                "Resolve the conflict and remove its markers",
            ),

            Self::ExpectedName => (
                "this line starts neither an argument nor a block",
                "Write `name = value` or `name { }`, or start a comment with `#`",
            ),
            Self::QuotedName => (
                "a quoted name for an argument or block is Terraform 0.11 syntax",
                "Remove the quotes, or write `=` before the enclosing `{` if this is the key of a map",
            ),
            Self::DottedName => (
                "a dot in the name of an argument or block is Terraform 0.11 syntax",
                "Make it a quoted key of a map, as in `tags = { \"a.b\" = 1 }`",
            ),
            Self::NameWithDigit => (
                "this name starts with a digit, which Terraform has not allowed since 0.11",
                "Start it with a letter or an underscore, or quote it if it is the key of a map",
            ),
            Self::NameAlone => (
                "this name is not followed by `=` or `{`",
                "Write `name = value` for an argument, or `name {` for a block",
            ),
            Self::ColonForEquals => (
                "an argument is not set with a colon",
                "Write `name = value`",
            ),
            Self::MissingEquals => (
                "this argument has no `=` before its value",
                "Write `name = value`",
            ),
            Self::MissingOpeningBrace => (
                "this line has neither the `{` of a block nor the `=` of an argument",
                "Add `{` after the labels, or `=` after the name",
            ),
            Self::BraceOnNextLine => (
                "a block's `{` on the next line is Terraform 0.11 syntax",
                "Move the brace to the end of this line",
            ),
            Self::EqualsAfterLabels => (
                "`=` follows more than one word",
                "Remove the `=` if this is a block, or make the name one word if it is an argument",
            ),
            Self::TemplateInLabel => (
                "the label of a block cannot be computed",
                "Write a fixed name, and use `for_each` to make several",
            ),
            Self::RepeatedArgument => (
                &format!("the argument `{marked}` is set a second time"),
                "Remove one of the two, or merge their values",
            ),
            Self::CommaInBlock => (
                "a comma after an argument or block is Terraform 0.11 syntax",
                "Remove the comma, and give each its own line",
            ),
            Self::TwoArgumentsOnLine => (
                "several arguments on one line are Terraform 0.11 syntax",
                "Give each argument its own line",
            ),
            Self::BraceAfterArgument => (
                "a `}` on the line of a block's last argument is Terraform 0.11 syntax",
                "Move the brace to its own line, or remove it if it closes nothing",
            ),
            Self::TextAfterBlock => (
                "more follows this block's `}` on the same line",
                "Move it to a new line, or remove it",
            ),
            Self::CrowdedOneLineBlock => (
                "a one-line block with more than a single argument in it is Terraform 0.11 syntax",
                "Break the line after `{`, and give each argument or block its own line",
            ),
            Self::SplitOneLineBlock => (
                "a block that starts on the line of its `{` and ends on another is Terraform 0.11 syntax",
                "Break the line after `{`, or close the block on this line",
            ),
            Self::UnclosedBlock => (
                "this block is never closed",
                "Add the missing `}`, to it or to something inside it",
            ),
            Self::StrayClosingBrace => (
                "this `}` closes nothing",
                "Remove it, or look above for a `}` too many or a missing `{`",
            ),
            Self::LeadingOperator => (
                "this line starts with an operator, but the value above ended with its line",
                "Put parentheses round the whole value",
            ),

            Self::MissingValue => (
                "a value is missing here",
                "Write one, starting on the same line as the `=`",
            ),
            Self::MissingOperand => (
                "the operator before this has no value after it",
                "Add the value, or put parentheses round an expression that spans lines",
            ),
            Self::MissingItem => (
                "an item is missing here",
                "Add the item, or remove the extra comma",
            ),
            Self::MissingKey => ("this item of an object has no key", "Write `key = value`"),
            Self::ExpectedExpression => (
                "an expression is missing here",
                "Write a value, a reference or a function call",
            ),
            Self::TextAfterValue => (
                "more follows the end of this value",
                "Add the missing operator, or put text in double quotes, joining strings as in \"${a}${b}\"",
            ),
            Self::QuoteEndsEarly => (
                "the double quote before this ends the string",
                "Write `\\\"` for a quote inside a string, or use a heredoc",
            ),
            Self::WordForOperator => (
                "`and`, `or` and `not` are not operators in Terraform",
                "Write `&&`, `||` or `!`",
            ),
            Self::EqualsForComparison => (
                "a single `=` cannot stand inside an expression",
                "Write `==` to compare",
            ),
            Self::MissingElse => (
                "this conditional has no `:` and second result",
                "Write `condition ? a : b`, in parentheses if it spans lines",
            ),
            Self::MissingAttributeName => (
                "no name follows this dot",
                "Add the name of an attribute, or remove the dot",
            ),
            Self::ChainedLegacyIndex => (
                "two indexes in a row written with dots are Terraform 0.11 syntax",
                "Use brackets, as in `list[0][1]`",
            ),
            Self::NestedSplat => (
                "a second `.*` in one reference is Terraform 0.11 syntax",
                "Write `[*]` for each",
            ),
            Self::MissingCall => (
                "a name with `::` must be a call of a function",
                "Write `provider::name::function(arguments)`",
            ),
            Self::BadNumber => (
                "this starts like a number but is not one",
                "Put an address, a version or other text in double quotes",
            ),
            Self::HexadecimalNumber => (
                "a hexadecimal number is Terraform 0.11 syntax",
                "Write it in decimal",
            ),
            Self::MissingComma => (
                "a comma is missing before this",
                "Put a comma between items, even if they are on separate lines",
            ),
            Self::MissingObjectSeparator => (
                "nothing separates this from the object's previous item",
                "Add a comma or a line break before it",
            ),
            Self::KeyAlone => (
                "this key of an object is not followed by `=`",
                "Write `key = value`, quoting a key that is not one word, or use `[ ]` for a list",
            ),
            Self::BlockInObject => (
                "a block inside an object is Terraform 0.11 syntax",
                "Write `=` before this `{`",
            ),
            Self::MisplacedEllipsis => (
                "`...` belongs only after a call's last argument, or after the value in `{ for }`",
                "Remove it, or join lists with concat()",
            ),
            Self::UnclosedBracket => ("this `[` is not closed", "Add `]` where its contents end"),
            Self::UnclosedParenthesis => {
                ("this `(` is not closed", "Add `)` where its contents end")
            }
            Self::UnclosedObject => (
                "this `{` is not closed",
                "Add `}` after the object's last item",
            ),
            Self::StrayClosingBracket => (
                "this bracket closes nothing",
                "Remove it, or add the one that opens it",
            ),
            Self::BadLoopHead => (
                "`for` needs one or two names and then `in`",
                "Write `for value in list` or `for key, value in map`, or quote `for` if it is a key",
            ),
            Self::MissingLoopColon => (
                "this `for` has no `:` after its collection",
                "Write `for value in list : result`",
            ),
            Self::MissingArrow => (
                "a `for` in braces needs `=>` between its key and its value",
                "Write `key => value`, or use `[ ]` to make a list",
            ),
            Self::MisplacedArrow => (
                "`=>` belongs only in a `for` in braces",
                "Write `{ for k, v in map : k => v }` for a loop, or `key = value` in a plain object",
            ),

            Self::UnclosedQuote => (
                "this string has no closing quote on its line",
                "Add the quote, or use `\\n` or a heredoc for text of several lines",
            ),
            Self::BadEscape => (
                "this backslash starts none of the escapes \\n, \\r, \\t, \\\", \\\\, \\u and \\U",
                "Write `\\\\` for a backslash, as in a regular expression or a Windows path",
            ),
            Self::EscapedDollar => (
                "a backslash does not escape `$` or `%`",
                "Write `$${` or `%%{` for a literal `${` or `%{`, and `\\\\` for a backslash",
            ),
            Self::BadUnicodeEscape => (
                "\\u needs the four hexadecimal digits of a character, and \\U eight",
                "Correct the digits, or write `\\\\` for a backslash, as in a Windows path",
            ),
            Self::BadHeredocStart => (
                "a heredoc starts with `<<` or `<<-`, one unquoted word and a line break",
                "Write `<<EOT` with nothing after it, not even a space",
            ),
            Self::UnclosedHeredoc => (
                "this heredoc has no closing delimiter",
                "Repeat its opening word after the text, alone on a line",
            ),
            Self::EmptyInterpolation => (
                "this `${` holds no expression",
                "Add one, or write `$${` if it is meant for the machine",
            ),
            Self::UnclosedInterpolation => (
                "this `${` has no closing brace",
                "Add `}` after its expression, or write `$${` if it is meant for the machine",
            ),
            Self::TextInInterpolation => (
                "more follows the expression in this `${ }`",
                "Add the missing `}` or operator, or write `$${` if it is meant for the machine",
            ),
            Self::ShellExpansion => (
                "this `${` looks like a variable of a shell or another program, but Terraform reads it as an expression",
                "Write `$${` to pass it on unchanged",
            ),
            Self::UnknownDirective => (
                "this `%{` starts none of the directives if, else, endif, for and endfor",
                "Write `%%{` if it is meant for the machine, as in a format for curl",
            ),
            Self::UnclosedDirective => (
                "this `%{` has no closing brace",
                "Add `}` at the end of the directive",
            ),
            Self::TextInDirective => (
                "more follows the end of this directive",
                "Add the missing `}` before it, or remove it",
            ),
            Self::ElseIf => (
                "templates have no `else if`",
                "Write `%{ else }%{ if condition }`, and close each `if` with its own `%{ endif }`",
            ),
            Self::MissingEndif => (
                "this `%{ if }` is never closed",
                "Add `%{ endif }` after the text that it controls",
            ),
            Self::MissingEndfor => (
                "this `%{ for }` is never closed",
                "Add `%{ endfor }` after the text that it repeats",
            ),
            Self::StrayElse => (
                "this `%{ else }` is not directly inside an `%{ if }`",
                "Remove it, or add `%{ if condition }` before it",
            ),
            Self::SecondElse => (
                "this is the second `%{ else }` of one `%{ if }`",
                "Remove it, or add the `%{ endif }` of an inner `if`",
            ),
            Self::StrayEndif => (
                "this `%{ endif }` has no `%{ if }` to close",
                "Remove it, or write `%{ endfor }` if it closes a `for`",
            ),
            Self::StrayEndfor => (
                "this `%{ endfor }` has no `%{ for }` to close",
                "Remove it, or write `%{ endif }` if it closes an `if`",
            ),

            Self::TooDeep => (
                &format!(
                    "this passes the nesting limit of {NESTING_DEPTH} levels, or of {CHAINED_OPERATORS} chained operators"
                ),
                "Split it into smaller expressions",
            ),
        };
        format!("{fault}. {remedy}")
    }
}
