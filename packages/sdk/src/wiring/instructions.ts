import { join } from "node:path";
import { homeDirs, loadConfig } from "@cambium/config";
import {
  type AgentContextOptions,
  agentContext,
  createInstructions,
  type Instructions,
  instructionSettings,
  manageSkills,
  type PromptTexts,
  previewPrompt,
  promptFrame,
  type SiteOptions,
  type SkillRequest,
  sessionFrame,
} from "@cambium/instructions";
import { createPolicy, type Policy } from "@cambium/policy";
import type { CommandResult, Feature } from "@cambium/protocol";
import type { HostOptions, Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";
import { access } from "./access.ts";
import { runner } from "./shell.ts";

export const settings = instructionSettings;

export function instructions(
  surroundings: Surroundings,
  policy: Policy,
  { system, guests, view, frame = (usual) => usual }: HostOptions,
): Instructions {
  const { system_prompt, prompt_template } = surroundings.config.values;
  const texts: PromptTexts = { system_prompt, prompt_template };
  return createInstructions({
    ...siteOptions(surroundings, policy),
    view,
    ...(guests && { guests, readsHome: false }),
    frame: (session) => frame(sessionFrame({ ...texts, system_prompt: system ?? texts.system_prompt }, session)),
    rereadFrame: async () => void Object.assign(texts, await rereadTexts(surroundings)),
  });
}

/** The texts that a configuration file sets, as they are now. The cascade reads them, so trust is judged afresh. */
async function rereadTexts({ config, cwd, env, dirs }: Surroundings): Promise<PromptTexts> {
  const { sources, userFile, project } = config;
  const keys = (["system_prompt", "prompt_template"] as const).filter((key) =>
    [userFile, project?.file].some((file) => file !== undefined && file === sources.get(key)),
  );
  if (keys.length === 0) return {};
  const text = instructionSettings.prompt_template;
  const file = project ? undefined : userFile;
  const { values } = await loadConfig({ system_prompt: text, prompt_template: text }, { cwd, env, dirs, file });
  return Object.fromEntries(keys.map((key) => [key, values[key]]));
}

export function features(services: Services): Feature[] {
  return [services.instructions.feature];
}

/** A program that names a home of its own has not asked for the files that other agents keep in the user's. */
export function readsHome({ dirs, env }: Pick<Surroundings, "dirs" | "env">): boolean {
  return dirs?.data === homeDirs(env).data;
}

function siteOptions(
  { config, env, dirs }: Surroundings,
  policy: Policy = createPolicy({ settings: config.values, env, dirs, canAsk: false }),
): SiteOptions {
  const { values, project, sources, withheld } = config;
  return {
    settings: values,
    env,
    dataDir: dirs?.data,
    readsHome: readsHome({ dirs, env }),
    project: project && {
      root: project.root,
      trusted: project.trusted,
      setsContextFiles: sources.get("context_files") === project.file,
      roots: withheld.get("instruction_roots") as Record<string, string> | undefined,
    },
    withholds: policy.withholds,
  };
}

/** `agentContext` with the configuration's workspace, limits and trust as its defaults. */
export function contextFor(surroundings: Surroundings, options: AgentContextOptions): string {
  const { cwd, env, dirs } = surroundings;
  const { settings: values, project, withholds } = siteOptions(surroundings);
  return agentContext({
    ...options,
    env,
    projectDir: cwd,
    workspaceDir: options.workspaceDir ?? values.workspace_dir ?? (dirs && join(dirs.data, "workspace")),
    maxMemoryLines: options.maxMemoryLines ?? values.max_memory_lines,
    trusted: project?.trusted,
    withholds: (path) => withholds?.(path, cwd) ?? false,
  });
}

/** The system prompt that a new session would have, with the rules and the skills' metadata in it. */
export function promptFor(
  surroundings: Surroundings,
  onProblem?: (problem: string) => void,
  { view, frame = (usual) => usual }: Pick<HostOptions, "view" | "frame"> = {},
): ReturnType<typeof previewPrompt> {
  const { cwd, config } = surroundings;
  return previewPrompt({ ...siteOptions(surroundings), view }, cwd, frame(promptFrame(config.values, cwd)), onProblem);
}

/** `/skill` outside a session. Git and a skill's tests run with the user's authority, but without Cambium's keys. */
export async function runSkillRequest(surroundings: Surroundings, request: SkillRequest): Promise<CommandResult> {
  const { cwd, config } = surroundings;
  const programs = runner(surroundings, () => [...access(surroundings).secretVariables(), ...config.secretVariables]);
  const exec = programs.exec({ cwd, bounds: { canRead: () => true, canWrite: () => true } });
  try {
    return await manageSkills(siteOptions(surroundings), request, { cwd, exec, signal: new AbortController().signal });
  } finally {
    await programs.close();
  }
}
