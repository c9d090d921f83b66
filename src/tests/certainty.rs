//! The promise that certainty makes, on generated configurations: a proven finding appears for
//! every filling of the holes, and a conditional one for some filling that the configuration allows.

use std::path::Path;

use super::random::Random;
use super::{in_session, module};
use crate::config::Settings;
use crate::engine::{Checker, Session};
use crate::eval::{Env, ScopeId};
use crate::finding::{Certainty, Finding};
use crate::syntax::{TextLocation, parse_expression};
use crate::workspace::Assignment;

const CONFIGURATIONS: u64 = 400;

struct Variable {
    name: &'static str,
    ty: &'static str,
    /// Enough to take every combination of sides that the tests below can take.
    values: &'static [&'static str],
    tests: &'static [&'static str],
}

const VARIABLES: &[Variable] = &[
    Variable {
        name: "os",
        ty: "string",
        values: &["", "ubuntu", "rhel", "other", "UBUNTU", "x", "rx"],
        tests: &[
            r#"var.os == "ubuntu""#,
            r#"var.os != "rhel""#,
            r#"var.os != """#,
            r#"contains(["ubuntu", "rhel"], var.os)"#,
            r#"lower(var.os) == "ubuntu""#,
            r#"can(regex("^(ubuntu|rhel)$", var.os))"#,
            r#"startswith(var.os, "r")"#,
            "length(var.os) > 4",
            r#"length("os=${var.os}") > 2"#,
            r##"can(base64decode("#!${var.os}"))"##,
            r#"can(regex("^os", "os=${var.os}"))"#,
            r#"lookup({ ubuntu = 1 }, var.os, 0) == 2"#,
        ],
    },
    Variable {
        name: "n",
        ty: "number",
        values: &["-1", "0", "0.5", "1", "1.5", "2", "3", "6"],
        tests: &[
            "var.n > 5",
            "var.n < 2",
            "var.n >= 1",
            "var.n == 0",
            "var.n != 2",
            "var.n * 2 > 4",
            "contains([1, 2], var.n)",
        ],
    },
    Variable {
        name: "a",
        ty: "bool",
        values: &["true", "false"],
        tests: &["var.a", "!var.a", "var.a == true"],
    },
    Variable {
        name: "b",
        ty: "bool",
        values: &["true", "false"],
        tests: &["var.b", "var.b == false"],
    },
    Variable {
        name: "l",
        ty: "list(string)",
        values: &[
            "[]",
            r#"["x"]"#,
            r#"["y"]"#,
            r#"["x", "y"]"#,
            r#"["y", "x"]"#,
            r#"["y", "z"]"#,
        ],
        tests: &[
            "length(var.l) == 0",
            "length(var.l) > 0",
            "length(var.l) < 2",
            r#"contains(var.l, "x")"#,
            r#"try(var.l[0], "") == "x""#,
            r#"length(concat(["z"], var.l)) == 0"#,
        ],
    },
    Variable {
        name: "m",
        ty: "map(string)",
        values: &[
            "{}",
            r#"{ role = "a" }"#,
            r#"{ role = "b" }"#,
            r#"{ role = "c" }"#,
            r#"{ other = "a" }"#,
        ],
        tests: &[
            r#"try(var.m.role, "") == "a""#,
            r#"lookup(var.m, "role", "") == "b""#,
            r#"lookup(var.m, "role", "a") == "a""#,
            "can(var.m.role)",
            "length(var.m) == 0",
        ],
    },
];

const WORKING: &str = r##"base64encode("#!/bin/sh\necho hello\n")"##;
const FAULTY: &[&str] = &[
    r##""#!/bin/sh\necho not encoded\n""##,
    r##"base64encode("#cloud-config\nruncmd: [a]\nruncmd: [b]\n")"##,
    r##"base64encode("#cloud-config\nruncmd: [a\n")"##,
];

struct Generator {
    random: Random,
    variables: [&'static Variable; 2],
    has_working_side: bool,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let first = random.below(VARIABLES.len());
        let second = (first + 1 + random.below(VARIABLES.len() - 1)) % VARIABLES.len();
        Self {
            random,
            variables: [&VARIABLES[first], &VARIABLES[second]],
            has_working_side: false,
        }
    }

