//! Passing over files and values changes no finding.

use std::path::Path;

use super::{in_session_for, module, repository, request};
use crate::engine::ScanRequest;
use crate::report::{OutputFormat, Report, inspect};
use crate::workspace::Parsing;

/// The findings and the payloads, and how many files were parsed or read for them.
fn scan(folder: &Path, parsing: Parsing) -> (String, usize) {
    in_session_for(
        ScanRequest {
            wants_detail: true,
            parsing,
            ..request(folder)
        },
        |session| {
            let mut analysis = session.scan();
            // Only the run that parses everything sees syntax errors in files that nothing needs.
            analysis.problems.clear();
            let report = Report {
                sources: session.sources(),
                analysis: &analysis,
                has_color: false,
                width: None,
            };
            let values = Vec::from_iter(&report.analysis.payloads);
            let text =
                report.render(OutputFormat::Json).out + &inspect::as_json(&report, &values).out;
            (text, session.sources().file_count())
        },
    )
}

/// Set `COMPARE_PARSING_IN` to a folder of real repositories to run this on them.
#[test]
fn the_report_equals_that_of_a_run_that_parses_everything() {
    let folder =
        std::env::var_os("COMPARE_PARSING_IN").map_or(repository().join("testdata"), Into::into);
    let (skipping, fewer) = scan(&folder, Parsing::OnDemand);
    let (everything, all) = scan(&folder, Parsing::Everything);
    assert!(skipping == everything && skipping.contains("\"coverage\""));
    assert!(fewer < all);
}

#[test]
fn no_way_of_writing_a_block_hides_it() {
    let spellings = [
        "resource aws_launch_template a { user_data = local.text }\nlocals { text = \"a b\" }",
        "/* c */ resource /* c */ \"aws_launch_template\" \"a\" {\n user_data = \"a b\"\n}",
        "/*\n*/\tresource\"aws_launch\\u005ftemplate\"\"a\"{\r\n user_data = \"a b\"\r\n}",
        r#"module "m" { source = "terraform-aws-modules/autoscaling/aws" }
module "n" {
  user_data = "a b"
  source /* c */ = "terraform-aws-modules/autoscaling/aws"
}"#,
    ];
    for text in spellings {
        let folder = module(text);
        let (report, _) = scan(folder.path(), Parsing::OnDemand);
        assert!(report.contains("payload_wrong_encoding"), "{text}");
        assert_eq!(report, scan(folder.path(), Parsing::Everything).0, "{text}");
    }
}

#[test]
fn no_map_of_settings_hides_a_payload() {
    let members = [
        r##"script = "#!/bin/sh\nif true\n""##,
        r##"script = base64gzip("#!/bin/sh\nif true\n")"##,
        r##"script = var.large ? "#!/bin/sh\nif true\n" : "none""##,
        // The same script in base64.
        r#"script = "IyEvYmluL3NoCmlmIHRydWUK""#,
        r#"user_data = "if true""#,
        r#"motd = var.large ? templatefile("${path.module}/absent.tftpl", {}) : """#,
    ];
    for member in members {
        let folder = module(&format!(
            r#"variable "large" {{}}
module "servers" {{
  source  = "example/servers/aws"
  servers = {{ web = {{ size = 1, disks = [{{ {member} }}], boot = file("a.sh") }} }}
}}"#
        ));
        std::fs::write(folder.path().join("a.sh"), "#!/bin/sh\n").unwrap();
        let (report, _) = scan(folder.path(), Parsing::OnDemand);
        assert!(report.contains(r#"[\"disks\"][0]"#), "{member}");
        assert_eq!(
            report,
            scan(folder.path(), Parsing::Everything).0,
            "{member}"
        );
    }
}

#[test]
fn no_way_of_taking_a_member_hides_a_payload() {
    let members = [
        "local.settings.web.boot",
        r#"local.settings["web"]["boot"]"#,
        "local.settings[local.name].boot",
        "local.settings.web",
        r#"lookup(local.settings, "web", {})"#,
        r#"lookup(local.settings, local.name).boot"#,
        r#"lookup(local.settings, "absent", local.settings.web).boot"#,
        "merge(local.settings.db, local.settings.web).boot",
        "merge([local.settings.db, local.settings.web]...).boot",
        "try(local.settings.db.boot, local.later.boot)",
        "coalesce(local.later, {}).boot",
        "(true ? local.settings.web : null).boot",
        "{ (local.name) = local.later }.web.boot",
        "[for each in local.settings : each][1].boot",
        "local.later[*].boot",
        "values(local.settings)[1].boot",
    ];
    for member in members {
        let folder = module(&format!(
            r##"locals {{
  later    = local.settings.web
  name     = "web"
  settings = {{ db = {{ size = 1 }}, web = {{ size = 2, boot = "#!/bin/sh\nif true\n" }} }}
}}
module "servers" {{
  source = "example/servers/aws"
  given  = {member}
}}"##
        ));
        let (report, _) = scan(folder.path(), Parsing::OnDemand);
        assert!(report.contains("script_invalid_syntax"), "{member}");
    }
}
