//! The table of image families.

use super::{assert_is_current, section};
use crate::machine::{Agent, Family, Images, Sh};

fn row(family: &Family) -> Vec<String> {
    let managers = match family.package_managers.as_deref() {
        Some([]) => "none".to_owned(),
        managers => managers.unwrap_or_default().join(", "),
    };
    vec![
        format!("`{}`", family.name),
        family.agent.map_or("", Agent::title).to_owned(),
        managers,
        family.sh.map_or("", Sh::title).to_owned(),
        family.default_user("EC2").unwrap_or_default().to_owned(),
        family.source.clone(),
    ]
}

#[test]
fn the_page_of_machines_is_current() {
    let columns = [
        "Family",
        "Agent",
        "Package managers",
        "`sh`",
        "User on EC2",
        "Source",
    ];
    let rows = Images::built_in_families().iter().map(|family| row(family));
    assert_is_current(
        "docs/machines.md",
        &section("Built-in families", &columns, rows.collect()),
    );
}