    fn test(&mut self) -> &'static str {
        let variable = self.random.pick(&self.variables);
        self.random.pick(variable.tests)
    }

    fn condition(&mut self) -> String {
        match self.random.below(5) {
            0 => format!("({} && {})", self.test(), self.test()),
            1 => format!("({} || {})", self.test(), self.test()),
            _ => format!("({})", self.test()),
        }
    }

    fn sometimes_a_condition(&mut self) -> String {
        if self.random.below(3) == 0 {
            self.condition()
        } else {
            "true".to_owned()
        }
    }

    fn payload(&mut self, depth: usize) -> String {
        if depth == 2 || depth == 1 && self.random.below(2) == 0 {
            let condition = self.condition();
            return format!(
                "({condition} ? {} : {})",
                self.payload(depth - 1),
                self.payload(depth - 1)
            );
        }
        if self.random.below(2) == 0 {
            return self.random.pick(FAULTY).to_owned();
        }
        self.has_working_side = true;
        WORKING.to_owned()
    }

    /// `local.is_allowed` says whether Terraform accepts the inputs and makes the instance.
    fn configuration(&mut self) -> String {
        let [first, second] = self.variables;
        let validation = self.sometimes_a_condition();
        let exists = self.sometimes_a_condition();
        let precondition = self.sometimes_a_condition();
        let payload = self.payload(2);
        format!(
            r#"
variable "{}" {{
  type = {}
  validation {{ condition = {validation} }}
}}
variable "{}" {{ type = {} }}
locals {{ is_allowed = {validation} && {exists} && {precondition} }}
resource "aws_launch_template" "this" {{
  count     = {exists} ? 1 : 0
  user_data = {payload}
  lifecycle {{
    precondition {{ condition = {precondition} }}
  }}
}}
"#,
            first.name, first.ty, second.name, second.ty
        )
    }

    /// The findings for each filling that the configuration allows.
    fn findings_when_filled(&self, session: &Session, root: &Path) -> Vec<Vec<Finding>> {
        let [first, second] = self.variables;
        let assign = |variable: &Variable, text: &str| Assignment::Value {
            name: variable.name.to_owned(),
            text: text.to_owned(),
        };
        let mut settings = Settings::default();
        let mut results = Vec::new();
        for a in first.values {
            for b in second.values {
                settings.inputs.assignments = vec![assign(first, a), assign(second, b)];
                let checker = Checker::new(session, &settings);
                if is_allowed(checker, root) {
                    results.push(checker.analyse_root(root).0.findings);
                }
            }
        }
        results
    }
}

fn is_allowed(checker: Checker, root: &Path) -> bool {
    let source = checker
        .sources()
        .register_argument("expression", "local.is_allowed");
    let expr = parse_expression(source.text(), TextLocation::Verbatim(source.span())).unwrap();
    let value = checker.evaluator(root).eval(&expr, &Env::of(ScopeId::ROOT));
    value.unwrap().as_bool().unwrap()
}

/// Findings are compared by fingerprint, since sides with equal text are one value with one place.
/// One that stands for a fault on each side appears as any of them.
fn appears(finding: &Finding, among: &[Finding]) -> bool {
    let is_joined = finding
        .related
        .iter()
        .any(|(_, label)| label.contains("another side"));
    among
        .iter()
        .any(|other| is_joined || other.fingerprint == finding.fingerprint)
}

#[test]
fn findings_are_as_certain_as_they_say() {
    let (mut proven, mut conditional) = (0, 0);
    let count = std::env::var("CERTAINTY_CONFIGURATIONS")
        .map_or(CONFIGURATIONS, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut generator = Generator::new(seed);
        let text = generator.configuration();
        let scratch = module(&text);
        let root = scratch.path().canonicalize().unwrap();
        let (findings, filled) = in_session(&root, &Settings::default(), |session| {
            let settings = &Settings::default();
            let findings = Checker::new(session, settings)
                .analyse_root(&root)
                .0
                .findings;
            (findings, generator.findings_when_filled(session, &root))
        });
        // Terraform refuses every input of this one, so there is nothing to be right about.
        if filled.is_empty() {
            continue;
        }
        assert!(
            generator.has_working_side || !findings.is_empty(),
            "every side has a fault in seed {seed}:{text}"
        );
        for finding in &findings {
            let appearances = filled
                .iter()
                .filter(|among| appears(finding, among))
                .count();
            let needed = if finding.certainty == Certainty::Proven {
                proven += 1;
                filled.len()
            } else {
                conditional += 1;
                1
            };
            assert!(
                appearances >= needed,
                "{appearances} of {} fillings give `{}` in seed {seed}:{text}",
                filled.len(),
                finding.message
            );
        }
    }
    // Reporting nothing would keep the promise too.
    assert!(
        proven * 20 > count && conditional * 2 > count,
        "{proven} proven and {conditional} conditional"
    );
}
