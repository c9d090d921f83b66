//! A syntax error is located, says what to do, and costs only its own block.

mod common;

use common::{MISSING_BASE64, Repo, assert_contains, findings, items, text};
use serde_json::Value;

/// In a case, this stands just before the place of the error. Terraform refuses every case.
const MARK: &str = "@@";
const WRONG_ENCODING: &str = "error payload_wrong_encoding";

/// The text without its mark, and the line and column of the mark.
fn unmarked(marked: &str) -> (String, (usize, usize)) {
    let (before, after) = marked.split_once(MARK).unwrap();
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    (
        format!("{before}{after}"),
        (before.matches('\n').count() + 1, column),
    )
}

fn start(entry: &Value) -> (usize, usize) {
    let number = |name: &str| entry["range"]["start"][name].as_u64().unwrap() as usize;
    (number("line"), number("column"))
}

fn error_lines(report: &Value) -> Vec<usize> {
    items(report, "errors")
        .iter()
        .map(|error| start(error).0)
        .collect()
}

/// Puts each case in a block that nothing needs, between two faulty payloads.
fn assert_errors(cases: &[(&str, &str)]) {
    for (case, words) in cases {
        let second_sink = MISSING_BASE64.replace("web", "other");
        let (main, place) = unmarked(&format!(
            "{MISSING_BASE64}resource \"aws_s3_bucket\" \"b\" {{\n{case}\n}}\n{second_sink}"
        ));
        let run = Repo::with_main(&main).run(&["--format", "json"]);
        let report = run.json();
        let [error] = items(&report, "errors") else {
            panic!("{case}: {report}")
        };
        assert_eq!(
            (run.status, start(error), findings(&report).len()),
            (1, place, 2),
            "{case}: {error}"
        );
        assert_contains(text(&error["message"]), words);
        assert_eq!(text(&error["message"]).matches(". ").count(), 1, "{error}");
    }
}

#[test]
fn a_mistake_in_a_block_is_explained_and_hides_nothing_round_it() {
    assert_errors(&[
        ("x = var@@.\ny = 1", "no name follows this dot"),
        ("x =@@\n1", "value is missing"),
        ("x = 1 +@@\n2", "operator before this"),
        ("x = a\n@@? 1 : 2", "starts with an operator"),
        ("x = a ? 1@@\ny = 1", "no `:`"),
        ("x = @@'a'", "Use double quotes"),
        ("x = @@“a”", "typographic"),
        ("x = @@`a`", "backticks"),
        ("x = 1@@;", "semicolon"),
        ("x = a @@& b", "`&&`"),
        ("x = a @@and b", "`&&`"),
        ("x = a @@= b ? 1 : 2", "`==`"),
        ("x = @@${var.a}", "without `${`"),
        ("x = \"${var.@@${a}}\"", "without `${`"),
        ("x =@@\u{a0}1", "invisible"),
        ("x = @@$a", "no meaning"),
        ("@@<<<<<<< HEAD", "merge conflict"),
        ("@@/* x = 1", "End it with `*/`"),
        ("@@- x", "neither an argument nor a block"),
        ("@@x\ny = 1", "not followed by `=`"),
        ("x@@: 1", "colon"),
        ("x @@1", "no `=`"),
        ("x @@var.a", "no `=`"),
        ("x \"a\"@@\ny = 1", "Add `{`"),
        ("x \"a\" @@= {\n}", "Remove the `=`"),
        ("x \"@@${a}\" {\n}", "label"),
        ("name = 1\n@@name = 2", "`name` is set a second time"),
        ("x {} @@y {}", "same line"),
        ("x = a @@b", "missing operator"),
        ("x = \"a \"@@b\" c\"", "ends the string"),
        ("x = f(a)@@)", "closes nothing"),
        ("x = @@10.0.0.0/16", "double quotes"),
        ("x = @@10GB", "double quotes"),
        ("x = [1 @@2]", "comma is missing"),
        ("x = [\n\"a\"\n@@\"b\"\n]", "comma is missing"),
        ("x = f(a @@b)", "comma is missing"),
        ("x = [1,@@,2]", "item is missing"),
        ("x = @@[1, 2\ny = 1", "Add `]`"),
        ("x = f@@(1\ny = 1", "Add `)`"),
        ("x = [@@{ a = 1 ]", "Add `}`"),
        ("x = [a@@...]", "concat()"),
        ("x = a::b@@\ny = 1", "call of a function"),
        ("x = (@@)", "expression is missing"),
        ("x = [for a @@of b : a]", "then `in`"),
        ("x = [for a in b @@a]", "no `:`"),
        ("x = { for a in b : a @@}", "needs `=>`"),
        ("x = [for a in b : a @@=> 1]", "only in a `for` in braces"),
        ("x = { a @@=> 1 }", "`key = value`"),
        ("x = @@\"a\ny = 1", "no closing quote"),
        ("x = \"a@@\\.b\"", "`\\\\` for a backslash"),
        ("x = \"C:@@\\Users\"", "Windows path"),
        ("x = \"@@\\${a}\"", "`$${`"),
        ("x = \"@@${a\"", "no closing brace"),
        ("x = \"@@%{ if a }b\"", "Add `%{ endif }`"),
        ("x = @@<<E \na\nE", "not even a space"),
        ("x = @@<<'E'\na\nE", "unquoted"),
        ("x = f(@@<<E\na\nE)", "alone on a line"),
        ("x = <<E\na@@\rb\nE", "carriage return"),
        ("x = <<E\n@@${a:-b}\nE", "`$${`"),
        ("x = \"${f(@@\\\"a\\\")}\"", "need no escape"),
    ]);
}

