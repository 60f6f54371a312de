// Makes the bundle's bytecode for the Node that runs this. Reading bytecode takes time too, so the chunks of a start get
// only the functions that a start calls, found by rehearsing one. The other chunks get all of theirs.
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Script } from "node:vm";
import { BYTECODE, DIST, requireWith, scriptOf } from "./chunks.ts";

const LONGEST_REHEARSAL_MS = 60_000;
const chunks = readdirSync(DIST).filter((name) => /-[\w-]{8}\.js$/.test(name));
const rehearsed = new Map<string, Script>();

/** Runs a prompt in an empty home up to its first request, which goes to this process and ends it. */
function rehearse(home: string): void {
  setTimeout(() => process.exit(1), LONGEST_REHEARSAL_MS);
  const server = createServer(() => process.exit(0)).listen(0, "127.0.0.1", () => {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const model = { LLM_PROVIDER: "openai_compatible", LLM_BASE_URL: url, LLM_MODEL: "none", LLM_API_KEY: "none" };
    const homes = { HOME: home, USERPROFILE: home, CAMBIUM_HOME: join(home, "cambium") };
    Object.assign(process.env, homes, model, { CAMBIUM_CONTEXT_WINDOW: "200000" });
    process.chdir(home);
    process.argv.push("--prompt", "Rehearse.");
    const load = requireWith((chunk) => rehearsed.set(chunk, scriptOf(chunk)).get(chunk) as Script);
    load(`./${chunks.find((name) => /^cambium-[\w-]{8}\.js$/.test(name))}`);
  });
}

function whole(chunk: string): Script {
  setFlagsFromString("--no-lazy");
  const script = scriptOf(chunk);
  // Bytecode is stamped with the flags, and is accepted only under the same ones.
  setFlagsFromString("--lazy");
  return script;
}

function save(chunk: string): void {
  // V8 does not check bytecode for damage, so it must never find a part of a file.
  const file = join(BYTECODE, chunk);
  writeFileSync(`${file}.part`, (rehearsed.get(chunk) ?? whole(chunk)).createCachedData());
  renameSync(`${file}.part`, file);
}

mkdirSync(BYTECODE, { recursive: true });
const home = mkdtempSync(join(tmpdir(), "cambium-rehearsal-"));
process.on("exit", () => {
  for (const chunk of chunks) save(chunk);
  process.chdir(DIST);
  try {
    rmSync(home, { recursive: true });
  } catch {
    // Windows keeps the files that this process has open.
  }
});
rehearse(home);
