import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { CambiumError, type Command, decodeTextFile, isWithin, messageOf } from "@cambium/protocol";
import { isCommandName } from "../line.ts";
import { fillTemplate, parseTemplate } from "./template.ts";

const MAX_BYTES = 100 * 1024;
const MAX_ENTRIES = 500;
const MAX_DEPTH = 3;

export interface CommandFolder {
  path: string;
  /** For a project's folder, the project. Its files must stay in there when links are followed. */
  project?: string;
}

export interface Discovery {
  commands: Command[];
  /** The files that did not become commands, and why. */
  skipped: { file: string; name: string; problem: string }[];
}

/** Makes a command of each Markdown file, which sends its text and runs nothing. The first to have a name keeps it. */
export function discoverCommands(folders: readonly CommandFolder[], reserved: (name: string) => boolean): Discovery {
  const commands = new Map<string, Command>();
  const skipped: Discovery["skipped"] = [];
  for (const folder of folders) {
    for (const file of markdownFiles(folder)) {
      const name = relative(folder.path, file).slice(0, -".md".length).replaceAll(sep, ":").toLowerCase();
      try {
        if (!isCommandName(name)) throw new Error('a name may hold only letters, digits, "-" and "_"');
        if (reserved(name)) throw new Error(`/${name} is built in`);
        if (commands.has(name)) throw new Error(`another file is /${name} already`);
        commands.set(name, commandOf(name, file, folder));
      } catch (error) {
        skipped.push({ file, name, problem: messageOf(error) });
      }
    }
  }
  return { commands: [...commands.values()], skipped };
}

function commandOf(name: string, file: string, { project }: CommandFolder): Command {
  const real = realpathSync(file);
  // Otherwise a link would send any file that the user can read, or the project's `.env`, to the model.
  if (project && (!isInside(project, real) || !/\.md$/i.test(real)))
    throw new Error("it leads to something other than a Markdown file in the project");
  const stats = statSync(real);
  if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it must be a file of at most 100 KiB");
  const { description, usage, body } = parseTemplate(decodeTextFile(readFileSync(real)));
  if (body === "") throw new Error("it has no text");
  return {
    name,
    ...(usage && { usage }),
    description: `${description} (${project ? "project" : "user"})\nFrom ${file}`,
    takesText: true,
    effects: () => (project ? [{ kind: "read", path: real }] : []),
    async run(args) {
      const prompt = fillTemplate(body, args);
      if (prompt.trim() === "") throw new CambiumError("config", `/${name} needs arguments.`);
      return { text: "", prompt };
    },
  };
}

function markdownFiles({ path, project }: CommandFolder): string[] {
  const files: string[] = [];
  let room = MAX_ENTRIES;
  function walk(folder: string, depth: number): void {
    for (const name of namesIn(folder, project)) {
      if (room-- <= 0) return;
      if (/\.md$/i.test(name)) files.push(join(folder, name));
      else if (depth < MAX_DEPTH) walk(join(folder, name), depth + 1);
    }
  }
  walk(path, 1);
  return files;
}

function namesIn(folder: string, project: string | undefined): string[] {
  try {
    if (project && !isInside(project, realpathSync(folder))) return [];
    return readdirSync(folder)
      .filter((name) => !name.startsWith("."))
      .sort();
  } catch {
    // Most projects have no such folder, and a file that is not Markdown is no folder either.
    return [];
  }
}

function isInside(folder: string, real: string): boolean {
  return isWithin(realpathSync(folder), real);
}
