//! Where values come from: variables, modules, overrides, other syntaxes and data sources.

mod common;

use common::{MISSING_BASE64, Repo, Run, SCRIPT, assert_contains, items, text};
use serde_json::json;

fn eval(repo: &Repo, expression: &str) -> String {
    repo.output(&["eval", expression]).trim_end().to_owned()
}

#[test]
fn variables_follow_terraforms_precedence() {
    let repo = Repo::with_main("variable \"v\" { default = \"default\" }\n");
    let value = |flags: &[&str]| {
        Run::of(
            repo.command(&[&["eval", "var.v"], flags].concat())
                .env("TF_VAR_v", "environment"),
            "",
        )
        .out
    };
    assert_eq!(eval(&repo, "var.v"), "\"default\"");
    assert_eq!(value(&[]), "\"environment\"\n");
    for name in [
        "terraform.tfvars",
        "terraform.tfvars.json",
        "a.auto.tfvars.json",
        "b.auto.tfvars",
    ] {
        repo.write(
            name,
            if name.ends_with("json") {
                json!({ "v": name }).to_string()
            } else {
                format!("v = \"{name}\"")
            },
        );
        assert_eq!(value(&[]), format!("\"{name}\"\n"));
    }
    repo.write("given.tfvars", "v = \"file\"\nundeclared = 1");
    assert_eq!(
        value(&["--var", "v=flag", "--var-file", "given.tfvars"]),
        "\"file\"\n"
    );
    assert_eq!(
        value(&["--var-file", "given.tfvars", "--var", "v=a=b"]),
        "\"a=b\"\n"
    );
}

#[test]
fn a_flag_is_an_expression_only_for_a_collection() {
    let repo = Repo::with_main("variable \"list\" { type = list(number) }\nvariable \"text\" {}\n");
    assert_eq!(
        repo.output(&[
            "--var",
            "list=[\"1\"]",
            "eval",
            "[var.list, var.text]",
            "--var",
            "text=[1]"
        ]),
        "[[1],\"[1]\"]\n"
    );
}

#[test]
fn outputs_flow_back_and_only_real_cycles_are_refused() {
    let repo = Repo::new(&[
        (
            "main.tf",
            "module \"a\" {\n source = \"./m\"\n x = module.a.constant\n y = null\n}\nmodule \"many\" {\n source = \"./m\"\n for_each = toset([\"k\"])\n x = each.key\n}\nlocals { loop = local.loop }",
        ),
        (
            "m/main.tf",
            "variable \"x\" {}\nvariable \"y\" {\n default = 2\n nullable = false\n}\noutput \"constant\" { value = path.module }\noutput \"echo\" { value = [var.x, var.y] }",
        ),
    ]);
    assert_eq!(eval(&repo, "module.a.echo"), "[\"m\",2]");
    assert_eq!(
        eval(&repo, "module.many"),
        "{\"k\":{\"constant\":\"m\",\"echo\":[\"k\",2]}}"
    );
    assert_contains(&repo.run(&["eval", "local.loop"]).err, "cycle");
}

