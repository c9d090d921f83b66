// The words that stand around a preview.

import type { Choice, Preview } from "./protocol";

/** In a label, VS Code draws `$(name)` as an icon unless it is escaped. */
export function literal(text: string): string {
  return text.replace(/\$\((?=[\w-]+(~\w+)?\))/g, "\\$&");
}

/** In a notification, VS Code makes a link of `[text](address)`, and has no way to escape it. */
export function unlinked(text: string): string {
  return text.replaceAll("](", "] (");
}

export function payloadName(choice: Choice): string {
  const name = `${choice.attribute} of ${choice.address}`;
  return literal(choice.environment === null ? name : `${name} in ${choice.environment}`);
}

export function chosen(preview: Preview): Choice | undefined {
  return preview.choices.find((choice) => choice.id === preview.id);
}

export function sizeSentence(preview: Preview): string {
  return (preview.isOverLimit ? "$(error) " : "") + literal(preview.size);
}

/** For the status bar, which has no room for the sentence. */
export function shortSize(preview: Preview): string {
  if (preview.error !== undefined) {
    return "not rendered";
  }
  if (preview.bytes === 0) {
    return "no known text";
  }
  if (preview.limit === null || preview.limit === 0) {
    return `${preview.bytes.toLocaleString("en-US")} bytes`;
  }
  let percent = Math.round((preview.bytes * 100) / preview.limit);
  // Only a payload that is exactly full reads 100%.
  if (percent === 100) {
    percent += Math.sign(preview.bytes - preview.limit);
  }
  return `${percent.toString()}% of limit`;
}

/** The start and end offsets of each «name» that stands for an unknown or masked value. */
export function placeholders(text: string): [number, number][] {
  return Array.from(text.matchAll(/«[^«»\n]*»/g), (match) => [match.index, match.index + match[0].length]);
}
