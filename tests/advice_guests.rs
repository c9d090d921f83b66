//! Following the message of a rule about delivery, cloud-init or scripts gives a payload that is
//! right. Each test makes the edit that the message's words ask for.

mod common;

use common::{Repo, assert_contains, items, text};

const SCRIPT: &str = r##""#!/bin/sh\nls\n""##;

struct Advised {
    source: String,
}

/// A module whose one finding has these words.
#[track_caller]
fn advised(source: &str, words: &str) -> Advised {
    let report = Repo::with_main(source).json(&[]);
    let [issue] = items(&report, "issues") else {
        panic!("there is not exactly one finding: {report}");
    };
    assert_contains(text(&issue["message"]), words);
    Advised {
        source: source.to_owned(),
    }
}

impl Advised {
    #[track_caller]
    fn edit(&self, old: &str, new: &str) -> Self {
        assert_contains(&self.source, old);
        Self {
            source: self.source.replacen(old, new, 1),
        }
    }

    /// There is no finding, and the resource named `this` delivers this text among others.
    #[track_caller]
    fn delivers(&self, wanted: &str) {
        let repo = Repo::with_main(&self.source);
        assert_eq!(repo.findings(&[]), [""; 0], "{}", self.source);
        let (before, _) = self.source.split_once("\" \"this\"").unwrap();
        let (_, kind) = before.rsplit_once('"').unwrap();
        assert_contains(&repo.output(&["render", &format!("{kind}.this")]), wanted);
    }
}

fn resource(kind: &str, arguments: &str) -> String {
    format!("resource \"{kind}\" \"this\" {{\n{arguments}\n}}\n")
}

fn user_data(kind: &str, value: &str) -> String {
    resource(kind, &format!("user_data = {value}"))
}

fn cloud_config(body: &str) -> String {
    user_data("aws_instance", &format!("<<E\n#cloud-config\n{body}\nE"))
}

/// A launch template with a cloudinit_config of these parts.
fn archive(settings: &str, contents: &[&str]) -> String {
    let mut source = user_data("aws_launch_template", "data.cloudinit_config.all.rendered");
    source += &format!("data \"cloudinit_config\" \"all\" {{\n{settings}\n");
    for content in contents {
        source += &format!("part {{\ncontent = {content}\n}}\n");
    }
    source + "}\n"
}

