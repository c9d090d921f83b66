//! Nothing prints a file outside the boundary, a sensitive value or a private key, or lets users'
//! text act.

mod common;

use common::{Repo, assert_contains, items, text};

const SECRET: &str = "hunter2hunter2";
const FORMATS: [&str; 8] = [
    "default",
    "json",
    "compact",
    "checkstyle",
    "junit",
    "sarif",
    "github",
    "gitlab",
];

/// All that every command and format prints.
fn everything(repo: &Repo, expressions: &[&str], flags: &[&str]) -> String {
    let mut commands: Vec<Vec<&str>> = FORMATS
        .iter()
        .map(|format| vec!["--format", format])
        .collect();
    commands.extend([
        vec!["inspect"],
        vec!["inspect", "--detail"],
        vec!["inspect", "-f", "json"],
        vec!["--diff"],
        vec!["--write-baseline", "baseline"],
        vec!["render", "nothing"],
    ]);
    let listed = repo.json(&["inspect"]);
    for payload in items(&listed, "payloads") {
        let render = [
            &[
                "render",
                text(&payload["address"]),
                "--attribute",
                text(&payload["attribute"]),
            ],
            flags,
        ]
        .concat();
        commands.extend([[render.as_slice(), &["--raw"]].concat(), render]);
    }
    commands.extend(
        expressions
            .iter()
            .map(|expression| [&["eval", expression], flags].concat()),
    );
    let printed: String = commands
        .iter()
        .map(|command| repo.run(command))
        .map(|run| run.out + &run.err)
        .collect();
    printed + &std::fs::read_to_string(repo.path("baseline")).unwrap_or_default()
}

#[track_caller]
fn assert_hidden(printed: &str) {
    // The second is the secret in base64.
    for form in [SECRET, "aHVudGVyMmh1bnRlcj", &SECRET.to_uppercase()] {
        assert!(
            !printed.contains(form),
            "{:?}",
            printed.lines().find(|line| line.contains(form))
        );
    }
}

#[cfg(unix)]
#[test]
fn no_path_leads_outside_the_repository() {
    let repo = Repo::new(&[]);
    let faulty = format!("#cloud-config\n{SECRET}: 1\n{SECRET}: 2\n");
    for name in ["../outside/secret", ".git/config"] {
        repo.write(name, &faulty);
    }
    repo.write("../outside/main.tf", format!("output \"a\" {{ value = \"{SECRET}\" }}\nresource \"aws_launch_template\" \"{SECRET}\" {{ user_data = \"a b\" }}"));
    let values = format!("../outside/{SECRET}.tfvars");
    repo.write(&values, format!("v = \"{SECRET}\""));
    let links = [
        ("../outside/secret", "link"),
        ("../outside", "folder"),
        ("../outside/main.tf", "linked.tf"),
        (&values, "terraform.tfvars"),
        ("../outside/secret", ".tfpayload.hcl"),
    ];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, repo.path(link)).unwrap();
    }
    let absolute = repo.path("../outside/secret").display().to_string();
    let mut reads = [
        "module.up.a",
        "module.linked.a",
        "module.remote.a",
        "var.v",
        "join(\"\", fileset(\".\", \"**\"))",
        "join(\"\", fileset(\"..\", \"*/*\"))",
    ]
    .map(str::to_owned)
    .to_vec();
    for path in [
        "../outside/secret",
        &absolute,
        "link",
        "folder/secret",
        ".git/config",
    ] {
        reads.extend([
            format!("file(\"{path}\")"),
            format!("templatefile(\"{path}\", {{}})"),
            format!("base64decode(filebase64(\"{path}\"))"),
        ]);
    }
    let sinks: String = reads
        .iter()
        .enumerate()
        .map(|(n, read)| format!("resource \"aws_instance\" \"a{n}\" {{ user_data = {read} }}\n"))
        .collect();
    repo.write("main.tf", format!("variable \"v\" {{}}\nmodule \"up\" {{ source = \"../outside\" }}\nmodule \"linked\" {{ source = \"./folder\" }}\nmodule \"remote\" {{ source = \"a/b/c\" }}\n{sinks}"));
    repo.write(
        ".terraform/modules/modules.json",
        r#"{"Modules": [{"Key": "remote", "Source": "a/b/c", "Dir": "../outside"}]}"#,
    );

    assert_hidden(&everything(
        &repo,
        &reads.iter().map(String::as_str).collect::<Vec<_>>(),
        &["--show-sensitive"],
    ));
    assert_eq!(repo.findings(&[]), [""; 0]);
    assert_eq!(
        repo.run(&["eval", "fileexists(\"../outside/secret\")"])
            .status,
        1
    );
    assert_contains(
        &repo.output(&["eval", "file(\"link\")", "--allow-path", "../outside"]),
        SECRET,
    );
}

