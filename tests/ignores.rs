//! Ignore comments in files with thousands of comments and findings.

mod common;

use std::fmt::Write;

use common::Repo;

const BLOCKS: usize = 3_000;

#[test]
fn each_of_thousands_of_comments_covers_only_its_own_finding() {
    let comments = [
        ("# tfpayload-ignore: payload_wrong_encoding", true),
        ("# tfpayload-ignore: payload_too_large", false),
        ("/* tflint-ignore: all */", true),
        ("# no directive", false),
    ];
    let mut text = String::new();
    let mut expected = Vec::new();
    for (index, (comment, covers)) in comments.iter().cycle().take(BLOCKS).enumerate() {
        writeln!(text, "resource \"aws_launch_template\" \"t{index}\" {{").unwrap();
        writeln!(text, "  {comment}\n  user_data = \"a b\"\n}}").unwrap();
        if !covers {
            expected.push(format!(
                "main.tf:{} error payload_wrong_encoding",
                index * 4 + 3
            ));
        }
    }
    assert_eq!(Repo::with_main(&text).findings(&[]), expected);
}

#[test]
fn a_comment_covers_its_own_line_and_the_next_however_the_file_is_saved() {
    let block =
        |name| format!("resource \"aws_launch_template\" \"{name}\" {{ user_data = \"a b\" }}");
    let text = format!(
        "{} # tfpayload-ignore: all\n{}\n{}",
        block("a"),
        block("b"),
        block("c")
    );
    for saved in [
        text.clone(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
    ] {
        assert_eq!(
            Repo::with_main(&saved).findings(&[]),
            ["main.tf:3 error payload_wrong_encoding"]
        );
    }
}

#[test]
fn the_comments_of_one_file_do_not_reach_another() {
    let ignored = format!("# tfpayload-ignore-file: all\n{}", common::MISSING_BASE64);
    let repo = Repo::new(&[
        ("a/main.tf", &ignored),
        ("b/main.tf", common::MISSING_BASE64),
    ]);
    assert_eq!(
        repo.findings(&[]),
        ["b/main.tf:2 error payload_wrong_encoding"]
    );
}

#[test]
fn a_misspelt_rule_gives_a_note() {
    let run = |comment: &str| {
        let text = common::MISSING_BASE64.replace("{\n", &format!("{{\n  {comment}\n"));
        Repo::with_main(&text).run(&[])
    };
    let misspelt = run("# tfpayload-ignore: payload_wrong_encodng");
    assert_eq!(misspelt.status, 2);
    common::assert_contains(
        &misspelt.err,
        "Note: main.tf:2:3: in this ignore comment, there is no rule named payload_wrong_encodng. \
         Did you mean payload_wrong_encoding?",
    );
    for comment in [
        "# tflint-ignore: terraform_unused_declarations",
        "# tfpayload-ignore: payload_too_large, # why",
        "# tfpayload-ignore-file: all",
    ] {
        let run = run(comment);
        assert_eq!(run.status, 2, "{comment}");
        assert!(!run.err.contains("Note"), "{}", run.err);
    }
}
