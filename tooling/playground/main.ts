import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CambiumError } from "@cambium/protocol";
import { keysOf, settings as schema } from "@cambium/sdk/program";
import { runBatch, variantsOf } from "./batch.ts";
import { report } from "./report.ts";
import { resultsIn } from "./result.ts";
import { type RunOptions, runTask } from "./run.ts";
import { readTask, taskNames } from "./task.ts";

const USAGE = `Usage: npm run playground -- run TASK [LABEL]
       npm run playground -- batch [TASK…] [-n ROUNDS] [--compare KEY=A,B]… [--label LABEL]
       npm run playground -- report [FOLDER…]

  --set KEY=VALUE     A setting for every run. Repeatable.
  --compare KEY=A,B   Runs each task with each value. Repeated, with each combination.
  --provider, --model, --base-url, --config, --max-turns, --max-cost   As for cambium; limits are for one run.
  --timeout SECONDS   For one run (1800).
  --out FOLDER        Where runs are kept (tooling/playground/runs).
  --scripted fix|nothing   A script in place of a model, to test the harness.

The tasks are ${taskNames().join(", ")}.
`;
const PASSED_ON = ["provider", "model", "base-url", "config", "max-turns", "max-cost"] as const;

function fail(message: string): never {
  throw new CambiumError("config", message);
}

/** npm runs scripts at the root, and paths are meant from where it was called. */
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);

function assignment(text: string): [key: string, value: string] {
  const [, key = "", value = ""] = /^([^=]+)=(.+)$/s.exec(text) ?? fail(`"${text}" is not KEY=VALUE.`);
  // Cambium would only warn, and the batch would compare a setting with itself.
  if (!keysOf(schema).some(({ name }) => key === name || key.startsWith(`${name}.`)))
    fail(`"${key}" is not a setting. See docs/settings.md.`);
  return [key, value];
}

function positive(flag: string, text: string): number {
  return /^[1-9]\d{0,5}$/.test(text) ? Number(text) : fail(`${flag} takes a whole number above 0, not "${text}".`);
}

function labelled(label: string | undefined): string {
  if (label === undefined) return new Date().toISOString().slice(0, 19).replace(/\D/g, "");
  return /^\w[\w.-]*$/.test(label) ? label : fail("A label can have letters, digits, dots and dashes.");
}

async function main(args: string[]): Promise<number> {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...(Object.fromEntries(PASSED_ON.map((flag) => [flag, text])) as Record<(typeof PASSED_ON)[number], typeof text>),
      set: { ...text, multiple: true, default: [] },
      compare: { ...text, multiple: true },
      rounds: { ...text, short: "n" },
      label: text,
      timeout: { ...text, default: "1800" },
      out: text,
      scripted: text,
      help: { type: "boolean", short: "h" },
    },
  });
  const [action, ...names] = positionals;
  const out = values.out === undefined ? join(import.meta.dirname, "runs") : fromCaller(values.out);
  if (values.help || action === undefined || action === "report") {
    const folders = names.length > 0 ? names.map(fromCaller) : [out];
    process.stdout.write(values.help || !action ? USAGE : report(folders.flatMap((folder) => resultsIn(folder))));
    return 0;
  }

  const { scripted, config } = values;
  if (scripted !== undefined && scripted !== "fix" && scripted !== "nothing") fail("--scripted takes fix or nothing.");
  if (scripted && (values.provider ?? values["base-url"] ?? config)) fail("--scripted brings its own provider.");
  const given = { ...values, config: config && fromCaller(config) };
  const options: RunOptions = {
    settings: Object.fromEntries(values.set.map(assignment)),
    flags: PASSED_ON.flatMap((flag) => (given[flag] === undefined ? [] : [`--${flag}=${given[flag]}`])),
    scripted,
    timeoutMs: positive("--timeout", values.timeout) * 1000,
  };

  if (action === "run") {
    const [name = fail(`Name a task: ${taskNames().join(", ")}.`), label = values.label, extra] = names;
    if (extra ?? values.compare ?? values.rounds) fail("run takes one task, once. Use batch for more.");
    const folder = join(out, `${name}-${labelled(label)}`);
    const result = await runTask(readTask(name), folder, options);
    process.stdout.write(`${report([result])}\nKept in ${folder}\n`);
    return result.passed ? 0 : 1;
  }
  if (action !== "batch") fail(`Unknown action "${action}". The actions are run, batch and report.`);
  const folder = join(out, `batch-${labelled(values.label)}`);
  const batch = {
    tasks: [...new Set(names.length > 0 ? names : taskNames())].map(readTask),
    variants: variantsOf((values.compare ?? []).map(assignment).map(([key, list]) => [key, list.split(",")])),
    rounds: positive("-n", values.rounds ?? "1"),
  };
  const { results, broken } = await runBatch(batch, folder, options);
  process.stdout.write(`${report(results)}\nKept in ${folder}\n`);
  return broken === 0 && results.every(({ passed }) => passed) ? 0 : 1;
}

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  if (!(error instanceof Error && "code" in error)) throw error;
  console.error(`playground: ${error.message}`);
  return 2;
});