#[test]
fn overrides_and_tofu_files_take_precedence() {
    let repo = Repo::new(&[
        (
            "main.tf",
            &format!(
                "{MISSING_BASE64}locals {{\n a = 1\n b = 1\n}}\nvariable \"v\" {{\n type = string\n default = 1\n}}"
            ),
        ),
        (
            "a_override.tf",
            "resource \"aws_launch_template\" \"web\" { user_data = null }\nlocals { b = 2 }",
        ),
        ("override.tf.json", r#"{"variable": {"v": {"default": 2}}}"#),
        ("more.tf", "locals { c = \"tf\" }"),
        ("more.tofu", "locals { c = \"tofu\" }"),
    ]);
    assert_eq!(
        eval(&repo, "[local.a, local.b, var.v, local.c]"),
        "[1,2,\"2\",\"tofu\"]"
    );
    assert_eq!(repo.findings(&[]), [""; 0]);
}

#[test]
fn json_syntax_has_blocks_dynamic_blocks_and_types() {
    let configuration = json!({
        "variable": { "v": { "type": "list(string)", "default": [1, "${literal}"] } },
        "locals": [{ "text": "%{ for v in var.v }${v};%{ endfor }" }],
        "module": { "m": { "source": "./m", "data": "${local.text}" } },
        "resource": { "azurerm_linux_virtual_machine": { "vm": {
            "//": "a comment",
            "dynamic": { "admin_ssh_key": { "for_each": ["~/key.pub"], "content": { "public_key": "${admin_ssh_key.value}" } } },
        } } },
    });
    let repo = Repo::new(&[
        ("main.tf.json", &configuration.to_string()),
        (
            "m/main.tf",
            "variable \"data\" {}\nresource \"aws_launch_template\" \"a\" { user_data = var.data }",
        ),
    ]);
    assert_eq!(eval(&repo, "local.text"), "\"1;${literal};\"");
    assert_eq!(
        repo.findings(&[]),
        [
            "main.tf.json:1 error payload_wrong_encoding",
            "main.tf.json:1 error ssh_key_invalid"
        ]
    );
}

#[test]
fn data_sources_and_resource_arguments_are_known() {
    let repo = Repo::new(&[
        ("boot.tpl", "${a}-${b}"),
        (
            "main.tf",
            r#"
resource "template_file" "old" {
  filename = "boot.tpl"
  vars {
    a = 1
    b = aws_s3_bucket.logs[1].bucket
  }
}
resource "aws_s3_bucket" "logs" {
  count  = 2
  bucket = "logs-${count.index}"
}
data "local_file" "boot" { filename = "${path.module}/boot.tpl" }
resource "tls_private_key" "ops" { algorithm = "ED25519" }
"#,
        ),
    ]);
    assert_eq!(
        eval(
            &repo,
            "[template_file.old.rendered, data.local_file.boot.content]"
        ),
        "[\"1-logs-1\",\"${a}-${b}\"]"
    );
    assert_eq!(
        eval(
            &repo,
            "[startswith(tls_private_key.ops.public_key_openssh, \"ssh-ed25519 \"), endswith(tls_private_key.ops.public_key_openssh, \"\\n\")]"
        ),
        "[true,true]"
    );
}

#[test]
fn eval_names_the_unknown_that_prevents_it() {
    let repo = Repo::with_main("variable \"v\" {}\nresource \"aws_db_instance\" \"main\" {}\n");
    let reasons = [
        ("upper(var.v)", "var.v has no value"),
        (
            "[aws_db_instance.main.address]",
            "aws_db_instance.main.address",
        ),
        ("timestamp()", "timestamp()"),
        ("try(var.v.a, 1)", "var.v"),
        ("terraform.workspace", "terraform.workspace"),
    ];
    for (expression, reason) in reasons {
        let run = repo.run(&["eval", expression]);
        assert_eq!((run.status, run.out.as_str()), (1, ""));
        assert_contains(&run.err, reason);
    }
    assert_eq!(
        Run::of(
            repo.command(&["eval", "terraform.workspace"])
                .env("TF_WORKSPACE", "prod"),
            ""
        )
        .out,
        "\"prod\"\n"
    );
}

#[test]
fn a_downloaded_module_is_analysed_and_its_findings_stay_in_the_users_files() {
    let manifest = json!({ "Modules": [{ "Key": "", "Source": "", "Dir": "." }, { "Key": "m", "Source": "registry.terraform.io/acme/web/aws", "Version": "1.2.0", "Dir": ".terraform/modules/m" }] });
    let call = |version| {
        format!(
            "module \"m\" {{\n  source = \"acme/web/aws\"\n  version = \"{version}\"\n  data = \"a b\"\n}}"
        )
    };
    let repo = Repo::new(&[
        ("main.tf", &call("~> 1.0")),
        (".gitignore", ".terraform/"),
        (".terraform/modules/modules.json", &manifest.to_string()),
        (
            ".terraform/modules/m/main.tf",
            &format!(
                "variable \"data\" {{}}\nresource \"aws_launch_template\" \"a\" {{ user_data = var.data }}\n{MISSING_BASE64}"
            ),
        ),
    ]);
    assert_eq!(
        repo.findings(&[]),
        [
            "main.tf:1 error payload_wrong_encoding",
            "main.tf:4 error payload_wrong_encoding"
        ]
    );
    assert!(
        items(&repo.json(&[]), "issues")
            .iter()
            .all(|issue| issue["fixable"] == false)
    );
    assert_eq!(repo.findings(&["--call-module-type", "local"]), [""; 0]);
    repo.write("main.tf", call("~> 2.0"));
    assert_eq!(repo.findings(&[]), [""; 0]);
}

#[cfg(unix)]
#[test]
fn linked_files_and_folders_are_followed_once() {
    let repo = Repo::new(&[
        (".shared/web.tf", MISSING_BASE64),
        (".hidden/m/main.tf", MISSING_BASE64),
        ("a/empty.tf", ""),
        ("b/empty.tf", ""),
    ]);
    for (target, link) in [
        ("../.shared/web.tf", "a/web.tf"),
        ("../.shared/web.tf", "b/web.tf"),
        (".hidden/m", "linked"),
        ("..", "a/up"),
    ] {
        std::os::unix::fs::symlink(target, repo.path(link)).unwrap();
    }
    assert_eq!(
        repo.findings(&[]),
        [
            ".hidden/m/main.tf:2 error payload_wrong_encoding",
            ".shared/web.tf:2 error payload_wrong_encoding"
        ]
    );
}

#[test]
fn inspect_gives_size_sources_holes_and_reasons() {
    let repo = Repo::new(&[
        ("boot.tftpl", "#!/bin/sh\necho ${db}\n"),
        (
            "main.tf",
            "variable \"key\" {}\nresource \"aws_db_instance\" \"main\" {}\nresource \"aws_key_pair\" \"a\" { public_key = var.key }\nresource \"aws_launch_template\" \"a\" {\n  user_data = base64encode(templatefile(\"boot.tftpl\", { db = aws_db_instance.main.address }))\n}\nresource \"aws_instance\" \"a\" { user_data_base64 = base64gzip(\"#!/bin/sh\") }\nresource \"aws_instance\" \"none\" { user_data = null }",
        ),
    ]);
    let report = repo.json(&["inspect"]);
    let [key, template, compressed] = items(&report, "payloads") else {
        panic!("{report}")
    };
    assert_eq!(
        [&key["kind"], &key["coverage"], &key["reason"]],
        ["ssh_key", "skipped", "var.key has no value"]
    );
    assert_eq!(
        [
            &template["module"],
            &template["address"],
            &template["coverage"]
        ],
        [".", "aws_launch_template.a", "partial"]
    );
    assert_eq!(
        template["size"],
        json!({ "min": 16, "max": null, "estimated": false, "unit": "bytes" })
    );
    assert_eq!(
        [
            &template["limit"],
            &template["sources"],
            &template["unknowns"]
        ],
        [
            &json!(16384),
            &json!([{ "filename": "boot.tftpl", "bytes": 16 }]),
            &json!(["aws_db_instance.main.address"])
        ]
    );
    assert_eq!(
        (
            text(&compressed["coverage"]),
            &compressed["size"]["estimated"]
        ),
        ("exact", &json!(true))
    );
    assert_contains(
        &repo.output(&["inspect", "--detail"]),
        "Checked 2 of 2 payloads, 0 of 1 key or certificate: 1 exact, 1 partial, 1 skipped.",
    );
}

#[test]
fn a_secret_that_is_not_found_is_a_skip() {
    let repo = Repo::copy_of(&common::testdata(
        "cases/crossplane-secret-encoded-once/bad",
    ));
    std::fs::remove_file(repo.path("secret.yaml")).unwrap();
    let payload = &repo.json(&["inspect"])["payloads"][0];
    assert_eq!(
        [&payload["address"], &payload["coverage"]],
        ["LinuxVirtualMachineScaleSet/web", "skipped"]
    );
    assert_contains(text(&payload["reason"]), "the Secret boot");
}

#[test]
fn render_prints_what_the_guest_receives() {
    let repo = Repo::new(&[
        ("boot.sh", SCRIPT),
        (
            "main.tf",
            r##"
variable "db" {}
resource "aws_launch_template" "web" {
  count     = 2
  user_data = base64gzip("${file("boot.sh")}ping ${var.db}\n")
}
resource "google_compute_instance" "role" {
  for_each = toset(["a", "b"])
  metadata = { user-data = "#cloud-config", startup-script = each.key }
}
resource "aws_instance" "raw" { user_data_base64 = filebase64("boot.sh") }
"##,
        ),
    ]);
    assert_eq!(
        repo.output(&["render", "aws_launch_template.web[1]"]),
        format!("{SCRIPT}ping «var.db»\n")
    );
    assert_eq!(
        repo.output(&["render", "aws_instance.raw", "--raw"]),
        "IyEvYmluL3NoCmVjaG8gaGVsbG8K"
    );
    assert_eq!(
        repo.output(&[
            "render",
            "google_compute_instance.role[\"b\"]",
            "--attribute",
            "startup-script"
        ]),
        "b"
    );
    assert_contains(
        &repo
            .run(&["render", "google_compute_instance.role[\"b\"]"])
            .err,
        "--attribute",
    );
    let wrong = repo.run(&["render", "aws_instance.web"]);
    assert_eq!(wrong.status, 1);
    assert_contains(&wrong.err, "  aws_launch_template.web  user_data\n");
}
