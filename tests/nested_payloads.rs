//! A payload that is nested more deeply than tfpayload reads gives a note.

mod common;

use common::{Repo, assert_contains, items, text};

fn notes(user_data: &str) -> String {
    let source = format!("resource \"aws_instance\" \"this\" {{\n  user_data = {user_data}\n}}\n");
    let report = Repo::with_main(&source).json(&[]);
    assert_eq!(report["errors"], serde_json::json!([]));
    let notes = items(&report, "notes").iter();
    notes.map(|note| text(&note["message"])).collect()
}

fn encoded(layers: usize) -> String {
    format!(
        "{}\"#!/bin/sh\"{}",
        "base64encode(".repeat(layers),
        ")".repeat(layers)
    )
}

fn archive(levels: usize) -> String {
    let mut entity = "\n#!/bin/sh".to_owned();
    for level in 0..levels {
        let header = format!("Content-Type: multipart/mixed; boundary=B{level}");
        entity = format!("{header}\n\n--B{level}\n{entity}\n--B{level}--");
    }
    format!("<<E\nMIME-Version: 1.0\n{entity}\nE")
}

#[test]
fn layers_past_the_limit_give_a_note_wherever_they_are() {
    let places = [
        "@",
        // As known text, of which no layer is remembered.
        "strrev(strrev(@))",
        r#""MIME-Version: 1.0\nContent-Transfer-Encoding: base64\n\n${@}""#,
        r##""#cloud-config\nwrite_files: [{path: /a, encoding: b64, content: ${@}}]""##,
    ];
    for place in places {
        assert_eq!(notes(&place.replace('@', &encoded(6))), "", "{place}");
        for layers in [7, 12] {
            let notes = notes(&place.replace('@', &encoded(layers)));
            assert_contains(&notes, "the encoding limit of 6 layers");
        }
    }
}

#[test]
fn archives_past_the_limit_give_a_note() {
    assert_eq!(notes(&archive(8)), "");
    assert_contains(&notes(&archive(9)), "the MIME nesting limit of 8 levels");
}