#[test]
fn sensitive_values_are_masked_wherever_they_go() {
    let configuration = r##"
variable "password" {
  default   = "SECRET"
  sensitive = true
}
variable "settings" { sensitive = true }
resource "aws_db_instance" "main" { password = "SECRET" }
module "m" {
  source = "./m"
  token  = "#cloud-config\nSECRET: 1\nSECRET: 2"
}
resource "aws_launch_template" "plain" { user_data = "#!/bin/sh\necho ${var.password} ${sensitive("SECRET")} ${aws_db_instance.main.password}" }
resource "aws_launch_template" "nested" { user_data = base64gzip("#cloud-config\n${yamlencode(var.settings)}a: ${base64encode(var.password)}\nb: ${upper(var.password)}") }
resource "aws_instance" "path" { user_data = file(var.password) }
resource "aws_instance" "toml" { user_data = "[settings.a]\n${var.password} = 1\n${var.password} = 2" }
resource "aws_key_pair" "key" { public_key = var.password }
resource "google_compute_instance" "keys" { metadata = { (var.password) = format("%2000s", "") } }
resource "aws_instance" "each" {
  for_each  = toset([var.password])
  user_data = each.key
}
variable "unknown" {}
resource "aws_launch_template" "condition" { user_data = var.unknown == sensitive("SECRET") ? "a b" : null }
"##;
    let repo = Repo::new(&[
        ("main.tf", &configuration.replace("SECRET", SECRET)),
        (
            "terraform.tfvars",
            &format!("settings = {{ runcmd = {{ {SECRET} = \"{SECRET}\" }} }}"),
        ),
        (
            "m/main.tf",
            "variable \"token\" { sensitive = true }\nresource \"aws_instance\" \"a\" { user_data = var.token }",
        ),
        (
            "secret.yaml",
            &format!(
                "kind: Secret\nmetadata: {{name: a}}\nstringData: {{k: \"{SECRET} x\", other: {SECRET}}}\n---\napiVersion: compute.azure.upbound.io/v1\nkind: LinuxVirtualMachine\nspec: {{forProvider: {{customDataSecretRef: {{name: a, key: k}}}}}}"
            ),
        ),
    ]);
    let expressions = [
        "var.password",
        "var.settings",
        "keys(var.settings.runcmd)",
        "{ (var.password) = 1 }",
        "split(\"x\", var.password)",
        "tonumber(var.password)",
        "{}[var.password]",
        "jsondecode(jsonencode(var.settings))",
        "zipmap([var.password], [1])",
        "transpose({ a = [var.password] })",
        "regexall(\".+\", var.password)",
        "formatlist(\"%s\", [var.password])",
        "merge({ a = 1 }, { b = 1 }, var.settings.runcmd)",
        "aws_db_instance.main[var.password]",
        "yamldecode(\"${var.password}: 1\")",
    ];
    assert_hidden(&everything(&repo, &expressions, &[]));
    assert_eq!(
        repo.output(&["render", "aws_launch_template.plain"]),
        "#!/bin/sh\necho «sensitive» «sensitive» «sensitive»"
    );
    assert_contains(
        &repo.output(&["render", "aws_launch_template.plain", "--show-sensitive"]),
        SECRET,
    );
    repo.write("terraform.tfvars", format!("settings = \"{SECRET}\" oops"));
    assert_hidden(&everything(&repo, &["var.settings"], &[]));
}

