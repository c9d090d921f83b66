use crate::catalog::Guest;
use crate::check::scripts::is_shell_script;
use crate::check::{Diagnosis, RuleContext};
use crate::payload::shell::{Region, Regions};
use crate::payload::{Format, Part};

const REMEDY: &str = "Save it with LF line ends, or wrap it in replace(..., \"\\r\\n\", \"\\n\")";

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    context
        .parts()
        .iter()
        .filter(|part| part.document.text.contains("\r\n"))
        .filter_map(|part| diagnose(context, part))
        .collect()
}

fn diagnose(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let text = &part.document.text;
    let starts_with_crlf = text.split('\n').next()?.ends_with('\r');
    let is_raw = context.sink.guest == Guest::RawScript && !context.is_for_windows();
    let (at, problem) =
        if is_raw && starts_with_crlf && (part.format == Format::Script || is_shell_script(context, part)) {
            (0, format!("has CRLF line ends, which {} does not convert", context.sink.platform()))
        } else if !starts_with_crlf && is_shell_script(context, part) {
            // cloud-init converts a script only if its first line ends in CRLF. In data and comments, a CR does no harm.
            let stretches = Regions::of(text);
            let is_harmful = |at: &usize| {
                !matches!(stretches.at(*at), Some(Region::Heredoc { .. } | Region::SingleQuoted | Region::Comment))
            };
            let is_quoted = |at: &usize| {
                part.document.insertions(*at).iter().any(|insertion| text[..insertion.range.start].ends_with('"'))
            };
            let mut returns = text.match_indices("\r\n").map(|(at, _)| at).filter(is_harmful);
            (
                returns.next().filter(|at| !is_quoted(at))?,
                "mixes LF and CRLF line ends, so the shell reads the CR as part of a command".to_owned(),
            )
        } else {
            return None;
        };
    let line = part.document.line(at);
    // A line may start in one file and end in another, and the end is what matters.
    let start = part
        .document
        .pieces_in(line.end..line.end + 1)
        .next()
        .map_or(line.start, |(piece, _)| piece.start.max(line.start));
    Some(Diagnosis::new(format!("{} {problem}", context.name), REMEDY).in_document(&part.document, start..line.end))
}
