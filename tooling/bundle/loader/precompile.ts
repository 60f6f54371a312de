// Makes the bundle's bytecode for the Node that runs this. Reading bytecode takes time too, so the chunks of a start get
// only the functions that a start calls, found by rehearsing one. The other chunks get all of theirs.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Script } from "node:vm";
import { BYTECODE, UNFINISHED, writeBytecode } from "./bytecode.ts";
import { requireWith, scriptOf } from "./chunks.ts";

/** The build names them, since an archive that was unpacked over an older one lies among that one's chunks. */
declare const CHUNKS: readonly string[];
declare const PROGRAM: string;

const LONGEST_REHEARSAL_MS = 60_000;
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
    load(`./${PROGRAM}`);
  });
}

function whole(chunk: string): Script {
  setFlagsFromString("--no-lazy");
  const script = scriptOf(chunk);
  // Bytecode is stamped with the flags, and is accepted only under the same ones.
  setFlagsFromString("--lazy");
  return script;
}

function save(): void {
  for (const chunk of CHUNKS) writeBytecode(chunk, (rehearsed.get(chunk) ?? whole(chunk)).createCachedData());
  rmSync(BYTECODE, { recursive: true, force: true });
  renameSync(UNFINISHED, BYTECODE);
}

// It fails if the installation has just been removed, which must not come back.
for (const folder of [dirname(UNFINISHED), UNFINISHED]) if (!existsSync(folder)) mkdirSync(folder);
const home = mkdtempSync(join(tmpdir(), "cambium-rehearsal-"));
process.on("exit", () => {
  process.chdir(tmpdir());
  try {
    rmSync(home, { recursive: true });
  } catch {
    // Windows keeps the files that this process has open.
  }
  save();
});
rehearse(home);
