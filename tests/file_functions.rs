//! Where file functions look, and what they give where the files cannot be known.

mod common;

use common::{Repo, assert_contains, items, text};

const LISTING: &str = "resource \"aws_instance\" \"r\" {\n  \
    user_data = \"#!/bin/sh\\necho ${length(fileset(\"files\", \"**\"))}\\n\"\n}\n";

#[cfg(unix)]
#[test]
fn a_fileset_past_its_limit_gives_a_note() {
    // Links make 102,400 entries of 640.
    let repo = Repo::new(&[("main.tf", LISTING), ("files/first", "")]);
    for index in 0..320 {
        repo.write(format!("shared/{index}"), "");
        std::os::unix::fs::symlink("../shared", repo.path(format!("files/{index}"))).unwrap();
    }
    let run = repo.run(&["-f", "json"]);
    assert_eq!(run.status, 0);
    let report = run.json();
    let [note] = items(&report, "notes") else {
        panic!("{report}")
    };
    assert_contains(text(&note["message"]), "the fileset limit of 100,000");
}

#[test]
fn the_files_of_an_absent_submodule_are_unknown() {
    let repo = Repo::with_main(LISTING);
    std::fs::create_dir(repo.path("files")).unwrap();
    let count = ["eval", "length(fileset(\"files\", \"*\"))"];
    assert_eq!(repo.output(&count), "0\n");
    repo.write(".gitmodules", "[submodule \"files\"]\r\n\tpath = files\r\n");
    assert_contains(&repo.run(&count).err, "not known");
    repo.write("files/boot.sh", "");
    assert_eq!(repo.output(&count), "1\n");
}

#[test]
fn chdir_leaves_path_cwd_where_the_command_was_started() {
    let repo = Repo::new(&[("env/main.tf", ""), ("init.sh", "hello")]);
    let expression = "[basename(path.cwd), file(\"${path.cwd}/init.sh\")]";
    let printed = repo.output(&["eval", "--chdir", "env", expression]);
    assert_eq!(printed, "[\"repo\",\"hello\"]\n");
}
