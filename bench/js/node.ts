// The entry point under the user's own Node: one JSON request a line, one reply a line.

import process from "node:process";
import { createInterface } from "node:readline";
import { handler } from "./handler.ts";

const handle = handler(`Node ${process.versions.node} (V8 ${process.versions.v8})`);

function answer(line: string): { Ok: unknown } | { Err: string } {
  try {
    return { Ok: handle(JSON.parse(line)) };
  } catch (error) {
    return { Err: String(error) };
  }
}

// Standard output is for replies alone.
globalThis.console = new console.Console(process.stderr);
createInterface({ input: process.stdin }).on("line", (line: string) => {
  process.stdout.write(`${JSON.stringify(answer(line))}\n`);
});