fn long_script(digits: usize) -> String {
    format!(r##""#!/bin/sh\n# ${{format("%0{digits}d", 0)}}\nls\n""##)
}

#[test]
fn payload_too_large_and_payload_near_limit() {
    for digits in [16_000, 20_000] {
        let script = long_script(digits);
        advised(
            &user_data("aws_instance", &script),
            "with base64gzip() in user_data_base64",
        )
        .edit(
            &format!("user_data = {script}"),
            &format!("user_data_base64 = base64gzip({script})"),
        )
        .delivers("0\nls\n");
        advised(
            &user_data("aws_launch_template", &format!("base64encode({script})")),
            "with base64gzip() in place of base64encode()",
        )
        .edit("base64encode", "base64gzip")
        .delivers("0\nls\n");
        advised(
            &archive("gzip = false", &[&script]),
            "with gzip = true on the cloudinit_config",
        )
        .edit("gzip = false", "gzip = true")
        .delivers("0\nls\n");
    }
    let script = long_script(70_000);
    let settings = format!("extra_config = {{ \"guestinfo.userdata\" = {script} }}");
    advised(
        &resource("vsphere_virtual_machine", &settings),
        "with base64gzip() and set guestinfo.userdata.encoding to \"gzip+base64\"",
    )
    .edit(
        &script,
        &format!("base64gzip({script}), \"guestinfo.userdata.encoding\" = \"gzip+base64\""),
    )
    .delivers("0\nls\n");
}

#[test]
fn payload_wrong_encoding_with_a_layer_too_few_or_too_many() {
    let encoded = format!("base64encode({SCRIPT})");
    let twice = format!("base64encode({encoded})");
    let wrapped = format!("\"${{{encoded}}}\\n\"");
    let unwrapped = format!(r#"replace({wrapped}, "/\\s/", "")"#);
    let cases = [
        (
            "aws_launch_template",
            SCRIPT,
            "Wrap it in base64encode()",
            &*encoded,
        ),
        (
            "aws_launch_template",
            &twice,
            "Remove one base64encode()",
            &encoded,
        ),
        (
            "digitalocean_droplet",
            &encoded,
            "Pass the text itself",
            SCRIPT,
        ),
        ("aws_instance", &encoded, "or pass the text itself", SCRIPT),
        (
            "hcloud_server",
            &wrapped,
            r#"replace(..., "/\\s/", "")"#,
            &unwrapped,
        ),
    ];
    for (kind, value, words, repaired) in cases {
        advised(&user_data(kind, value), words)
            .edit(value, repaired)
            .delivers("#!/bin/sh\nls\n");
    }
    advised(&user_data("aws_instance", &encoded), "Use user_data_base64")
        .edit("user_data", "user_data_base64")
        .delivers("#!/bin/sh\nls\n");
    advised(
        &user_data(
            "aws_launch_template",
            "base64gzip(\"<script>dir</script>\")",
        ),
        "Use base64encode() in place of base64gzip()",
    )
    .edit("base64gzip", "base64encode")
    .delivers("<script>dir</script>");
}

#[test]
fn payload_wrong_encoding_with_an_encoding_key() {
    let settings = format!(
        "extra_config = {{\n\"guestinfo.userdata\" = {SCRIPT}\n\"guestinfo.userdata.encoding\" = \"gz+b64\"\n}}"
    );
    advised(
        &resource("vsphere_virtual_machine", &settings),
        "Wrap it in base64gzip()",
    )
    .edit(SCRIPT, &format!("base64gzip({SCRIPT})"))
    .delivers("#!/bin/sh\nls\n");
    let metadata = format!("metadata = {{ user-data = base64gzip({SCRIPT}) }}");
    advised(
        &resource("google_compute_instance", &metadata),
        "Set user-data-encoding to \"base64\"",
    )
    .edit(") }", "), user-data-encoding = \"base64\" }")
    .delivers("#!/bin/sh\nls\n");
}

#[test]
fn payload_wrong_encoding_with_two_encoded_scripts() {
    let other = r##""#!/bin/sh\npwd""##;
    let both = format!("\"[${{base64encode({SCRIPT})}},${{base64encode({other})}}]\"");
    let source = user_data("aws_launch_template", &both);
    let repaired = advised(
        &source,
        "unencoded, a part of one cloudinit_config with gzip = false and base64_encode = true",
    )
    .edit(
        &source,
        &archive("gzip = false\nbase64_encode = true", &[SCRIPT, other]),
    );
    repaired.delivers("\r\n\r\n#!/bin/sh\nls\n");
    repaired.delivers("\r\n\r\n#!/bin/sh\npwd");
    advised(
        &resource("vultr_startup_script", &format!("script = {both}")),
        r#"base64encode(join("\n", [...]))"#,
    )
    .edit(
        &both,
        &format!(r#"base64encode(join("\n", [{SCRIPT}, {other}]))"#),
    )
    .delivers("ls\n\n#!/bin/sh\npwd");
}

#[test]
fn payload_unrecognized() {
    let cases = [
        (
            "<<E\n  #!/bin/sh\n  ls\nE",
            "use <<-",
            ("<<", "<<-"),
            "#!/bin/sh\nls",
        ),
        (
            "<<E\npackages: [jq]\nE",
            "Make #cloud-config its first line",
            ("<<E\n", "<<E\n#cloud-config\n"),
            "#cloud-config\npackages",
        ),
        (
            "<<E\napt-get update\nE",
            "Make #!/bin/bash its first line",
            ("<<E\n", "<<E\n#!/bin/bash\n"),
            "#!/bin/bash\napt-get",
        ),
        (
            "\"\u{feff}#!/bin/sh\"",
            "without a BOM",
            ("\u{feff}", ""),
            "#!/bin/sh",
        ),
    ];
    for (value, words, (old, new), delivered) in cases {
        advised(&user_data("aws_instance", value), words)
            .edit(old, new)
            .delivers(delivered);
    }
}

#[test]
fn payload_wrong_format() {
    let group = "resource \"aws_eks_node_group\" \"nodes\" {\nlaunch_template {\nid = aws_launch_template.this.id\n}\n}\n";
    let bare = user_data("aws_launch_template", &format!("base64encode({SCRIPT})"));
    advised(
        &(bare.clone() + group),
        "Put its text in a part of a cloudinit_config with gzip = false",
    )
    .edit(&bare, &archive("gzip = false", &[SCRIPT]))
    .delivers("\r\n\r\n#!/bin/sh\nls\n");
    advised(
        &(archive("gzip = true", &[SCRIPT]) + group),
        "set gzip = false on the cloudinit_config",
    )
    .edit("gzip = true", "gzip = false")
    .delivers("multipart/mixed");
}

#[test]
fn cloud_config_duplicate_key() {
    advised(&cloud_config("runcmd: [a]\nruncmd: [b]"), "Merge the two")
        .edit("]\nruncmd: [", ", ")
        .delivers("runcmd: [a, b]");
}

#[test]
fn cloud_config_invalid() {
    let cases = [
        (
            "runcmd:\n- echo a: b",
            "Put it in quotes",
            "runcmd:\n- 'echo a: b'",
        ),
        ("runcmd:\n- true", "Put it in quotes", "runcmd:\n- 'true'"),
        (
            "runcmd: |\n  ls\n  pwd",
            "as in [a, b]",
            "runcmd: [ls, pwd]",
        ),
        (
            "mounts:\n- sdb /mnt",
            "as in [a, b]",
            "mounts:\n- [sdb, /mnt]",
        ),
        ("runcmds: [ls]", "Rename it to `runcmd`", "runcmd: [ls]"),
        (
            "write_files:\n  path: /a\n  content: x",
            "Start each entry with `- `, and indent its other keys",
            "write_files:\n  - path: /a\n    content: x",
        ),
        (
            "write_files:\n- path: /a\n  content:\n    a: 1\n    b: 2",
            "Put `|` at the end of the line before it",
            "write_files:\n- path: /a\n  content: |\n    a: 1\n    b: 2",
        ),
        (
            "write_files:\n- content: x",
            "Add one",
            "write_files:\n- content: x\n  path: /a",
        ),
    ];
    for (body, words, repaired) in cases {
        advised(&cloud_config(body), words)
            .edit(body, repaired)
            .delivers(repaired);
    }
    advised(
        &cloud_config("${yamlencode({ runcmd = \"ls\" })}"),
        "as in [a, b]",
    )
    .edit("\"ls\"", "[\"ls\"]")
    .delivers("- \"ls\"");
    let file = "${yamlencode({ write_files = [{ path = \"/a\", content = { a = 1 } }] })}";
    advised(
        &cloud_config(file),
        "pass it to yamlencode() or jsonencode()",
    )
    .edit("{ a = 1 }", "jsonencode({ a = 1 })")
    .delivers(r#""content": "{\"a\":1}""#);
}

#[test]
fn cloud_config_overwritten() {
    const MERGE_TYPE: &str = "list(append)+dict(no_replace,recurse_list)+str()";
    let source = archive(
        "",
        &[
            r##""#cloud-config\nhostname: one\nruncmd: [a]""##,
            r##""#cloud-config\nhostname: one\nruncmd: [b]""##,
        ],
    );
    let setting = format!("merge_type = \"{MERGE_TYPE}\"");
    advised(&source, &setting)
        .edit("[b]\"", &format!("[b]\"\n{setting}"))
        .delivers(&format!("X-Merge-Type: {MERGE_TYPE}"));
    // With that merge type, cloud-init would name the machine `zero`.
    advised(
        &source.replacen("one", "zero", 1),
        "Move the earlier entries into the later part",
    )
    .edit("runcmd: [a]", "")
    .edit("[b]", "[a, b]")
    .delivers("hostname: one\nruncmd: [a, b]");
}

#[test]
fn mime_non_ascii() {
    let file = r##""#cloud-config\nwrite_files: [{path: /a, content: Zürich}]""##;
    let source = advised(&archive("", &[file]), "`encoding: b64` and base64encode()");
    source.edit("ü", "ue").delivers("Zuerich");
    source
        .edit("Zürich", "${base64encode(\"Zürich\")}, encoding: b64")
        .delivers("content: WsO8cmljaA==, encoding: b64");
}

#[test]
fn the_rules_about_write_files() {
    let cases = [
        (
            "permissions: 640",
            "Write the string \"0640\"",
            "permissions: \"0640\"",
        ),
        (
            "owner: app",
            "Set `defer: true`",
            "owner: app\n  defer: true",
        ),
        (
            "owner: app\n  defer: false",
            "Set `defer: true`",
            "owner: app\n  defer: true",
        ),
        (
            "encoding: gz+b64\n  content: Hello!",
            "Wrap the content in base64gzip()",
            "encoding: gz+b64\n  content: ${base64gzip(\"Hello!\")}",
        ),
        (
            "encoding: gzip\n  content: Hello!",
            "Remove `encoding`",
            "content: Hello!",
        ),
        (
            "encoding: b64\n  content: ${base64gzip(\"Hello!\")}",
            "Set `encoding: gz+b64`",
            "encoding: gz+b64\n  content: ${base64gzip(\"Hello!\")}",
        ),
    ];
    for (entry, words, repaired) in cases {
        let body = format!("users: [app]\nwrite_files:\n- path: /a\n  {entry}");
        let known_part = repaired.split('$').next().unwrap();
        advised(&cloud_config(&body), words)
            .edit(entry, repaired)
            .delivers(known_part);
    }
}

#[test]
fn script_crlf() {
    let script = r##""#!/bin/sh\nls\r\npwd\r\n""##;
    advised(
        &user_data("aws_instance", script),
        r#"replace(..., "\r\n", "\n")"#,
    )
    .edit(script, &format!(r#"replace({script}, "\r\n", "\n")"#))
    .delivers("#!/bin/sh\nls\npwd\n");
}