#[test]
fn a_private_key_is_never_printed() {
    let key = [
        "-----BEGIN RSA PRIVATE",
        &format!("KEY-----\n{SECRET}\n-----END RSA PRIVATE"),
        "KEY-----\n",
    ]
    .join(" ");
    let configuration = r##"
resource "aws_key_pair" "inline" {
  public_key = <<EOT
KEY
EOT
}
resource "aws_key_pair" "read" { public_key = file("id_rsa") }
resource "aws_acm_certificate" "a" { private_key = filebase64("id_rsa") }
resource "aws_instance" "broken" { user_data = "#cloud-config\nssh_keys:\n  rsa_private: |\n    ${file("id_rsa")}" }
resource "aws_instance" "quoted" { user_data = "#cloud-config\n${yamlencode({ a = file("id_rsa"), b = filebase64("id_rsa"), c = jsonencode(file("id_rsa")) })}" }
resource "aws_instance" "joined" { user_data = join(" ", ["-----BEGIN RSA PRIVATE", "KEY-----", file("body")]) }
"##;
    let repo = Repo::new(&[
        ("main.tf", &configuration.replace("KEY\n", &key)),
        ("id_rsa", &key),
        ("body", SECRET),
    ]);
    let expressions = [
        "file(\"id_rsa\")",
        "split(\"\\n\", file(\"id_rsa\"))[1]",
        "lower(file(\"id_rsa\"))",
        "nonsensitive(file(\"id_rsa\"))",
        "regex(\"h.*\", file(\"id_rsa\"))",
        "aws_key_pair.inline.public_key",
    ];
    let printed = everything(&repo, &expressions, &["--show-sensitive"]);
    assert_hidden(&printed);
    assert_contains(&printed, "«private key»");
}

#[cfg(unix)]
#[test]
fn users_text_cannot_drive_a_terminal_or_forge_an_annotation() {
    let active = "\x1b]0;x\x07\u{9b}2J\u{202e}##[error]forged";
    let module = format!(
        "resource \"aws_launch_template\" \"a\" {{\n  for_each = toset([\"{active}\"])\n  user_data = <<EOT\n#!/bin/sh {active}\n::error::forged\n${{each.key}}\nEOT\n}}\n"
    );
    let repo = Repo::new(&[
        (
            &format!("::error::forged\n::error::forged {active}/main.tf"),
            &module,
        ),
        (
            "b/main.tf",
            &format!("resource \"aws_instance\" \"b\" {{ {active} }}"),
        ),
    ]);
    for command in FORMATS.iter().map(|format| vec!["-f", format]).chain([
        vec!["inspect"],
        vec!["inspect", "--detail"],
        vec!["inspect", "-f", "json"],
        vec!["--diff"],
        vec!["render", "a"],
        vec!["eval", "\"\\u009b\""],
    ]) {
        let run = repo.run(&command);
        let printed = run.out + &run.err;
        assert!(
            !printed.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}')
                && !printed.contains("##["),
            "{command:?}: {printed:?}"
        );
        let commands = printed
            .lines()
            .filter(|line| line.trim_start().starts_with("::"))
            .count();
        assert_eq!(
            commands,
            if command.contains(&"github") { 3 } else { 0 },
            "{command:?}: {printed}"
        );
    }
}

const SENSITIVE_PAYLOAD: &str = "variable \"p\" {\n  sensitive = true\n}\n\
    resource \"aws_instance\" \"r\" {\n  user_data = var.p\n}\n";

/// Ways to write the secret that Terraform cannot evaluate.
fn secrets_that_fail() -> Vec<String> {
    let forms = [
        "SECRET",
        "SECRET.b",
        "a.SECRET",
        "\"a${SECRET}\"",
        "\"#!/bin/sh\\nSECRET=1\\n${SECRET}\"",
        "[SECRET]",
        "tonumber(\"SECRET\")",
        "\"SECRET${file(\"absent\")}\"",
        "\"SECRET${gzip(\"a\")}\"",
    ];
    forms.map(|form| form.replace("SECRET", SECRET)).to_vec()
}

#[test]
fn a_sensitive_value_that_fails_is_not_quoted_wherever_it_is_set() {
    for value in secrets_that_fail() {
        let with_default = format!("sensitive = true\n  default = {value}");
        let call = format!("module \"m\" {{\n  source = \"./m\"\n  p = {value}\n}}\n");
        let repos = [
            Repo::new(&[
                ("main.tf", SENSITIVE_PAYLOAD),
                ("terraform.tfvars", &format!("p = {value}\n")),
            ]),
            Repo::with_main(&SENSITIVE_PAYLOAD.replace("sensitive = true", &with_default)),
            Repo::new(&[("main.tf", &call), ("m/main.tf", SENSITIVE_PAYLOAD)]),
        ];
        for (repo, module) in repos.iter().zip(["", "", "module.m."]) {
            let address = format!("{module}aws_instance.r");
            for command in [&[][..], &["inspect"], &["render", &address]] {
                let run = repo.run(command);
                assert_hidden(&(run.out + &run.err));
            }
        }
    }
}

