import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createPlainRenderer } from "@cambium/cli";
import { createHost, readSurroundings } from "@cambium/sdk";
import { PROJECT, TASK } from "../demo/project.ts";
import { scriptedModel } from "../demo/script.ts";
import { EXIT_CODES, UsageError } from "../exit.ts";
import { runOwned } from "../headless.ts";
import { PROGRAM } from "../program.ts";

const USAGE = `Usage: cambium demo

A scripted model fixes a failing test in a temporary sample project. It needs no key and no network.
`;

const INTRODUCTION = `Cambium demo. The model is SCRIPTED: its replies are fixed, and no AI or network is involved.
The loop, the tools and the journal are the real ones, at work in a temporary sample project.
`;

export async function run(args: string[]): Promise<number> {
  if (args[0] === "--help" || args[0] === "-h") {
    process.stdout.write(USAGE);
    return 0;
  }
  if (args.length > 0) throw new UsageError("cambium demo takes no arguments.");
  process.stdout.write(INTRODUCTION);

  const folder = mkdtempSync(join(tmpdir(), "cambium-demo-"));
  try {
    const cwd = join(folder, "till");
    mkdirSync(cwd);
    for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(cwd, name), text);
    // The user's settings, such as a deny rule or a dry run, are for their own projects.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(CAMBIUM|LLM)_/.test(name)));
    const overrides = { source: "the demo", values: { approval_mode: "allow" } };
    const host = await createHost(await readSurroundings({ cwd, env, home: join(folder, "home"), overrides }), {
      provider: scriptedModel,
    });

    process.stdout.write(`\n> ${TASK}\n\n`);
    const render = createPlainRenderer({ stdout: process.stdout, stderr: process.stdout }, { previews: true });
    const result = await runOwned(
      host,
      {},
      { type: "message", content: [{ type: "text", text: TASK }] },
      render,
    ).finally(host.close);
    render({ ...result, session: "" });
    // `npm start` without a prefix works only in the clone.
    const program = PROGRAM === "cambium" ? PROGRAM : fileURLToPath(new URL("../bin/cambium.js", import.meta.url));
    process.stdout.write(
      `\nTo use a real model, set a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY and run "${program}" in your project.\n`,
    );
    return EXIT_CODES[result.status];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
