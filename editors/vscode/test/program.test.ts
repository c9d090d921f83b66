import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

import { findProgram, type Search } from "../src/program";
import { refusal } from "../src/trial";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "tfpayload é "));
after(() => {
  fs.rmSync(root, { recursive: true });
});

function program(name: string, mode = 0o755, text = ""): string {
  const file = path.join(root, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode });
  return file;
}

const bundled = program("extension/bin/tfpayload");
const installed = program("usr/tfpayload");
const inWorkspace = program("workspace/tools/tfpayload");
const inHome = program("home/bin/tfpayload");

/** The program's path, or the reason why there is none. */
function find(changes: Partial<Search>): string {
  const found = findProgram({
    setting: "",
    extensionFolder: path.join(root, "extension"),
    workspaceFolder: path.join(root, "workspace"),
    homeFolder: path.join(root, "home"),
    isTrusted: true,
    searchPath: [path.join(root, "absent"), path.dirname(installed)].join(path.delimiter),
    ...changes,
  });
  return found.kind === "found" ? found.path : found.reason;
}

test("the setting comes first, then the bundled program, then PATH", () => {
  assert.equal(find({ setting: inHome }), inHome);
  assert.equal(find({}), bundled);
  assert.equal(find({ extensionFolder: root }), installed);
  assert.match(find({ extensionFolder: root, searchPath: "" }), /not on PATH.*Install it, or set tfpayload\.path/);
});

test("the setting can be a name on PATH, or start at the home folder or the workspace", () => {
  assert.equal(find({ setting: "tfpayload" }), installed);
  assert.equal(find({ setting: "~/bin/tfpayload" }), inHome);
  assert.equal(find({ setting: "tools/tfpayload" }), inWorkspace);
  assert.match(find({ setting: "tools/tfpayload", workspaceFolder: undefined }), /no folder is open/);
});

test("a wrong setting is reported, and no other program runs in its place", () => {
  for (const setting of [path.join(root, "absent"), root, program("text", 0o644), "misspelt"]) {
    assert.match(find({ setting }), /names no program/);
  }
});

test("a workspace that is not trusted cannot supply the program", () => {
  assert.match(find({ setting: "tools/tfpayload", isTrusted: false }), /not trusted/);
  assert.equal(find({ isTrusted: false }), bundled);
  const searchPath = path.relative(process.cwd(), path.dirname(inWorkspace));
  assert.match(find({ extensionFolder: root, searchPath }), /not on PATH/);
});

test("a program that cannot serve says why", async () => {
  const answering = (name: string, script: string) =>
    refusal(program(name, 0o755, `#!/bin/sh\n${script}\n`), ["--flag"]);
  assert.equal(await answering("right", "grep capabilities"), undefined);
  assert.equal(await answering("other", "echo Terraform v1"), "the program is not a language server");
  assert.equal(await answering("strict", 'echo "no $1" >&2; exit 1'), "no --flag");
  assert.match((await refusal(path.join(root, "absent"), [])) ?? "", /ENOENT/);
});