#[test]
fn each_item_of_an_object_needs_a_key_and_a_value() {
    assert_errors(&[
        ("x = { b = 1, a = @@}", "value is missing"),
        ("x = { a = @@, b = 1 }", "value is missing"),
        ("x = { @@= 1 }", "no key"),
        ("x = {\na =@@\nb = 1\n}", "value is missing"),
        ("x = { a = @@, b = }", "value is missing"),
        ("x = {\na =@@\n1\n}", "value is missing"),
        ("x = { a = @@, = 1 }", "value is missing"),
        ("x = { a@@, b }", "not followed by `=`"),
        ("x = {@@, a = 1 }", "item is missing"),
        ("x = { a = 1 @@b = 2 }", "comma or a line break"),
        ("x = { a = b @@= c = d }", "`==`"),
        ("x = { a = 1 +@@\n2 }", "operator before this"),
    ]);
}

#[test]
fn the_syntax_of_terraform_0_11_is_named() {
    let cases = [
        "@@\"x\" = 1",
        "tags {\n@@\"a.b\" = 1\n}",
        "a@@.b = 1",
        "@@1a = 1",
        "x = 1@@, y = 2",
        "x = 1@@,",
        "x {}@@,",
        "x = 1 @@y = 2",
        "x { a = 1@@, b = 2 }",
        "x { a = 1 @@b = 2 }",
        "x { @@y {} }",
        "x { a = 1@@\n}",
        "x {\na = 1 @@}",
        "x@@\n{\n}",
        "x \"a\"@@\n{\n}",
        "@@\"x\" {\n}",
        "x = @@0x1F",
        "x = \"${a.@@0.1}\"",
        "x = \"${a.*.b.@@*.c}\"",
        "x = \"${a.@@1st.id}\"",
        "x = { a @@{ b = 1 } }",
    ];
    assert_errors(&cases.map(|case| (case, "0.11")));
}

#[test]
fn a_mistake_in_a_template_is_explained() {
    let cases = [
        ("a\n@@%{ if a }\nb\n", "Add `%{ endif }`"),
        ("@@%{ if a }b%{ else }c", "Add `%{ endif }`"),
        ("@@%{~ for a in b ~}\nc\n", "Add `%{ endfor }`"),
        ("%{ for a in b }@@%{ if a }%{ endfor }", "Add `%{ endif }`"),
        ("%{ for a in b }@@%{ endif }", "write `%{ endfor }`"),
        ("a @@%{ else }", "not directly inside"),
        ("a @@%{ endif }", "no `%{ if }`"),
        ("a @@%{ endfor }", "no `%{ for }`"),
        ("%{ if a }%{ else }@@%{ else }%{ endif }", "second"),
        ("%{ if a }@@%{ else if b }%{ endif }", "no `else if`"),
        ("%{ if a }@@%{ elif b }%{ endif }", "no `else if`"),
        ("@@%{ if a\nb\n%{ endif }", "no closing brace"),
        ("%{ if a }%{ endif @@a }", "end of this directive"),
        ("%{ if @@}%{ endif }", "expression is missing"),
        ("%{ for a @@b }%{ endfor }", "then `in`"),
        ("curl -w '@@%{http_code}'", "`%%{`"),
        ("ls | @@%{ $_.Name }", "`%%{`"),
        ("echo @@${x:-y}\nexit\n", "Write `$${`"),
        ("echo @@${#a}\nexit\n", "Write `$${`"),
        ("echo @@${#a[@]}\nexit\n", "Write `$${`"),
        ("echo @@${a[@]}\nexit\n", "Write `$${`"),
        ("echo @@${x%%.*}\nexit\n", "Write `$${`"),
        ("echo @@${x##*/}\nexit\n", "Write `$${`"),
        ("echo @@${x//a/b}\nexit\n", "Write `$${`"),
        ("echo @@${x^^}\nexit\n", "Write `$${`"),
        ("echo @@${@}\nexit\n", "Write `$${`"),
        ("echo @@${x:0:2}\nexit\n", "Write `$${`"),
        ("echo @@${env:PATH}\nexit\n", "Write `$${`"),
        ("@@${}", "no expression"),
        ("@@${a\nb\n", "no closing brace"),
        ("${a @@b}", "missing `}` or operator"),
        ("${f(@@'a')}", "double quotes"),
        ("${f(\"@@\\d\")}", "backslash"),
    ];
    let repo =
        Repo::with_main("resource \"aws_instance\" \"a\" { user_data = templatefile(\"t\", {}) }");
    for (case, words) in cases {
        let (template, place) = unmarked(case);
        repo.write("t", template);
        let report = repo.json(&[]);
        let [issue] = items(&report, "issues") else {
            panic!("{case}: {report}")
        };
        assert_eq!(start(issue), place, "{case}: {issue}");
        assert_contains(text(&issue["message"]), words);
    }
}

