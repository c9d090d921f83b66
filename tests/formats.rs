//! Each output format, on a module with findings of every severity, an error, and characters that
//! need escaping.

mod common;

use common::{Repo, assert_contains, assert_snapshot, items, testdata, text};

#[test]
fn each_format_matches_its_snapshot() {
    let repo = Repo::new(&[]);
    repo.copy(&testdata("formats/module"), "a & <b>, 100% é");
    for format in [
        "default",
        "json",
        "compact",
        "checkstyle",
        "junit",
        "sarif",
        "github",
        "gitlab",
    ] {
        let run = repo.run(&["--format", format]);
        assert_eq!(run.status, 1);
        assert!(run.err.is_empty() || matches!(format, "default" | "compact"));
        assert_snapshot(
            &format!("formats/{format}.txt"),
            &(run.out + &run.err).replace(env!("CARGO_PKG_VERSION"), "VERSION"),
        );
    }
    assert_snapshot("formats/inspect.txt", &repo.run(&["inspect"]).out);
}

#[test]
fn a_clean_run_prints_what_tflints_does() {
    let repo = Repo::new(&[]);
    let declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
    assert_eq!(
        ["default", "compact", "github", "gitlab"].map(|format| repo.output(&["-f", format])),
        ["", "", "", "[]"]
    );
    assert_eq!(
        repo.output(&["-f", "checkstyle"]),
        format!("{declaration}<checkstyle></checkstyle>")
    );
    let suite = "<testsuites>\n  <testsuite tests=\"0\" failures=\"0\" time=\"0\" name=\"\">\n    <properties></properties>\n  </testsuite>\n</testsuites>";
    assert_eq!(
        repo.output(&["-f", "junit"]),
        format!("{declaration}{suite}")
    );
}

#[test]
fn the_readme_shows_what_the_example_prints() {
    let repo = Repo::new(&[]);
    repo.copy(&testdata("example"), "testdata/example");
    let printed = repo.run(&["testdata/example"]).out;
    let finding = printed
        .strip_prefix("1 issue(s) found:\n\n")
        .unwrap()
        .trim_end();
    assert_contains(
        &std::fs::read_to_string(testdata("../README.md")).unwrap(),
        finding,
    );
}

#[test]
fn every_sarif_result_is_in_a_file() {
    let main = "variable \"list\" {\n  type = list(string)\n}\n\
        resource \"aws_instance\" \"r\" {\n  user_data = var.list[0]\n}\n";
    let repo = Repo::with_main(main);
    let flags = [
        ("--var=unused=1", "no scanned module declares"),
        ("--var=list=[", "<--var list>"),
        ("--no-such-flag", "--no-such-flag"),
    ];
    for (flag, words) in flags {
        let report = repo.run(&["-f", "sarif", flag]).json();
        let errors = &report["runs"][1];
        assert!(items(errors, "results").is_empty(), "{errors}");
        let invocation = &errors["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], false);
        let notification = &items(invocation, "toolExecutionNotifications")[0];
        assert_contains(text(&notification["message"]["text"]), words);
    }
}

#[test]
fn sarif_doubles_braces_and_describes_each_rule() {
    let main = "resource \"aws_instance\" \"r\" {\n  user_data = templatefile(\"t\", {})\n}\n";
    let repo = Repo::new(&[("main.tf", main), ("t", "#!/bin/sh\necho ${HOME}\n")]);
    let run = &repo.run(&["-f", "sarif"]).json()["runs"][0];
    assert_contains(text(&run["results"][0]["message"]["text"]), "$${{HOME}}");
    let description = &run["tool"]["driver"]["rules"][0]["fullDescription"]["text"];
    assert_contains(text(description), "or any other template. It reports");
}
