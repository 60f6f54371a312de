// Writes docs/terminal.svg from a run of the built program. The tools are real; the model's replies are scripted.
// Usage: npm run script -- tooling/terminal/picture.ts
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createScratch, SAMPLE_FIX, startModelServer } from "@cambium/testkit";
import { startPty } from "./pty.ts";
import { svgOf } from "./svg.ts";

const root = join(import.meta.dirname, "../..");
const [, read, edit, check] = SAMPLE_FIX.map((call) => [call]);

await using server = await startModelServer({
  script: [
    { text: "I'll start with the function that the test covers.", calls: read },
    { text: "`sum` subtracts its arguments. That is a **one-character** fix.", calls: edit },
    { calls: check },
    "The test passes now:\n\n```js\nsum(2, 3); // 5, where it gave -1\n```",
  ],
});
await using scratch = createScratch({
  config: { approval_mode: "edits", context_window: 128_000 },
});
const pty = startPty([process.execPath, join(root, "apps/cli/bin/cambium.js")], {
  cwd: scratch.project,
  env: scratch.env({ server, wire: "chat", env: { HOME: scratch.root } }),
  columns: 80,
  rows: 60,
});
try {
  await pty.sees("edits mode");
  await pty.enter("The sum test fails. Can you fix it?");
  await pty.sees("Allow bash?");
  pty.write("y");
  await pty.sees(/gave -1\n\n.*\n› Ask/);
  pty.write("Now add a test for @sum");
  await pty.sees(/\n {2}sum\.test\.js/);
  const title = "Cambium fixes a failing test in a terminal";
  writeFileSync(join(root, "docs/terminal.svg"), svgOf(pty.emulator, pty.text().split("\n").length, title));
} finally {
  await pty.stop();
}
