import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type JsonObject, messageOf, resolvePath } from "@cambium/protocol";
import type * as z from "zod";
import { type Advice, type Cascade, cascade } from "./cascade.ts";
import { parseConfig, readText } from "./file.ts";
import { environmentLayer, type Layer } from "./layer.ts";
import { configFilesIn, type Dirs, type Environment, projectFolders, projectRoot } from "./locations.ts";
import { judgeFile, type Project, type ProjectFile, projectOf, recordOf } from "./trust.ts";

export interface LoadOptions {
  cwd: string;
  env: Environment;
  /** Without them, neither the user's file nor the project's is read. */
  dirs?: Dirs;
  /** Replaces both files, and counts as the user's. */
  file?: string;
  /** A directory whose project is read in place of that of `cwd`, even beside `file`. Relative paths still start at `cwd`. */
  project?: string | undefined;
  /** The last layer: a program's options, or flags. */
  overrides?: Pick<Layer, "source" | "values" | "textual" | "spell">;
  advice?: Advice;
}

export interface LoadedConfig<Shape extends z.ZodRawShape> extends Cascade<Shape> {
  /** The user's file, if there is one. */
  userFile: string | undefined;
  project: Project | undefined;
  /** The nearest `.mcp.json`, or Cursor's or VS Code's file in its place. */
  mcpFile: McpFile | undefined;
  /** The files, present or not, whose change makes `reload` give something else. Trust records are among them. */
  watched(): string[];
  /** Reads everything again, with the same overrides, and for another project if one is given. */
  reload(project?: string): Promise<LoadedConfig<Shape>>;
}

/** A list of MCP servers. Other programs read it too, so a fault in it is kept here and stops nothing. */
export interface McpFile {
  file: string;
  /** The folder that its servers start in. */
  root: string;
  trusted: boolean;
  content?: JsonObject;
  problem?: string;
}

const MCP_FILES = [".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json"];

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

  const within = options.project ?? (file === undefined ? cwd : undefined);
  const root = within && dirs ? projectRoot(within, dirs) : undefined;
  const projectFile = root && firstIn(join(root, ".cambium"));
  const files: ProjectFile[] = [];
  if (dirs && root && projectFile) {
    const text = readText(projectFile);
    const project = judgeFile(dirs, root, projectFile, text);
    files.push(project);
    layers.push({ source: projectFile, values: await parseConfig(projectFile, text), base: root, project });
  }

  const mcpPlaces = (dirs ? projectFolders(options.project ?? cwd) : [])
    .flatMap((folder) => MCP_FILES.map((name) => ({ folder, path: join(folder, name) })))
    // In the home, that is Cursor's own list and no project's.
    .filter(({ path }) => path !== join(env.HOME ?? "", ".cursor/mcp.json"));
  const mcp = mcpPlaces.find(({ path }) => existsSync(path));
  const mcpFile =
    dirs && mcp
      ? await readMcpFile(
          mcp.path,
          (text) => {
            const judged = judgeFile(dirs, mcp.folder, mcp.path, text);
            files.push(judged);
            return judged.trusted;
          },
          mcp.folder,
        )
      : undefined;

  layers.push(environmentLayer(shape, env, cwd));
  if (overrides) layers.push({ ...overrides, base: cwd });
  const result = cascade(shape, layers, env, options.advice);
  return {
    ...result,
    warnings: [...warnings, ...result.warnings],
    userFile,
    project: projectOf(files),
    mcpFile,
    watched: () => [
      ...[userFile ?? (dirs && join(dirs.config, "config.json")), projectFile].filter((path) => path !== undefined),
      ...mcpPlaces.map(({ path }) => path),
      ...(dirs ? files.map((judged) => recordOf(dirs, judged.root, judged.file)) : []),
    ],
    reload: (project = options.project) => loadConfig(shape, { ...options, project }),
  };
}

/** The text that `isTrusted` judges is the text that is parsed: the file is read once. */
export async function readMcpFile(
  file: string,
  isTrusted: (text: string) => boolean,
  root: string = dirname(file),
): Promise<McpFile> {
  let trusted = false;
  try {
    const text = readText(file);
    trusted = isTrusted(text);
    return { file, root, trusted, content: await parseConfig(file, text) };
  } catch (error) {
    return { file, root, trusted, problem: messageOf(error) };
  }
}