#[test]
fn no_message_quotes_a_value() {
    let repo =
        Repo::with_main("variable \"v\" {}\nresource \"aws_instance\" \"a\" { user_data = var.v }");
    for value in [
        "'hunter2'",
        "a hunter2",
        "\"%{hunter2}\"",
        "\"${hunter2:-a}\"",
        "<<hunter2",
        "{ hunter2 }",
        "2hunter2",
    ] {
        repo.write("terraform.tfvars", format!("v = {value}\n"));
        let report = repo.json(&[]);
        assert_eq!(error_lines(&report), [1], "{value}");
        assert!(!report.to_string().contains("hunter2"), "{report}");
    }
}

#[test]
fn broken_code_before_or_after_a_block_does_not_hide_it() {
    let cases: [&[u8]; 12] = [
        b"output \"a\" {\n  value = 1\n",
        b"output \"a\" {\n  value = {\n    b = 1\n}\n",
        b"output \"a\" {\n  value = [1,\n",
        b"output \"a\" {\n  value = <<E\n  b\n}\n",
        b"output \"a\" {\n  value = <<E\n  ${b\nE\n}\n",
        b"output \"a\" {\n  value = \"${\n",
        b"output \"a\" {\n  value = \"caf\xe9\"\n}\n",
        b"output \"a\" {\n  value = b/*\"\n}\n",
        b"output \"a {\n  value = 1\n}\n",
        b"}\n",
        b"Some words, pasted here!\n",
        b"\xff\n",
    ];
    let repo = Repo::new(&[]);
    for broken in cases {
        for parts in [
            [broken, MISSING_BASE64.as_bytes()],
            [MISSING_BASE64.as_bytes(), broken],
        ] {
            repo.write("main.tf", parts.concat());
            let report = repo.json(&[]);
            let counts = (findings(&report).len(), error_lines(&report).len());
            assert_eq!(
                counts,
                (1, 1),
                "{}: {report}",
                String::from_utf8_lossy(broken)
            );
        }
    }
}

#[test]
fn each_broken_block_is_reported_once() {
    let broken = "output \"a\" {\n  value = var.\n  b = '\n}\nlocals {\n  c = 1\noutput \"d\" {\n  value = [\n}\n";
    let report = Repo::with_main(&format!("{broken}{MISSING_BASE64}")).json(&[]);
    assert_eq!(error_lines(&report), [2, 5, 8]);
    assert_eq!(findings(&report), [format!("main.tf:11 {WRONG_ENCODING}")]);
}

#[test]
fn thousands_of_unclosed_blocks_are_each_reported() {
    for unclosed in [
        "locals {\n",
        "locals {\n  a = <<E\n}\n",
        "locals {\n  /* a\n}\n",
    ] {
        let report = Repo::with_main(&(unclosed.repeat(5_000) + MISSING_BASE64)).json(&[]);
        assert_eq!(
            (error_lines(&report).len(), findings(&report).len()),
            (5_000, 1),
            "{unclosed}"
        );
    }
}

#[test]
fn a_heredoc_or_comment_in_a_broken_block_is_not_taken_for_code() {
    let bodies = [
        format!("  a = var.\n  b = <<E\n{MISSING_BASE64}E\n"),
        format!("  b = <<-E\n{MISSING_BASE64}  E\n  a = var.\n"),
        format!("  b = <<E\n${{a:-b}}\n{MISSING_BASE64}E\n"),
        format!("  b = <<E \n{MISSING_BASE64}E\n"),
        format!("  a = var.\n/*\n{MISSING_BASE64}*/\n"),
    ];
    for body in bodies {
        let report = Repo::with_main(&format!("locals {{\n{body}}}\n")).json(&[]);
        assert_eq!(
            (findings(&report).len(), error_lines(&report).len()),
            (0, 1),
            "{body}"
        );
    }
}