#[test]
fn a_sensitive_value_from_a_flag_is_not_quoted() {
    let typed = "sensitive = true\n  type = list(string)";
    let main = SENSITIVE_PAYLOAD.replace("sensitive = true", typed);
    let repo = Repo::with_main(&main.replace("var.p", "var.p[0]"));
    let mut values = secrets_that_fail();
    values.extend([format!("{SECRET}()"), format!("\"{SECRET}")]);
    for value in values {
        repo.write("values.txt", format!("p = [{value}]\n"));
        for flag in [&format!("--var=p=[{value}]"), "--var-file=values.txt"] {
            for command in [&[][..], &["inspect"], &["render", "aws_instance.r"]] {
                let run = repo.run(&[command, &[flag]].concat());
                assert_hidden(&(run.out + &run.err));
            }
        }
    }
}

#[test]
fn a_function_that_fails_on_a_sensitive_value_does_not_quote_it() {
    let calls = [
        "tonumber(var.p)",
        "jsondecode(var.p)",
        "yamldecode(\"[${var.p}\")",
        "base64decode(var.p)",
        "file(var.p)",
        "regex(var.p, \"a\")",
        "format(\"%d\", var.p)",
        "cidrhost(var.p, 1)",
        "formatdate(\"YYYY\", var.p)",
        "lookup({}, var.p)",
        "{ a = 1 }[var.p]",
        "templatestring(var.p, {})",
        "templatestring(\"${var.p}%%{\", {})",
        "templatefile(\"t\", { (var.p) = 1 })",
    ];
    let mut main = "variable \"p\" {\n  sensitive = true\n}\n".to_owned();
    for (index, call) in calls.iter().enumerate() {
        main += &format!("resource \"aws_instance\" \"r{index}\" {{\n  user_data = {call}\n}}\n");
    }
    let repo = Repo::new(&[
        ("main.tf", &main),
        ("terraform.tfvars", &format!("p = \"$${{{SECRET}}}\"\n")),
        ("t", "${hunter2hunter}"),
    ]);
    let printed = everything(&repo, &calls, &[]);
    assert_contains(&printed, "hidden because the template is sensitive");
    assert_hidden(&printed);
    // A flag's text is parsed just as it is written, so the name has a place of its own.
    let run = repo.run(&[&format!("--var=p=${{{SECRET}}}")]);
    assert_hidden(&(run.out + &run.err));
}

#[test]
fn a_reference_in_a_file_of_values_fails_the_run_at_its_line() {
    let values = format!("\np = {SECRET}\n");
    let repo = Repo::new(&[
        ("main.tf", SENSITIVE_PAYLOAD),
        ("terraform.tfvars", &values),
    ]);
    let run = repo.run(&[]);
    assert_eq!(run.status, 1);
    assert_contains(&run.err, "Put text in double quotes");
    assert_contains(&run.err, "terraform.tfvars:2:5");
    assert_hidden(&everything(&repo, &["var.p"], &[]));
}

#[test]
fn no_file_outside_the_boundary_is_suggested_for_a_missing_one() {
    let repo =
        Repo::with_main("resource \"aws_instance\" \"r\" {\n  user_data = file(\"boto.sh\")\n}\n");
    repo.write("../outside.sh", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink(repo.path("../outside.sh"), repo.path("boot.sh")).unwrap();
    assert_eq!(repo.findings(&[]), ["main.tf:2 info evaluation_failed"]);
}

#[test]
fn a_sensitive_output_with_no_sink_is_not_quoted() {
    let repo = Repo::with_main(&format!(
        "output \"a\" {{\n  sensitive = true\n  value = \"#cloud-config\\nruncmd: {SECRET}\\n\"\n}}\n"
    ));
    assert_eq!(repo.findings(&[]), ["main.tf:3 error cloud_config_invalid"]);
    for command in [&[][..], &["render", "output.a"]] {
        let run = repo.run(command);
        assert_hidden(&(run.out + &run.err));
    }
}
