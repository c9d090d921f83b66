// A short session with the program before the real one. If a flag is wrong, the language client would start the
// program five times and then report only a lost connection.

import { execFile } from "node:child_process";

const SESSION = [
  { id: 1, method: "initialize", params: { capabilities: {} } },
  { method: "initialized", params: {} },
  { id: 2, method: "shutdown" },
  { method: "exit" },
];

/** Why the program cannot serve with these arguments, if it cannot. */
export function refusal(program: string, args: string[], cwd?: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { cwd, timeout: 30_000 }, (error, stdout, stderr) => {
      if (error !== null) {
        resolve(stderr.trim() || error.message);
      } else {
        resolve(stdout.includes('"capabilities"') ? undefined : "the program is not a language server");
      }
    });
    // A program that refuses its flags reads nothing, and its own message says more than a broken pipe.
    child.stdin?.on("error", () => undefined);
    child.stdin?.end(SESSION.map(framed).join(""));
  });
}

function framed(message: object): string {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  return `Content-Length: ${body.length.toString()}\r\n\r\n${body}`;
}
