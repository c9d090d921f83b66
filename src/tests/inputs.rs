//! Several sets of inputs share one workspace.

use std::fs;

use super::{in_session, module};
use crate::config::Settings;
use crate::engine::Session;
use crate::eval::{Env, Evaluator, ScopeId};
use crate::syntax::{TextLocation, parse_expression};
use crate::workspace::{Assignment, Given, Module, ProcessEnvironment, RootInputs, RootValues};

const MODULE: &str = r#"
variable "size" {}
variable "name" {}
variable "region" {}
locals { text = "${terraform.workspace} ${var.size} ${var.name} ${var.region}" }
"#;

fn text(session: &Session, root: &Module, inputs: &RootInputs) -> String {
    let source = session
        .sources()
        .register_argument("expression", "local.text");
    let expr = parse_expression(source.text(), TextLocation::Verbatim(source.span())).unwrap();
    let mut evaluator = Evaluator::new(&session.workspace, root, inputs);
    let value = evaluator.eval(&expr, &Env::of(ScopeId::ROOT)).unwrap();
    value.as_str().unwrap().to_owned()
}

#[test]
fn two_sets_of_inputs_give_their_own_values_from_one_parse() {
    let scratch = module(MODULE);
    let folder = scratch.path().canonicalize().unwrap();
    fs::write(folder.join("terraform.tfvars"), "region = \"eu\"\nsize = 0").unwrap();
    let inputs = |workspace: &str, size: u32, name: &str| {
        let file = folder.join(format!("{workspace}.tfvars"));
        fs::write(&file, format!("size = {size}")).unwrap();
        let flag = Assignment::Value {
            name: "name".to_owned(),
            text: name.to_owned(),
        };
        RootInputs {
            assignments: vec![Assignment::File(file), flag],
            process: ProcessEnvironment {
                workspace: Some(workspace.to_owned()),
                ..ProcessEnvironment::default()
            },
            ..RootInputs::default()
        }
    };
    let dev = inputs("dev", 1, "a");
    let prod = inputs("prod", 9, "b");
    in_session(&folder, &Settings::default(), |session| {
        let root = session.workspace.module(&folder);
        assert_eq!(text(session, root, &dev), "dev 1 a eu");
        assert_eq!(text(session, root, &prod), "prod 9 b eu");
        assert_eq!(text(session, root, &dev), "dev 1 a eu");

        let region = |inputs| match RootValues::new(&session.workspace, root, inputs).get("region")
        {
            Some(Given::Written(expr)) => expr,
            _ => panic!("terraform.tfvars sets it"),
        };
        assert!(std::ptr::eq(region(&dev), region(&prod)));
    });
}
