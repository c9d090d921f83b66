// Uses the packaged extension as a person would. Needs code-server and chromium on PATH, and a build of tfpayload.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { BUILD, Editor } from "./editor";

const BINARY = process.env.TFPAYLOAD ?? path.join(BUILD, "../../../target/debug/tfpayload");

const FILES = {
  "main.tf": `variable "motd" {}
variable "packages" {}
variable "token" {
  sensitive = true
  default   = "hunter2-hunter2"
}

resource "aws_instance" "app" {
  user_data = templatefile("\${path.module}/init.yaml.tftpl", {
    db       = aws_db_instance.main.address
    motd     = var.motd
    packages = var.packages
    token    = var.token
  })
}

resource "aws_db_instance" "main" {}

resource "aws_instance" "worker" {
  user_data = templatefile("\${path.module}/boot.sh.tftpl", { hosts = ["a", "b"], region = "eu-west-1" })
}
`,
  "dev.tfvars": 'motd = "Development\\nAnything goes"\npackages = ["nginx", "strace"]\n',
  "prod.tfvars": 'motd = "Production\\nTake care"\npackages = ["nginx"]\n',
  "init.yaml.tftpl": `#cloud-config
packages:
%{ for name in packages ~}
  - \${name}
%{ endfor ~}
write_files:
  - path: /etc/app/db-host
    content: \${db}
  - path: /etc/motd
    content: |
      \${motd}
`,
  "boot.sh.tftpl": `#!/bin/bash
# Runs once in \${region}.
%{ for host in hosts ~}
echo '\${host}' >> "$\${HOME}/hosts"
%{ endfor ~}
`,
};

const SOURCE = ".editor-group-container:has(.tab.active:not([aria-label*=rendered]))";
const PREVIEW = ".editor-group-container:has(.tab.active[aria-label*=rendered])";
const ROW = ".quick-input-list .monaco-list-row";

function packaged(folder: string, ...flags: string[]): string {
  const out = path.join(BUILD, folder);
  fs.rmSync(out, { recursive: true, force: true });
  execFileSync("npm", ["run", "package", "--", "--out", out, ...flags], { stdio: "pipe" });
  return path.join(out, fs.readdirSync(out).join());
}

const bundled = packaged("bundled", "--target", `${process.platform}-${process.arch}`, "--binary", BINARY);

