//! The list of payloads, as a table or as JSON.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{OutputFormat, Printout, Report, RunSummary, machine, printable};
use crate::engine::{Analysis, Coverage, Payload};
use crate::payload::Size;
use crate::wording::{grouped, listed};

const BAR_CELLS: u64 = 10;
/// The bar, its brackets, a space and a percentage.
const USAGE_WIDTH: usize = 17;
/// The columns before a payload's name, without the size.
const LABEL_WIDTH: usize = 40;

pub fn as_json(report: &Report) -> Printout {
    let entries = report
        .analysis
        .payloads
        .iter()
        .map(|payload| json_entry(report, payload));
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

pub fn as_table(report: &Report) -> Printout {
    let payloads = &report.analysis.payloads;
    let widest = payloads.iter().map(|payload| size(payload).len()).max();
    let width = widest.unwrap_or(0).max("SIZE".len());
    let mut out = String::new();
    for module in payloads.chunk_by(|a, b| a.module == b.module) {
        _ = writeln!(out, "Module {}", printable(&module[0].module));
        _ = writeln!(
            out,
            "  {:<USAGE_WIDTH$} {:>width$} {:>9}  COVERAGE  VALUE",
            "USAGE", "SIZE", "LIMIT"
        );
        for payload in module {
            out += &rows(report, payload, width);
        }
        out.push('\n');
    }
    let mut summary = RunSummary::of(report);
    summary.points_to_inspect = false;
    _ = writeln!(out, "{summary}");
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

/// A payload's line, and its details under it. `width` is that of the size column.
fn rows(report: &Report, payload: &Payload, width: usize) -> String {
    let coverage = match payload.coverage {
        Coverage::Exact => "exact",
        Coverage::Partial => "partial",
        Coverage::Skipped => "skipped",
    };
    let usage = usage(payload, report.has_color);
    let size = size(payload);
    let limit = payload.limit.map_or("-".to_owned(), grouped);
    let name = printable(&format!("{} {}", payload.address, payload.attribute));
    let mut rows = format!("  {usage} {size:>width$} {limit:>9}  {coverage:<8}  {name}\n");
    let label_width = width + LABEL_WIDTH;
    for (label, text) in details(report, payload) {
        _ = writeln!(rows, "{label:>label_width$}  {}", printable(&text));
    }
    rows
}

fn has_size(payload: &Payload) -> bool {
    payload.coverage != Coverage::Skipped || payload.size.min > 0
}

/// `15,210`, `>=15,210` or `~15,210`.
fn size(payload: &Payload) -> String {
    if !has_size(payload) {
        return "-".to_owned();
    }
    let at_least = if payload.size.is_exact() { "" } else { ">=" };
    let about = if payload.size.estimated > 0 { "~" } else { "" };
    format!("{at_least}{about}{}", grouped(payload.size.min))
}

/// `[####......]  38%`
fn usage(payload: &Payload, has_color: bool) -> String {
    let limit = match payload.limit {
        Some(limit) if has_size(payload) => limit,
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
