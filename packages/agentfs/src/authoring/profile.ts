import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CambiumError, type JsonObject, resolvePath } from "@cambium/protocol";
import * as z from "zod";
import { checkMount, type Grants, type Mount } from "../agents/grants.ts";
import { readText } from "../tree/files.ts";
import { isName } from "../tree/names.ts";
import type { Draft } from "./draft.ts";
import { importEve, isEveProject } from "./eve.ts";

export interface Profile {
  /** The file or Eve project that it was read from. */
  source: string;
  name: string;
  draft: Draft;
  warnings: string[];
}

export interface ProfileOptions {
  cwd: string;
  /** Where a short name is looked for, in order. */
  folders: readonly string[];
  /** Reads YAML, or JSON with comments. */
  parse(file: string, text: string): Promise<JsonObject>;
}

const EXTENSIONS = ["yaml", "yml", "json"];
const text = z.string().optional();

const schema = z.strictObject({
  schema: z.enum(["cortexfs.agent.profile/v1", "cambium.agent.profile/v1"]).optional(),
  ...{ name: text, description: text, instructions: text, prompt_template: text },
  ...{ model: text, parent: text, life: text, label: text, cwd: text },
  tools: z.array(z.string()).optional(),
  shared: z.array(z.string()).optional(),
  mounts: z.array(z.strictObject({ source: z.string(), target: z.string(), mode: z.enum(["ro", "rw"]) })).optional(),
});

/** `from` is a profile, a folder that holds one, an Eve project, or a short name. */
export async function loadProfile(from: string, { cwd, folders, parse }: ProfileOptions): Promise<Profile> {
  const path = resolvePath(cwd, from);
  const inFolder = (folder: string): string[] => EXTENSIONS.map((extension) => join(folder, `agent.${extension}`));
  const direct = [path, ...inFolder(path)].find(isFile);
  if (!direct && isEveProject(path)) return importEve(path);
  const searched = isName(from) ? folders : [];
  const named = searched.flatMap((folder) => [
    ...inFolder(join(folder, from)),
    ...EXTENSIONS.map((extension) => join(folder, `${from}.${extension}`)),
  ]);
  const file = direct ?? named.find(isFile);
  if (file) return profileOf(file, await parse(file, readText(file) ?? ""));
  throw new CambiumError(
    "config",
    `No profile "${from}" was found in ${[cwd, ...searched].join(", ")}. Name an agent.yaml, agent.yml or agent.json, or an Eve project with agent/instructions.md.`,
  );
}

function profileOf(file: string, value: JsonObject): Profile {
  if (Object.keys(value).length === 0)
    throw new CambiumError("config", `${file} is empty. Give it at least a name or instructions.`);
  // YAML reads a key with nothing after it as null. A list of tools that was emptied must not become the default, all.
  const given = Object.entries({ ...value, ...(value.tools === null && { tools: [] }) });
  const parsed = schema.safeParse(Object.fromEntries(given.filter(([, each]) => each !== null)));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const fault = issue?.path.length
      ? `${z.core.toDotPath(issue.path)}: ${issue.message}`
      : `${issue?.message}. The keys are ${Object.keys(schema.shape).join(", ")}`;
    throw new CambiumError("config", `${file}: ${fault}.`);
  }
  const { schema: _, name, prompt_template, shared, mounts, ...rest } = parsed.data;
  const mountOf = ({ source, target, mode }: Mount): Mount =>
    checkMount(resolvePath(dirname(file), source), target, mode, `${file}: mounts`);
  const stem = basename(file).replace(/\.\w+$/, "");
  return {
    source: file,
    name: name ?? (stem === "agent" ? basename(resolve(file, "..")) : stem),
    draft: { ...rest, template: prompt_template, shared: shared?.map(parseShare), mounts: mounts?.map(mountOf) },
    warnings: [],
  };
}

/** `SPACE:read` or `SPACE:write`. */
export function parseShare(share: string): Grants["shared"][number] {
  const [, space, access] = /^(.+):(read|write)$/.exec(share) ?? [];
  if (space) return { space, access: access === "write" ? "write" : "read" };
  throw new CambiumError("config", `${JSON.stringify(share)} is no share. Write SPACE:read or SPACE:write.`);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
