import { statSync } from "node:fs";
import { defineTool, type Tool } from "@cambium/protocol";
import * as z from "zod";

/** One line of JSON. */
export function describeFile(file: string, path: string): string {
  const stats = statSync(file);
  const type = stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other";
  const mode = (stats.mode & 0o777).toString(8).padStart(3, "0");
  return JSON.stringify({ path, type, size: stats.size, mode, modified: stats.mtime.toISOString() });
}

/** What `fs.stat` is to a model. */
export const statFile: Tool = defineTool({
  name: "stat_file",
  description: "Show a file's type, size, mode and time without reading it.",
  input: z.object({ path: z.string() }),
  groups: ["file"],
  effects: ({ path }) => [{ kind: "read", path }],
  run: async ({ path }, { files }) => ({ text: describeFile(await files.locate(path), path) }),
});
