//! Seeded series of edits, creations and deletions, each compared with a fresh scan.

use crate::common::{MISSING_BASE64, Repo};
use crate::editor::Editor;
use crate::edits::{CALLER, Change, MACHINE, READS_FROM_ROOT, SECRET_BLOCK, WEB};
use crate::random::Random;

const STEPS: usize = 30;

const ROOTS: &[&str] = &[
    "",
    CALLER,
    MISSING_BASE64,
    READS_FROM_ROOT,
    SECRET_BLOCK,
    "resource \"aws_instance\" {{",
    "variable \"name\" {}\nmodule \"m\" {\n  source = \"../../modules/web\"\n  name = var.name\n}\n",
    "module \"sibling\" { source = \"../prod\" }\n",
    "resource \"aws_launch_template\" \"each\" {\n  for_each = fileset(path.module, \"**/*.sh\")\n  user_data = file(each.key)\n}\n",
];
const MODULES: &[&str] = &[
    WEB,
    WEB,
    "variable \"name\" {}\n",
    "variable \"name\" { default = \"a b\" }\nresource \"aws_key_pair\" \"k\" { public_key = var.name }\n",
    READS_FROM_ROOT,
];
const SCRIPTS: &[&str] = &[
    "#!/bin/sh\necho ${name}\n",
    "#!/bin/sh\necho ${HOME}\n",
    "#!/bin/sh\r\necho\r\n",
    "#cloud-config\nhostname: ${name}\n",
    "#!/bin/sh\necho ${na",
];
const VALUES: &[&str] = &["", "name = \"a: b: c\"", "name = \"fine\"", "name = "];
const UNITS: &[&str] = &[
    "terraform { source = \"../../modules/web\" }\ninputs = { name = \"a: b: c\" }\n",
    "terraform { source = \"../../modules/web\" }\ninputs = { name = \"fine\" }\n",
    "terraform { source = \"../../envs/dev\" }\n",
];

/// Each file, with the texts that it may get.
const FILES: &[(&str, &[&str])] = &[
    ("envs/dev/main.tf", ROOTS),
    ("envs/dev/main.tofu", ROOTS),
    ("envs/prod/main.tf", ROOTS),
    ("envs/new/main.tf", ROOTS),
    ("modules/web/main.tf", MODULES),
    ("modules/web/my init.tftpl", SCRIPTS),
    ("modules/web/my init.tpl", SCRIPTS),
    ("envs/dev/boot.sh", SCRIPTS),
    ("envs/prod/scripts/boot.sh", SCRIPTS),
    ("envs/dev/terraform.tfvars", VALUES),
    ("envs/prod/blue.tfvars", VALUES),
    ("envs/prod/vars/green.tfvars", VALUES),
    ("live/web/terragrunt.hcl", UNITS),
    ("cluster/machine.yaml", &["", MACHINE]),
    (".gitignore", &["", "prod/", "*.sh", "modules/", "*.tfvars"]),
    (
        "envs/.tfpayload.hcl",
        &[
            "",
            "exclude = [\"prod\"]",
            "rule \"payload_wrong_encoding\" { severity = \"notice\" }",
        ],
    ),
];

/// `None` if the one that was drawn cannot be made.
fn random_change(random: &mut Random, editor: &Editor) -> Option<Change> {
    let (name, texts) = random.pick(FILES);
    let folder = name.rsplit_once('/').map(|(folder, _)| folder);
    let exists = |name: &str| editor.repo.path(name).exists();
    // Git's settings count only when they are saved.
    let can_be_typed = name != ".gitignore" && folder.is_none_or(exists);
    let has_open_file = |folder: &str| editor.buffers.keys().any(|it| it.starts_with(folder));
    match random.below(10) {
        0..=2 if can_be_typed => Some(Change::Typed(name, random.pick(texts))),
        3..=4 if editor.buffers.contains_key(name) => Some(Change::Closed(name)),
        5..=7 => Some(Change::Written(name, random.pick(texts))),
        8 if exists(name) => Some(Change::Deleted(name)),
        9 if exists(folder?) && !has_open_file(folder?) => Some(Change::Deleted(folder?)),
        _ => None,
    }
}

/// `EDIT_SERIES` runs more.
#[test]
fn after_random_changes_the_diagnostics_equal_a_fresh_scan() {
    let series = std::env::var("EDIT_SERIES").map_or(4, |count| count.parse().unwrap());
    let mut outcomes = std::collections::BTreeSet::new();
    for seed in 0..series {
        let mut random = Random(seed);
        let mut editor = Editor::start(Repo::new(&[
            ("main.tf", ""),
            ("envs/dev/main.tf", CALLER),
            ("envs/prod/main.tf", CALLER),
            ("modules/web/main.tf", WEB),
            ("modules/web/my init.tftpl", SCRIPTS[3]),
        ]));
        editor.open("main.tf");
        let mut history = Vec::new();
        for _ in 0..STEPS {
            // Several at once, so that some arrive while an analysis runs.
            let goal = history.len() + 1 + random.below(3);
            while history.len() < goal {
                if let Some(change) = random_change(&mut random, &editor) {
                    editor.apply(&change);
                    history.push(change);
                }
            }
            let expected = editor.fresh_scan();
            assert_eq!(editor.listed(), expected, "seed {seed}: {history:?}");
            outcomes.insert(expected);
        }
        editor.stop();
    }
    assert!(outcomes.len() > STEPS, "the changes test little");
}
