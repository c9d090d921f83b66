//! The list of payloads, as a table or as JSON.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Output, OutputFormat, Report, printable};
use crate::engine::{Analysis, Coverage, Payload};
use crate::wording::{grouped, listed};

const BAR_CELLS: u64 = 10;

pub fn as_json(report: &Report) -> Output {
    let size = |size: crate::payload::Size, unit| json!({ "min": size.min, "max": size.max, "estimated": size.estimated > 0, "unit": unit });
    let entry = |payload: &Payload| {
        json!({
            "module": payload.module,
            "address": payload.address,
            "attribute": payload.attribute,
            "kind": payload.kind,
            "range": report.range(payload.span),
            "coverage": payload.coverage,
            "reason": payload.reason,
            "size": size(payload.size, payload.unit),
            "limit": payload.limit,
            "gzip_size": payload.size_if_compressed.map(|compressed| size(compressed, payload.unit)),
            "sources": payload.sources.iter().map(|(name, bytes)| json!({ "filename": name, "bytes": bytes })).collect::<Value>(),
            "unknowns": payload.unknowns,
        })
    };
    Output {
        out: super::json::document(report, "payloads", report.analysis.payloads.iter().map(entry).collect()),
        err: String::new(),
    }
}

pub fn as_table(report: &Report) -> Output {
    let payloads = &report.analysis.payloads;
    let width = payloads.iter().map(|payload| size(payload).len()).max().unwrap_or(0).max("SIZE".len());
    let mut out = String::new();
    for module in payloads.chunk_by(|a, b| a.module == b.module) {
        _ = writeln!(
            out,
            "Module {}\n  {:<17} {:>width$} {:>9}  COVERAGE  VALUE",
            printable(&module[0].module),
            "USAGE",
            "SIZE",
            "LIMIT"
        );
        for payload in module {
            let coverage = match payload.coverage {
                Coverage::Exact => "exact",
                Coverage::Partial => "partial",
                Coverage::Skipped => "skipped",
            };
            let (limit, name) = (
                payload.limit.map_or("-".to_owned(), grouped),
                printable(&format!("{} {}", payload.address, payload.attribute)),
            );
            _ = writeln!(
                out,
                "  {} {:>width$} {limit:>9}  {coverage:<8}  {name}",
                usage(payload, report.has_color),
                size(payload)
            );
            for (label, text) in details(report, payload) {
                _ = writeln!(out, "{label:>label_width$}  {}", printable(&text), label_width = width + 40);
            }
        }
        out.push('\n');
    }
    let (problems, notes) = (report.analysis.problems.clone(), report.analysis.notes.clone());
    let errors =
        Analysis { problems, notes, secret_spans: report.analysis.secret_spans.clone(), ..Analysis::default() };
    Output {
        out: out + &report.coverage() + "\n",
        err: Report { analysis: &errors, ..*report }.render(OutputFormat::Default).err,
    }
}

/// `15,210`, `>=15,210` or `~15,210`.
fn size(payload: &Payload) -> String {
    if payload.coverage == Coverage::Skipped && payload.size.min == 0 {
        return "-".to_owned();
    }
    format!(
        "{}{}{}",
        if payload.size.is_exact() { "" } else { ">=" },
        if payload.size.estimated > 0 { "~" } else { "" },
        grouped(payload.size.min)
    )
}

fn usage(payload: &Payload, has_color: bool) -> String {
    let Some(limit) = payload.limit.filter(|_| payload.coverage != Coverage::Skipped || payload.size.min > 0) else {
        return " ".repeat(17);
    };
    let percent = payload.size.min.saturating_mul(100) / limit.max(1);
    let filled = percent.min(100).div_ceil(100 / BAR_CELLS) as usize;
    let color = if payload.size.min > limit {
        31
    } else if percent >= 90 {
        33
    } else {
        32
    };
    let bar = if has_color { format!("\x1b[{color}m{}\x1b[0m", "#".repeat(filled)) } else { "#".repeat(filled) };
    format!(
        "[{bar}{}] {:>4}",
        ".".repeat(BAR_CELLS as usize - filled),
        if percent > 999 { ">10x".to_owned() } else { format!("{percent}%") }
    )
}

fn details(report: &Report, payload: &Payload) -> Vec<(&'static str, String)> {
    let sources: Vec<String> =
        payload.sources.iter().map(|(name, bytes)| format!("{name} ({})", grouped(*bytes))).collect();
    let saving = payload.size_if_compressed.map(|compressed| {
        format!("would save about {} {}", grouped(payload.size.min.saturating_sub(compressed.min)), payload.unit)
    });
    let lines = [
        ("at", Some(report.place(payload.span))),
        ("from", (!sources.is_empty()).then(|| listed(&sources, 3))),
        (
            "gzip",
            saving.filter(|_| payload.size_if_compressed.is_some_and(|compressed| compressed.min < payload.size.min)),
        ),
        ("holes", (payload.coverage == Coverage::Partial).then(|| listed(&payload.unknowns, 4))),
        ("reason", payload.reason.clone()),
    ];
    lines.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}
