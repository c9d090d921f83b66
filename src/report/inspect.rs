//! The list of payloads, as a table or as JSON.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{OutputFormat, Printout, Report, RunSummary, machine, printable, wrapped};
use crate::engine::{Analysis, Coverage, Payload};
use crate::payload::Size;
use crate::wording::{counted, grouped, listed};

const BAR_CELLS: u64 = 10;
/// The bar, its brackets, a space and a percentage.
const USAGE_WIDTH: usize = 17;

pub fn as_json(report: &Report, values: &[&Payload]) -> Printout {
    let entries = values.iter().map(|payload| json_entry(report, payload));
    Printout {
        out: super::json::document(report, "payloads", entries.collect()),
        err: String::new(),
    }
}

fn json_entry(report: &Report, payload: &Payload) -> Value {
    let size = |size: Size| {
        json!({
            "min": size.min,
            "max": size.max,
            "estimated": size.estimated > 0,
            "unit": payload.unit,
        })
    };
    let part = |(name, size): &(String, u64)| json!({ "name": name, "size": size });
    let source = |(name, bytes): &(String, u64)| json!({ "filename": name, "bytes": bytes });
    json!({
        "module": payload.module,
        "environments": payload.environment_names(),
        "address": payload.address,
        "attribute": payload.attribute,
        "kind": payload.kind,
        "range": report.range(payload.span),
        "coverage": payload.coverage,
        "reason": payload.reason,
        "size": size(payload.size),
        "limit": payload.limit,
        "gzip_size": payload.size_if_compressed.map(size),
        "sources": payload.sources.iter().map(source).collect::<Value>(),
        "parts": payload.parts.iter().map(part).collect::<Value>(),
        "shares_limit_with": payload.sharers.iter().map(part).collect::<Value>(),
        "unknowns": payload.unknowns,
        "machines": payload.machines.iter().filter_map(|it| machine::as_json(report, it)).collect::<Value>(),
    })
}

pub fn as_table(report: &Report, values: &[&Payload], has_detail: bool) -> Printout {
    let widest = values.iter().map(|payload| size(payload).len()).max();
    let width = widest.unwrap_or(0).max("SIZE".len());
    let mut out = String::new();
    if !values.is_empty() {
        _ = writeln!(
            out,
            "{:<USAGE_WIDTH$} {:>width$} {:>9}  COVERAGE  VALUE",
            "USAGE", "SIZE", "LIMIT"
        );
        for payload in values {
            out += &row(report, payload, width, has_detail);
            if has_detail {
                out += &detail_rows(report, payload);
            }
        }
        out.push('\n');
    }
    let found = report.analysis.payloads.len();
    if values.len() < found {
        _ = writeln!(
            out,
            "Listed {} of {}.",
            values.len(),
            counted(found, "value")
        );
    }
    let mut summary = RunSummary::of(report);
    summary.points_to_inspect = false;
    for line in summary.to_string().lines() {
        out += &wrapped(line, report.width, "", "  ");
    }
    let errors = Analysis {
        problems: report.analysis.problems.clone(),
        notes: report.analysis.notes.clone(),
        secret_spans: report.analysis.secret_spans.clone(),
        ..Analysis::default()
    };
    let err = Report {
        analysis: &errors,
        ..*report
    }
    .render(OutputFormat::Default)
    .err;
    Printout { out, err }
}

/// `width` is that of the size column.
fn row(report: &Report, payload: &Payload, width: usize, has_detail: bool) -> String {
    let coverage = match payload.coverage {
        Coverage::Exact => "exact",
        Coverage::Partial => "partial",
        Coverage::Skipped => "skipped",
    };
    let usage = usage(payload, report.has_color);
    let size = size(payload);
    let limit = payload.limit.map_or("-".to_owned(), grouped);
    let mut name = format!("{} {}", payload.address, payload.attribute);
    if payload.module != "." {
        name = format!("{}: {name}", payload.module);
    }
    let remarks = remarks(payload);
    if !has_detail && !remarks.is_empty() {
        name += &format!("  ({})", remarks.join("; "));
    }
    format!(
        "{usage} {size:>width$} {limit:>9}  {coverage:<8}  {}\n",
        printable(&name)
    )
}

