import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { CambiumError, decodeTextFile, messageOf, type Tool } from "@cambium/protocol";
import * as z from "zod";
import type { JsOptions } from "../settings.ts";
import type { Workspaces } from "../workspaces.ts";
import { callablesOf, type Declaration, leadOf } from "./declaration.ts";
import { entryFile } from "./entry.ts";
import { readExports } from "./exports.ts";
import { locate } from "./locate.ts";
import { objectSchema, type Parameter, parametersOf } from "./parameters.ts";

interface Skill {
  /** What the workspace imports. */
  module: string;
  name: string;
  description: string;
  parameters: Parameter[];
}

/** OpenAI refuses a request with more than 128 tools, and each one costs tokens in every request. */
const MAX_UNLISTED = 40;
const MAX_NAME = 64;
const UNTYPED: Parameter[] = [
  {
    name: "args",
    schema: { type: "array", items: {}, description: "The arguments, in order." },
    required: false,
    rest: true,
    callback: false,
  },
];

/** A package that cannot be read is a problem to report and no reason not to start: the user's file serves all projects. */
export async function skillTools(
  options: JsOptions,
  workspaces: Workspaces,
): Promise<{ tools: Tool[]; problems: string[] }> {
  const tools = new Map<string, Tool>();
  const problems: string[] = [];
  for (const entry of options.settings.skill_packages) {
    const { package: specifier, functions } =
      typeof entry === "string" ? { package: entry, functions: undefined } : entry;
    try {
      for (const skill of await skillsOf(specifier, functions, options)) {
        const name = toolName(specifier, skill.name);
        if (tools.has(name))
          problems.push(`skill_packages: ${specifier} gives a second tool called ${name}, which is left out.`);
        else tools.set(name, toolOf(name, skill, workspaces));
      }
    } catch (error) {
      problems.push(`skill_packages: no tools were made from ${specifier}. ${messageOf(error)}`);
    }
  }
  return { tools: [...tools.values()], problems };
}

async function skillsOf(
  specifier: string,
  wanted: string[] | undefined,
  { cwd, settings }: JsOptions,
): Promise<Skill[]> {
  const read = async (path: string): Promise<string> => decodeTextFile(await readFile(path));
  const located = locate(specifier, cwd, settings.run_js_worker_options.libpath);
  const file = await entryFile(located, read);
  const exports = file ? await readExports(file, read) : new Map<string, Declaration[]>();
  const module = located.kind === "file" ? pathToFileURL(located.path).href : specifier;

  const skills = (wanted ?? [...exports.keys()]).flatMap((name): Skill[] => {
    const callables = (exports.get(name) ?? []).flatMap((declaration) => callablesOf(declaration));
    const lead = callables.map(({ doc }) => leadOf(doc)).find(Boolean);
    const description = lead?.slice(0, 400).toWellFormed() ?? `Calls ${name} from ${specifier}.`;
    const parameters = callables.map(parametersOf).find((all) => !all.some((one) => one.callback && one.required));
    if (wanted && callables.length > 0 && !parameters) {
      throw new CambiumError(
        "config",
        `${name} needs a callback, which a model cannot send. Remove it from "functions".`,
      );
    }
    return parameters || wanted ? [{ module, name, description, parameters: parameters ?? UNTYPED }] : [];
  });
  if (!wanted && (skills.length === 0 || skills.length > MAX_UNLISTED)) {
    const count = skills.length === 0 ? "No functions were found in it" : `It has ${skills.length} functions`;
    throw new CambiumError("config", `${count}. Name those you want: {"package": "${specifier}", "functions": [...]}.`);
  }
  return skills;
}

function toolOf(name: string, skill: Skill, workspaces: Workspaces): Tool<Record<string, unknown>> {
  const parameters = {
    ...objectSchema(skill.parameters.filter(({ callback }) => !callback)),
    additionalProperties: false,
  };
  return {
    name,
    description: skill.description,
    groups: ["data"],
    parameters,
    input: z.fromJSONSchema(parameters as z.core.JSONSchema.JSONSchema) as z.ZodType<Record<string, unknown>>,
    effects: (input) => [workspaces.effectOf(callSource(skill, input))],
    run: (input, context) => workspaces.run({ code: callSource(skill, input) }, context),
  };
}

/** Arguments go in as JSON, so nothing that the model sends can become code. */
function callSource({ module, name, parameters }: Skill, input: Record<string, unknown>): string {
  const given = parameters.slice(0, parameters.findLastIndex((parameter) => Object.hasOwn(input, parameter.name)) + 1);
  const list = given.map(({ name: key, rest }) => `${rest ? "..." : ""}${JSON.stringify(input[key])}`);
  const key = JSON.stringify(name);
  return `import(${JSON.stringify(module)}).then((m) => (${key} in m ? m : Object(m.default))[${key}](${list.join(", ")}))`;
}

function toolName(specifier: string, exported: string): string {
  const module = /^[./~]/.test(specifier)
    ? basename(specifier).replace(/\.[cm]?[jt]s$/, "")
    : specifier.replace(/^node:|^@/, "");
  const name = `${module}__${exported}`.replace(/[^\w-]/g, "_").replace(/^(?=[\d-])/, "_");
  if (name.length <= MAX_NAME) return name;
  return `${name.slice(0, MAX_NAME - 9)}_${createHash("sha256").update(name).digest("hex").slice(0, 8)}`;
}
