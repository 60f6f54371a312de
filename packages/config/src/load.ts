import { dirname, join } from "node:path";
import { resolvePath } from "@cambium/protocol";
import type * as z from "zod";
import { type Cascade, cascade } from "./cascade.ts";
import { parseConfig, readText } from "./file.ts";
import { environmentLayer, type Layer } from "./layer.ts";
import { configFilesIn, type Dirs, type Environment, projectRoot } from "./locations.ts";
import { isTrusted, type Project } from "./trust.ts";

export interface LoadOptions {
  cwd: string;
  env: Environment;
  /** Without them, neither the user's file nor the project's is read. */
  dirs?: Dirs;
  /** Replaces both files, and counts as the user's. */
  file?: string;
  /** The last layer: a program's options, or flags. */
  overrides?: Pick<Layer, "source" | "values" | "textual" | "spell">;
}

export interface LoadedConfig<Shape extends z.ZodRawShape> extends Cascade<Shape> {
  /** The user's file, if there is one. */
  userFile: string | undefined;
  project: Project | undefined;
}

/** Defaults, then the user's file, the project's, the environment and the overrides. */
export async function loadConfig<Shape extends z.ZodRawShape>(
  shape: Shape,
  options: LoadOptions,
): Promise<LoadedConfig<Shape>> {
  const { cwd, env, dirs, file, overrides } = options;
  const warnings: string[] = [];
  const firstIn = (folder: string): string | undefined => {
    const [first, ...others] = configFilesIn(folder);
    warnings.push(...others.map((other) => `${other} is ignored, since ${first} is read in its place.`));
    return first;
  };

  const layers: Layer[] = [];
  const userFile = file === undefined ? dirs && firstIn(dirs.config) : resolvePath(cwd, file);
  if (userFile)
    layers.push({ source: userFile, values: await parseConfig(userFile, readText(userFile)), base: dirname(userFile) });

  const root = file === undefined && dirs ? projectRoot(cwd, dirs) : undefined;
  const projectFile = root && firstIn(join(root, ".cambium"));
  let project: Project | undefined;
  if (dirs && root && projectFile) {
    const text = readText(projectFile);
    project = { root, file: projectFile, text, trusted: isTrusted(dirs, { root, text }) };
    layers.push({ source: projectFile, values: await parseConfig(projectFile, text), base: root, project });
  }

  layers.push(environmentLayer(env, cwd));
  if (overrides) layers.push({ ...overrides, base: cwd });
  const result = cascade(shape, layers, env);
  return { ...result, warnings: [...warnings, ...result.warnings], userFile, project };
}
