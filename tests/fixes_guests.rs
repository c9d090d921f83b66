//! The fixes of `payload_wrong_encoding` and `payload_unrecognized`.

mod common;

use common::{Repo, SCRIPT, items};

fn module(kind: &str, arguments: &str) -> String {
    let locals = "locals {\n  script = file(\"a.sh\")\n  map = { user_data = local.script }\n}";
    format!("{locals}\nresource \"{kind}\" \"this\" {{\n  {arguments}\n}}\n")
}

/// With either kind of line end, `--fix` makes exactly this change and leaves no finding.
#[track_caller]
fn assert_fixed(kind: &str, before: &str, after: &str) {
    for line_end in ["\n", "\r\n"] {
        let saved = |arguments| module(kind, arguments).replace('\n', line_end);
        let repo = Repo::new(&[("main.tf", &saved(before)), ("a.sh", SCRIPT)]);
        repo.run(&["--fix"]);
        assert_eq!(repo.read("main.tf"), saved(after));
        assert_eq!(repo.findings(&[]), [""; 0], "{after}");
    }
}

#[track_caller]
fn assert_no_fix(kind: &str, arguments: &str) {
    let repo = Repo::new(&[("main.tf", &module(kind, arguments)), ("a.sh", SCRIPT)]);
    let report = repo.json(&[]);
    let [issue] = items(&report, "issues") else {
        panic!("there is not exactly one finding: {report}");
    };
    assert_eq!(issue["fixable"], false, "{arguments}");
}

#[test]
fn only_the_entry_of_a_map_is_wrapped() {
    let maps = [
        "metadata = { user_data = @ }",
        "metadata = { a = local.script, \"user_data\" : @, b = \"c\" }",
        "metadata = merge({ a = \"b\" }, {\n    user_data = @\n  })",
    ];
    for map in maps {
        for value in ["local.script", "file(\"a.sh\")"] {
            let wrapped = map.replace('@', &format!("base64encode({value})"));
            assert_fixed("oci_core_instance", &map.replace('@', value), &wrapped);
        }
    }
    assert_fixed(
        "linode_instance",
        "metadata = [{ user_data = local.script }]",
        "metadata = [{ user_data = base64encode(local.script) }]",
    );
}

#[test]
fn a_map_that_is_written_elsewhere_is_not_wrapped() {
    for map in [
        "local.map",
        "merge(local.map, {})",
        "jsondecode(jsonencode(local.map))",
        "{ for key, value in local.map : key => value }",
    ] {
        assert_no_fix("oci_core_instance", &format!("metadata = {map}"));
    }
}

#[test]
fn a_list_of_encoded_scripts_is_not_wrapped() {
    assert_no_fix(
        "aws_launch_template",
        r#"user_data = "[${filebase64("a.sh")},${filebase64("a.sh")}]""#,
    );
}

#[test]
fn base64_in_an_attribute_for_text_is_removed() {
    let cases = [
        ("base64encode(local.script)", "local.script"),
        ("base64encode(\n    file(\"a.sh\"),\n  )", "file(\"a.sh\")"),
        ("base64encode(<<E\n#!/bin/sh\nE\n  )", "<<E\n#!/bin/sh\nE"),
        (
            "base64encode( # why\n local.script)",
            "( # why\n local.script)",
        ),
        ("filebase64(\"a.sh\")", "file(\"a.sh\")"),
    ];
    for kind in ["aws_instance", "digitalocean_droplet"] {
        for (before, after) in cases {
            assert_fixed(
                kind,
                &format!("user_data = {before}"),
                &format!("user_data = {after}"),
            );
        }
    }
}

#[test]
fn a_second_layer_is_removed() {
    assert_fixed(
        "azurerm_linux_virtual_machine",
        "custom_data = base64encode(base64gzip(local.script))",
        "custom_data = base64gzip(local.script)",
    );
}

#[test]
fn gzip_moves_to_the_attribute_for_base64_if_nothing_else_changes() {
    let compressed = "user_data = base64gzip(local.script)";
    assert_fixed(
        "aws_instance",
        compressed,
        "user_data_base64 = base64gzip(local.script)",
    );
    for other in [
        "lifecycle { ignore_changes = [ami, user_data] }",
        "user_data_base64 = null",
    ] {
        assert_no_fix("aws_instance", &format!("{compressed}\n  {other}"));
    }
    assert_no_fix("digitalocean_droplet", compressed);
}

#[test]
fn an_indented_heredoc_loses_its_indentation() {
    let bodies = [
        "    #!/bin/sh\n\n    if true; then\n      ls\n    fi\n",
        "\t#!/usr/bin/python3\n\tprint(${1 + 1})\n",
        "  ## template: jinja\n  #cloud-config\n  hostname: a\n",
        "  Content-Type: multipart/mixed; boundary=B\n  MIME-Version: 1.0\n\n  --B\n\n  #!/bin/sh\n  --B--\n",
    ];
    for body in bodies {
        let after = format!("user_data = <<-EOF\n{body}  EOF");
        for blank_lines in ["", "\n  \n"] {
            let before = format!("user_data = <<EOF\n{blank_lines}{body}  EOF");
            assert_fixed("aws_instance", &before, &after);
        }
    }
}

#[test]
fn only_the_first_line_moves_where_a_dash_would_not_help() {
    let cases = [
        ("<<E\n  #!/bin/sh\nls\nE", "<<E\n#!/bin/sh\nls\nE"),
        (
            "<<-E\n\n  #!/bin/sh\n  ls\n  E",
            "<<-E\n  #!/bin/sh\n  ls\n  E",
        ),
        (
            "<<-E\n    #!/bin/sh\n  ls\n  E",
            "<<-E\n  #!/bin/sh\n  ls\n  E",
        ),
        ("\" #!/bin/sh\"", "\"#!/bin/sh\""),
    ];
    for (before, after) in cases {
        assert_fixed(
            "aws_instance",
            &format!("user_data = {before}"),
            &format!("user_data = {after}"),
        );
    }
    assert_no_fix(
        "aws_instance",
        "user_data = <<E\n  ## template: jinja\n  #cloud-config\na: b\nE",
    );
}