#[test]
fn what_broken_code_may_declare_or_override_is_unknown() {
    let sink = |value: &str| {
        format!("resource \"aws_launch_template\" \"web\" {{\n  user_data = {value}\n}}\n")
    };
    let with_local = sink("local.a") + "locals {\n  a = \"a b\"\n}\n";
    let cases = [
        (
            sink("local.a") + "locals {\n  a = \"a b\"\n  b = var.\n}\n",
            "other.tf",
            String::new(),
        ),
        (
            sink("try(local.a, \"a b\")"),
            "other.tf",
            "output \"o\" {\n  locals {\n    a = 1\n  }\n".to_owned(),
        ),
        (
            sink("var.a"),
            "other.tf",
            "variable \"a\" {\n  default = \"a b\"\n  type =\n}\n".to_owned(),
        ),
        (sink("\"a b\""), "override.tf", sink("var.")),
        (sink("\"a b\""), "override.tf", format!("?{}", sink("null"))),
        (sink("var."), "override.tf", sink("\"a b\"")),
        (
            with_local,
            "override.tf",
            "locals {\n  a = '\n}\n".to_owned(),
        ),
        (sink("\"a b\"\n  }\n  count = 0"), "other.tf", String::new()),
        (
            sink("\"a b\"\n  }\n  b = '\n  count = 0"),
            "other.tf",
            String::new(),
        ),
    ];
    for (main, name, other) in cases {
        let report = Repo::new(&[("main.tf", &main), (name, &other)]).json(&[]);
        assert_eq!(
            (findings(&report).len(), error_lines(&report).len()),
            (0, 1),
            "{main}{other}{report}"
        );
    }
}

#[test]
fn a_broken_block_costs_only_what_it_declares() {
    let main =
        "resource \"aws_launch_template\" \"web\" {\n  user_data = \"${local.a}${var.b}\"\n}\n";
    let values = "locals {\n  c = local.a +\n}\nlocals {\n  a = \"a \"\n}\nvariable \"b\" { default = \"b\" }\n";
    let other_override =
        "resource \"aws_launch_template\" \"other\" {\n  name = aws_launch_template.web.\n}\n";
    let report = Repo::new(&[
        ("main.tf", main),
        ("values.tf", values),
        ("override.tf", other_override),
    ])
    .json(&[]);
    assert_eq!(findings(&report), [format!("main.tf:2 {WRONG_ENCODING}")]);
}

#[test]
fn a_sink_with_a_broken_header_or_body_fails_the_run() {
    let headers = [
        "resource \"aws_instance \"a\" {",
        "resource \"aws_instance\" \"a\"",
        "resource \"aws_instance\" \"a\" = {",
        "resource = \"aws_instance\" \"a\" {",
        "\"resource\" \"aws_instance\" \"a\" {",
        "locals {\n} resource \"aws_instance\" \"a\" {",
        "locals {\n  resource \"aws_instance\" \"a\" {",
        "locals {\n  a = <<E\n  resource \"aws_instance\" \"a\" {",
    ];
    for header in headers {
        let run = Repo::with_main(&format!("{header}\n  user_data = \"a\"\n}}\n")).run(&[]);
        assert_eq!(run.status, 1, "{header}");
    }
}

#[test]
fn an_ignore_comment_after_broken_code_still_counts() {
    let sink = "# tfpayload-ignore: payload_wrong_encoding\nresource \"aws_launch_template\" \"a\" { user_data = \"a b\" }\n";
    for broken in ["locals {\n  a = \"\n}\n", "locals {\n  a = <<E\n}\n"] {
        let report = Repo::with_main(&format!("{broken}{sink}")).json(&[]);
        assert_eq!(
            (findings(&report).len(), error_lines(&report)),
            (0, vec![2]),
            "{broken}"
        );
    }
}

#[test]
fn a_broken_template_in_json_costs_only_its_block() {
    let json = r#"{"resource": {"aws_launch_template": {
"a": {"user_data": "${var.}"},
"b": {"user_data": "a b"}}}}"#;
    let report = Repo::new(&[("main.tf.json", json)]).json(&[]);
    assert_eq!(error_lines(&report), [2]);
    assert_eq!(
        findings(&report),
        [format!("main.tf.json:3 {WRONG_ENCODING}")]
    );
}
