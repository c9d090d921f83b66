//! The table of rules.

use super::{assert_is_current, section};
use crate::rules::ALL;

const FAMILIES: [(&str, &str); 7] = [
    ("evaluation", "Templates and files"),
    ("delivery", "Size, encoding and format"),
    ("cloud_init", "cloud-init"),
    ("scripts", "Scripts"),
    ("ssh_keys", "SSH keys"),
    ("certificates", "Certificates"),
    ("documents", "Policies and other documents"),
];

#[test]
fn the_page_of_rules_is_current() {
    let mut page = String::new();
    let mut listed = 0;
    for (family, title) in FAMILIES {
        let mut rows = Vec::new();
        for rule in ALL
            .iter()
            .map(|rule| &rule.info)
            .filter(|rule| rule.family == family)
        {
            let link = format!("[{0}](../rules/{family}/{0}.md)", rule.name);
            rows.push(vec![
                link,
                rule.severity.title().to_lowercase(),
                rule.summary().to_owned(),
            ]);
        }
        listed += rows.len();
        page += &section(title, &["Rule", "Severity", "Finds"], rows);
    }
    assert_eq!(listed, ALL.len(), "a family has no title");
    assert_is_current("docs/rules.md", &page);
}
