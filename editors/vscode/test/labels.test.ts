import assert from "node:assert/strict";
import { test } from "node:test";

import { payloadName, placeholders, shortSize, unlinked } from "../src/labels";

function sized(bytes: number, limit: number | null): string {
  const rest = { choices: [], id: "", text: "", language: "yaml", size: "", isOverLimit: false, conditions: [] };
  return shortSize({ ...rest, bytes, limit });
}

test("only a payload that is exactly full reads 100%", () => {
  assert.equal(sized(16383, 16384), "99% of limit");
  assert.equal(sized(16384, 16384), "100% of limit");
  assert.equal(sized(16385, 16384), "101% of limit");
  assert.equal(sized(16385, null), "16,385 bytes");
  assert.equal(sized(0, 16384), "no known text");
});

test("a name has its environment, and is never drawn as an icon", () => {
  const choice = { id: "", address: "aws_instance.app", attribute: "user_data", environment: null, module: "." };
  assert.equal(payloadName(choice), "user_data of aws_instance.app");
  assert.equal(payloadName({ ...choice, environment: "$(zap)" }), "user_data of aws_instance.app in \\$(zap)");
  assert.equal(payloadName({ ...choice, environment: "$(a b)" }), "user_data of aws_instance.app in $(a b)");
});

test("a placeholder ends on its own line", () => {
  const text = "😀 «var.a» «\n» «sensitive»";
  const found = placeholders(text).map(([start, end]) => text.slice(start, end));
  assert.deepEqual(found, ["«var.a»", "«sensitive»"]);
});

test("quoted text makes no link in a notification", () => {
  assert.equal(unlinked("no flag [a](b)"), "no flag [a] (b)");
});
