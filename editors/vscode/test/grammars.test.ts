// Runs VS Code's tokenizer on our grammars, over its own grammars for the host languages.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

import manifest from "../package.json";

const ours = manifest.contributes.grammars;
const files = new Map([
  ...ours.map((grammar) => [grammar.scopeName, path.join(__dirname, "..", grammar.path)] as const),
  ["source.shell", require.resolve("tm-grammars/grammars/shellscript.json")],
  ["source.yaml", require.resolve("tm-grammars/grammars/yaml.json")],
  ["source.powershell", require.resolve("tm-grammars/grammars/powershell.json")],
]);
const engine = fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new Registry({
  onigLib: loadWASM(engine).then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar(scope) {
    const file = files.get(scope);
    return Promise.resolve(file === undefined ? null : parseRawGrammar(fs.readFileSync(file, "utf8"), file));
  },
  getInjections: (scope) =>
    ours
      .filter((grammar) => grammar.injectTo?.some((host) => `${scope}.`.startsWith(`${host}.`)))
      .map((grammar) => grammar.scopeName),
});

/** Each stretch of the text that has a scope which starts with `wanted`. */
async function marked(scope: string, text: string, wanted = "meta.embedded.tftpl"): Promise<string[]> {
  const grammar = await registry.loadGrammar(scope);
  assert.ok(grammar);
  const stretches: string[] = [];
  let state = INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    let stretch = "";
    for (const token of tokens) {
      if (token.scopes.some((name) => name.startsWith(wanted))) {
        stretch += line.slice(token.startIndex, token.endIndex);
      } else {
        stretches.push(stretch);
        stretch = "";
      }
    }
    stretches.push(stretch);
  }
  return stretches.filter((stretch) => stretch !== "");
}

const SHELL = "source.tftpl.shell";
const YAML = "source.tftpl.yaml";
const CASES: [scope: string, text: string, sequences: string[]][] = [
  [SHELL, `echo \${a} "x \${b}" 'y \${c}' # \${d}`, ["${a}", "${b}", "${c}", "${d}"]],
  [SHELL, "NAME=pre${a}post\ncurl https://${host}/x", ["${a}", "${host}"]],
  [SHELL, "if a; then\n  # ${b}\nfi\n# ${c}", ["${b}", "${c}"]],
  ["source.tftpl", "#!/bin/sh\n# ${a}", ["${a}"]],
  [SHELL, "cat <<'EOF'\n${a}\nEOF", ["${a}"]],
  [SHELL, "echo $${HOME} $PATH %%{http_code} ${a}", ["${a}"]],
  [SHELL, 'echo "$${HOME}" "${a}"', ["${a}"]],
  [SHELL, "%{ for x in xs ~}\necho ${x}\n%{~ endfor }", ["%{ for x in xs ~}", "${x}", "%{~ endfor }"]],
  [SHELL, "run %{ if a }--on%{ else }--off%{ endif } x", ["%{ if a }", "%{ else }", "%{ endif }"]],
  [SHELL, 'echo ${jsonencode({ a = "}${b}" })} x', ['${jsonencode({ a = "}${b}" })}']],
  [YAML, "a: ${a}\nb: x${b}y\nc: '${c}'\nd: [${d}]", ["${a}", "${b}", "${c}", "${d}"]],
  [YAML, "a: |\n  ${indent(2, b)}\n# ${c}", ["${indent(2, b)}", "${c}"]],
  [YAML, "a:\n%{ for x in xs ~}\n  - ${x}\n%{ endfor ~}", ["%{ for x in xs ~}", "${x}", "%{ endfor ~}"]],
  [YAML, "${key}: 1\nx-${b}: 2", ["${key}", "${b}"]],
  ["source.tftpl.powershell", '$a = "${a}"; $${env:b}', ["${a}"]],
  ["source.tftpl", "name = ${a}", ["${a}"]],
  ["source.shell", "%{ if a }\necho ${HOME}\n%{ endif }", ["%{ if a }", "%{ endif }"]],
  ["source.shell", "curl -w '%{http_code} %{if' ${URL}\necho done", []],
  ["source.yaml", "%{ if a }\nmatch: '%{IP:client} %{format}'\n%{ endif }", ["%{ if a }", "%{ endif }"]],
];

for (const [scope, text, sequences] of CASES) {
  test(`${scope}: ${JSON.stringify(text)}`, async () => {
    assert.deepEqual(await marked(scope, text), sequences);
  });
}

test("the parts of an expression are told apart", async () => {
  const text = '%{ for name in sort(item.in-use) }${upper("a")}';
  assert.deepEqual(await marked(SHELL, text, "keyword.control.tftpl"), ["for", "in"]);
  assert.deepEqual(await marked(SHELL, text, "support.function.tftpl"), ["sort", "upper"]);
  assert.deepEqual(await marked(SHELL, text, "variable.other.readwrite.tftpl"), ["name", "item", "in-use"]);
});

test("the host language goes on after a sequence", async () => {
  assert.deepEqual(await marked(YAML, "a:\n%{ if b ~}\n  c: ${d}\n%{ endif ~}\ne: 1", "entity.name.tag"), [
    "a",
    "c",
    "e",
  ]);
  assert.deepEqual(await marked(SHELL, 'echo "${join(" ", a)}"\n# note', "comment"), ["# note"]);
});

test("the first line tells the language of a .tftpl file", async () => {
  assert.deepEqual(await marked("source.tftpl", "#cloud-config\na: ${b}", "entity.name.tag"), ["a"]);
  assert.deepEqual(await marked("source.tftpl", "#!/usr/bin/env bash\nif a; then b; fi", "keyword.control"), [
    "if",
    "then",
    "fi",
  ]);
  assert.deepEqual(await marked("source.tftpl", "text\n#cloud-config\na: b", "entity.name.tag"), []);
});

test("a directive at the margin does not end a block of text in YAML", async () => {
  const text = "- a: |\n    x: 1\n%{ if b }\n    y: 2\n%{ endif }\n  c: >-\n    z: 3\n  d: http://e # f: 4";
  assert.deepEqual(await marked(YAML, text, "entity.name.tag"), ["a", "c", "d"]);
});