/// What is worth a few words on a value's only line.
fn remarks(payload: &Payload) -> Vec<String> {
    let mut remarks = Vec::new();
    if !payload.environment_names().is_empty() {
        remarks.push(format!("in {}", listed(payload.environment_names(), 3)));
    }
    let images = payload
        .machines
        .iter()
        .filter_map(|machine| machine.image.as_ref());
    let mut titles: Vec<&str> = images.map(|image| image.family.title.as_str()).collect();
    titles.dedup();
    if !titles.is_empty() {
        remarks.push(format!("on {}", listed(&titles, 2)));
    }
    if payload.coverage == Coverage::Skipped {
        remarks.extend(payload.reason.clone());
    }
    remarks
}

fn detail_rows(report: &Report, payload: &Payload) -> String {
    const LABEL_WIDTH: usize = 10;
    let mut rows = String::new();
    for (label, text) in details(report, payload) {
        let start = format!("{label:>LABEL_WIDTH$}  ");
        rows += &wrapped(&text, report.width, &start, &" ".repeat(start.len()));
    }
    rows
}

/// `15,210`, `>=15,210` or `~15,210`.
fn size(payload: &Payload) -> String {
    if !payload.has_size() {
        return "-".to_owned();
    }
    let at_least = if payload.size.is_exact() { "" } else { ">=" };
    let about = if payload.size.estimated > 0 { "~" } else { "" };
    format!("{at_least}{about}{}", grouped(payload.size.min))
}

/// `[####......]  38%`
fn usage(payload: &Payload, has_color: bool) -> String {
    let limit = match payload.limit {
        Some(limit) if payload.has_size() => limit,
        _ => return " ".repeat(USAGE_WIDTH),
    };
    let percent = payload.size.min.saturating_mul(100) / limit.max(1);
    let filled = percent.min(100).div_ceil(100 / BAR_CELLS) as usize;
    let mut bar = "#".repeat(filled);
    if has_color {
        let color = bar_color(payload.size.min > limit, percent);
        bar = format!("\x1b[{color}m{bar}\x1b[0m");
    }
    let rest = ".".repeat(BAR_CELLS as usize - filled);
    let share = if percent > 999 {
        ">10x".to_owned()
    } else {
        format!("{percent}%")
    };
    format!("[{bar}{rest}] {share:>4}")
}

fn bar_color(is_over: bool, percent: u64) -> u8 {
    const RED: u8 = 31;
    const GREEN: u8 = 32;
    const YELLOW: u8 = 33;
    if is_over {
        RED
    } else if percent >= 90 {
        YELLOW
    } else {
        GREEN
    }
}

fn details(report: &Report, payload: &Payload) -> Vec<(&'static str, String)> {
    let mut details = vec![("at", report.place(payload.span))];
    for line in payload
        .machines
        .iter()
        .filter_map(|it| machine::as_line(report, it))
    {
        details.push(("image", line));
    }
    if !payload.environment_names().is_empty() {
        details.push(("in", listed(payload.environment_names(), 10)));
    }
    let sized = [
        ("from", &payload.sources),
        ("largest", &payload.parts),
        ("with", &payload.sharers),
    ];
    for (label, members) in sized {
        let describe = |(name, size): &(String, u64)| format!("{name} ({})", grouped(*size));
        let described: Vec<String> = members.iter().map(describe).collect();
        if !described.is_empty() {
            details.push((label, listed(&described, 3)));
        }
    }
    if let Some(compressed) = payload.size_if_compressed
        && compressed.min < payload.size.min
    {
        let saving = grouped(payload.size.min - compressed.min);
        details.push((
            "gzip",
            format!("would save about {saving} {}", payload.unit),
        ));
    }
    if payload.coverage == Coverage::Partial {
        details.push(("holes", listed(&payload.unknowns, 4)));
    }
    if let Some(reason) = &payload.reason {
        details.push(("reason", reason.clone()));
    }
    details
}
