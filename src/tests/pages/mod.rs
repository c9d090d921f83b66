//! The tables of the manual that are generated from the code. `UPDATE_SNAPSHOTS=1 cargo test`
//! rewrites them.

mod images;
mod limits;
mod rules;
mod sinks;

use super::repository;

const START: &str = "<!-- The tests generate this page from here. -->\n";
const END: &str = "<!-- The generated part ends here. -->\n";

/// Compares the part of a page between its two marks with `generated`, or rewrites it.
#[track_caller]
fn assert_is_current(page: &str, generated: &str) {
    let path = repository().join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once(START).unwrap();
    let (current, after) = rest.split_once(END).unwrap();
    let generated = format!("\n{}\n\n", generated.trim());
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, [before, START, &generated, END, after].concat()).unwrap();
    } else {
        assert!(
            current == generated,
            "{page} is out of date: run `UPDATE_SNAPSHOTS=1 cargo test`"
        );
    }
}

/// A heading with a table under it.
fn section(title: &str, columns: &[&str], rows: Vec<Vec<String>>) -> String {
    let mut text = format!(
        "## {title}\n\n| {} |\n|{}\n",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
    for row in rows {
        text += &format!("| {} |\n", row.join(" | "));
    }
    text + "\n"
}