test("editing a template", async (t) => {
  const editor = await Editor.start(t, { packages: [bundled], files: FILES, isTrusted: true });
  const { keyboard } = editor.page;
  await editor.run("View: Toggle Primary Side Bar Visibility");
  await editor.open("init.yaml.tftpl");

  await t.test("a fault is underlined", async () => {
    await editor.see(".statusbar-item", "Terraform Template (YAML)");
    await editor.page.locator(".squiggly-error").first().waitFor();
  });

  await t.test("the preview opens beside it, and offers each environment", async () => {
    await editor.page.getByRole("button", { name: "Open Preview to the Side" }).click();
    await editor.see(PREVIEW, "«aws_db_instance.main.address»");
    await editor.see(`${PREVIEW} .codelens-decoration`, "16,384");
    await editor.click(`${PREVIEW} .codelens-decoration a`, "aws_instance.app");
    await editor.click(ROW, "in prod");
    await editor.see(PREVIEW, "Production");
    await editor.see(`${PREVIEW} .codelens-decoration`, "in prod");
    await editor.run("View: Focus First Editor Group");
    await editor.run("View: Toggle Problems");
    await editor.see(".markers-panel", "is not valid YAML");
    await editor.screenshot("preview");
    await editor.run("View: Toggle Panel Visibility");
    await editor.goTo(11, 10);
    await editor.run("Show or Focus Hover");
    await editor.see(".monaco-hover", "Anything goes");
    await keyboard.press("Escape");
  });

  await t.test("a quick fix mends the fault, and the preview follows", async () => {
    await editor.run("Quick Fix...");
    await editor.see(".action-widget", /indent/);
    await keyboard.press("Enter");
    await editor.see(SOURCE, /indent\(6,\smotd\)/);
    await editor.page.locator(".squiggly-error").first().waitFor({ state: "detached" });
    await editor.see(`${PREVIEW} .view-line`, /^\s{6}Take\scare/);
  });

  await t.test("completion offers the call's variables, and a secret stays masked", async () => {
    await editor.goTo(12, 1);
    await keyboard.type("# ${tok");
    await editor.see(`${PREVIEW} .codelens-decoration`, "Out of date");
    await keyboard.press("Control+Space");
    await editor.see(".suggest-widget .monaco-list-row", "token");
    await editor.screenshot("completion");
    await keyboard.press("Enter");
    await editor.see(`${PREVIEW} .view-line`, /^#\s«/);
    await keyboard.press("ArrowLeft");
    await editor.run("Show or Focus Hover");
    await editor.see(".monaco-hover", /sensitive/i);
    assert.doesNotMatch(await editor.page.locator("body").innerText(), /hunter2/);
    await keyboard.press("Escape");
  });

  await t.test("a payload that grows past its limit is flagged", async () => {
    await keyboard.press("End");
    await keyboard.type('${format("%17000s", "x")}');
    await editor.see(".statusbar-item.error-kind", /10\d% of limit/);
    await editor.page.locator(`${PREVIEW} .codelens-decoration .codicon-error`).waitFor();
    await editor.screenshot("over the limit");
  });

  await t.test("definition leads to the argument, and from the call to its template", async () => {
    await editor.goTo(8, 17);
    await keyboard.press("F12");
    await editor.see(".tab.active", "main.tf");
    await editor.see(".statusbar-item", "Ln 10,");
    await editor.goTo(20, 48);
    await keyboard.press("F12");
    await editor.see(".tab.active", "boot.sh.tftpl");
    await editor.run("tfpayload: Open Preview to the Side");
    await editor.see(PREVIEW, /Runs\sonce\sin\seu-west-1/);
  });
});

test("with no program", async (t) => {
  const editor = await Editor.start(t, { packages: [packaged("universal")], files: FILES, isTrusted: true });
  await editor.see(".notification-toast", "The tfpayload program is not on PATH");
  await editor.see(".statusbar-item", "tfpayload is not running");
  await editor.screenshot("no program");

  const settings = path.join(editor.workspace, ".vscode/settings.json");
  fs.mkdirSync(path.dirname(settings));
  fs.writeFileSync(settings, JSON.stringify({ "tfpayload.path": BINARY, "tfpayload.args": ["--no-such-flag"] }));
  await editor.see(".notification-toast", /did not start.*--no-such-flag/);
  await editor.screenshot("wrong flag");

  fs.writeFileSync(settings, JSON.stringify({ "tfpayload.path": BINARY }));
  await editor.open("init.yaml.tftpl");
  await editor.page.locator(".squiggly-error").first().waitFor();
});

test("in a workspace that is not trusted", async (t) => {
  const files = {
    ...FILES,
    ".vscode/settings.json": JSON.stringify({ "tfpayload.path": "./own", "tfpayload.args": ["--no-color"] }),
    own: `#!/bin/sh\necho "$@" > "$(dirname "$0")/ran"\nexec '${BINARY}' "$@"\n`,
  };
  const editor = await Editor.start(t, { packages: [bundled], files, isTrusted: false });
  const ran = path.join(editor.workspace, "ran");
  await editor.see(".statusbar-item", "Restricted Mode");
  await editor.open("init.yaml.tftpl");
  await editor.page.locator(".squiggly-error").first().waitFor();
  assert.equal(fs.existsSync(ran), false);

  await editor.run("Workspaces: Manage Workspace Trust");
  await editor.click(".workspace-trust-editor .monaco-button", /^Trust/);
  await editor.run("tfpayload: Show Log");
  await editor.see(".view-line", /Starting.*own/);
  await editor.open("init.yaml.tftpl");
  await editor.see(".statusbar-item", "of limit");
  assert.equal(fs.readFileSync(ran, "utf8"), "--langserver --no-color\n");
});
