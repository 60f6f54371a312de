import type { ScriptedCall } from "../server/script.ts";

/** A tiny Node project whose one test fails, because `sum` subtracts. */
export const SAMPLE_FILES: Readonly<Record<string, string>> = {
  "package.json": `${JSON.stringify({ name: "sample", type: "module", scripts: { test: "node sum.test.js" } }, null, 2)}\n`,
  "sum.js": "export function sum(a, b) {\n  return a - b;\n}\n",
  "sum.test.js": `import assert from "node:assert/strict";
import { sum } from "./sum.js";

assert.equal(sum(2, 3), 5);
console.log("1 test passed");
`,
};

/** The calls that repair the sample project, in order: search, read, edit, run. */
export const SAMPLE_FIX: readonly ScriptedCall[] = [
  { name: "grep_files", arguments: { pattern: "function sum" } },
  { name: "read_file", arguments: { path: "sum.js" } },
  { name: "replace_in_file", arguments: { path: "sum.js", old_text: "a - b", new_text: "a + b" } },
  { name: "bash", arguments: { command: "node sum.test.js" } },
];
