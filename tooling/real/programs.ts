import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const CACHE = join(import.meta.dirname, "../../.cache/real");
const SOURCES = {
  "llama-server": { spec: "llama.cpp=*=cpu*", homepage: "https://github.com/ggml-org/llama.cpp" },
  ollama: { spec: "ollama=0.24.0=cpu*", homepage: "https://ollama.com/download" },
};

export type ProgramName = keyof typeof SOURCES;

/** Finds a server on PATH or in the cache, and otherwise installs it there from conda-forge. */
export function provideProgram(name: ProgramName): string {
  const prefix = join(CACHE, name);
  const cached = join(prefix, "bin", name);
  const found = onPath(name) ?? (existsSync(cached) ? cached : undefined);
  if (found) return found;

  const { spec, homepage } = SOURCES[name];
  const advice = `Install it from ${homepage} and put it on PATH`;
  const micromamba = onPath("micromamba");
  if (!micromamba)
    throw new Error(`${name} was not found. ${advice}, or install micromamba so that it can be fetched.`);
  console.error(`Installing ${name} from conda-forge into ${prefix}`);
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge", spec];
  spawnSync(micromamba, args, { stdio: ["ignore", 2, 2] });
  if (!existsSync(cached)) throw new Error(`micromamba could not install "${spec}". ${advice}.`);
  return cached;
}

function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).find(existsSync);
}
