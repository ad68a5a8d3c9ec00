// The entry point under the user's own Node: one JSON request a line, one reply a line.

import process from "node:process";
import { createInterface } from "node:readline";
import v8 from "node:v8";
import { handler } from "./handler.ts";

for (const flag of process.argv.slice(2)) v8.setFlagsFromString(flag);

const handle = handler(`Node ${process.versions.node} (V8 ${process.versions.v8})`, () => {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
});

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
