//! Instances share work, and sharing changes no result. The fleets are in `testdata/fleets.txt`.

use std::fs;

use super::{in_session, module, repository};
use crate::check::SinkUse;
use crate::config::Settings;
use crate::engine::{Checker, Survey, collect};
use crate::value::PieceKind;

/// What `inspect` makes of the sink uses of a root module, and the steps that finding them took.
fn collected<T: Send>(folder: &tempfile::TempDir, inspect: fn(&SinkUse) -> T) -> (Vec<T>, u64) {
    let root = folder.path().canonicalize().unwrap();
    let settings = Settings::default();
    in_session(&root, &settings, |session| {
        let checker = Checker::new(session, &settings);
        let mut evaluator = checker.evaluator(&root);
        let (uses, trace) = collect(checker, &mut evaluator, &mut Survey::default());
        assert_eq!((trace.limits, trace.problems), (vec![], vec![]));
        (uses.iter().map(inspect).collect(), evaluator.budget.spent())
    })
}

/// The text, with each hole as its label.
fn text_of(sink_use: &SinkUse) -> String {
    assert_eq!(sink_use.trace.limits, []);
    let mut text = String::new();
    let value = sink_use.value.to_text().unwrap();
    value.for_each_leaf(&mut |piece| match &piece.kind {
        PieceKind::Hole(hole) => text += &format!("<{}>", hole.label),
        _ => text += &piece.as_str().unwrap(),
    });
    text
}

fn setting<'c>(case: &'c str, name: &str) -> &'c str {
    let value = |line: &'c str| line.strip_prefix(name)?.strip_prefix(": ");
    case.lines().find_map(value).unwrap()
}

fn fleet(cases: [&str; 2], machines: usize) -> tempfile::TempDir {
    let folder = module("");
    for case in cases {
        let (_, after_settings) = case.split_once(setting(case, "line")).unwrap();
        for file in format!("main.tf{after_settings}").split("\n--- ") {
            let (name, text) = file.split_once('\n').unwrap();
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
    }
    let entry = |n| {
        let rest = r#"disks = [10, 20], tags = { a = "b", c = "d" }"#;
        format!("vm{n} = {{ name = \"vm{n}\", ip = \"10.0.0.{n}\", {rest} }}\n")
    };
    let entries: String = (0..machines).map(entry).collect();
    let values = format!("vms = {{\n{entries}}}\n");
    fs::write(folder.path().join("terraform.tfvars"), values).unwrap();
    folder
}

#[test]
fn a_fleet_takes_no_more_steps_than_its_payloads_need() {
    const APART: usize = 10;
    let file = fs::read_to_string(repository().join("testdata/fleets.txt")).unwrap();
    let cases: Vec<&str> = file.split("\n=== ").skip(1).collect();
    for case in &cases {
        let name = case.lines().next().unwrap();
        let [small, middle, large] = [70, 70 + APART, 70 + 2 * APART].map(|machines| {
            let (texts, steps) = collected(&fleet([cases[0], case], machines), text_of);
            assert_eq!(texts.len(), machines, "{name}");
            let has_line = |text: &String| text.lines().any(|line| line == setting(case, "line"));
            assert!(texts.iter().any(has_line), "{name}: {}", texts[0]);
            steps
        });
        // The second difference of `a + b * n + c * n * n` leaves `c`.
        let per_pair = (large + small).saturating_sub(2 * middle) / (2 * APART * APART) as u64;
        let most: u64 = setting(case, "steps per pair").parse().unwrap();
        assert!(per_pair <= most, "{name}: {per_pair} steps per pair");
    }
}

/// Twelve instances of a payload, in which `<<x>>` is a costly way to write `x`.
fn twelve<T: Send>(payload: &str, others: &str, inspect: fn(&SinkUse) -> T) -> Vec<T> {
    let payload = payload.replace("<<", "element([for _ in range(300) : ");
    let payload = payload.replace(">>", "], 0)");
    let text = format!(
        "resource \"hcloud_server\" \"a\" {{\n  count = 12\n  user_data = {payload}\n}}\n{others}"
    );
    collected(&module(&text), inspect).0
}

#[test]
fn costly_work_is_repeated_for_other_inputs() {
    let expected: Vec<String> = (0..12).map(|index| format!("{}", index % 3)).collect();
    for payload in [
        "<<count.index % 3>>",
        "[for zone in [count.index % 3] : <<zone>>][0]",
        "[for _ in [count.index % 3] : [for zone in [_] : <<zone>>][0]][0]",
        "[for vm in [{ zone = count.index % 3 }] : <<try(vm.absent, vm.zone)>>][0]",
        r#"[for zone in [count.index % 3] : "%{ for n in range(99) }%{ if n == 0 }${zone}%{ endif }%{ endfor }"][0]"#,
        // Every part of such a template has the same span.
        r#"templatestring(format("$${[for _ in range(300) : %d][0]}", count.index % 3), {})"#,
    ] {
        assert_eq!(twelve(payload, "", text_of), expected, "{payload}");
    }
}

#[test]
fn a_loop_that_has_yet_to_run_is_not_shared() {
    let payload = r#"[for own in [count.index] : [<<1>>, [for x in var.u : own]]][0][1][0]"#;
    let first_side = |sink_use: &SinkUse| {
        let text = sink_use.value.sides()[0].1.to_text().unwrap();
        text.as_str().unwrap().parse::<usize>().unwrap()
    };
    let found = twelve(payload, "variable \"u\" {}", first_side);
    assert_eq!(found, Vec::from_iter(0..12));
}

#[test]
fn a_value_that_differs_on_every_call_is_not_shared() {
    let identity = |sink_use: &SinkUse| sink_use.value.fingerprint();
    let mut identities = twelve("[<<uuid()>>, count.index][0]", "", identity);
    identities.sort_unstable();
    identities.dedup();
    assert_eq!(identities.len(), 12);
}

#[test]
fn a_shared_result_keeps_its_secrecy_and_what_it_assumed() {
    let is_secret = |sink_use: &SinkUse| sink_use.value.summary().secrecy.is_secret();
    let payload = r#"[for x in [count.index < 9 ? "a" : sensitive("a")] : <<x>>][0]"#;
    let expected: Vec<bool> = (0..12).map(|index| index >= 9).collect();
    assert_eq!(twelve(payload, "", is_secret), expected);

    // `can` cannot know whether the attribute exists, however often it has asked.
    let payload = r#""${count.index}${can(<<var.u.a>>)}""#;
    let is_known = |sink_use: &SinkUse| sink_use.value.is_known();
    assert_eq!(twelve(payload, "variable \"u\" {}", is_known), [false; 12]);
}

#[test]
fn a_shared_result_depends_on_the_defaults_that_it_used_and_no_others() {
    let defaults = |sink_use: &SinkUse| {
        let names = sink_use.trace.defaults.iter().map(ToString::to_string);
        names.collect::<Vec<_>>()
    };
    let payload = r#""${count.index}${<<true ? var.used : var.unused>>}""#;
    let variables = "variable \"used\" { default = 1 }\nvariable \"unused\" { default = 2 }";
    assert_eq!(twelve(payload, variables, defaults), vec![["used"]; 12]);
}
