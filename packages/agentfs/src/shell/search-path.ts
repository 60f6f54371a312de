import { isAbsolute, join } from "node:path";
import { defaultToolPath } from "../agents/controls.ts";
import { linesOf, readText } from "../tree/files.ts";
import { type Environment, hostPath, type Tree, userHome } from "../tree/layout.ts";

/** Where `tsh` looks: by `.tshrc`, else the process's `CTX_PATH`, else the default. An agent's ignores `.tshrc`. */
export function searchPath(tree: Tree, env: Environment, warn: (text: string) => void): string[] {
  const home = env.CTX_HOME ? hostPath(tree, env.CTX_HOME) : userHome(tree);
  const value = env.CTX_AGENT
    ? (env.CTX_PATH ?? "")
    : (pathOf(join(home, ".tshrc"), warn) ?? (env.CTX_PATH || undefined));
  if (value === undefined) return defaultToolPath(tree);
  return value.split(":").filter((entry) => {
    if (entry && !isAbsolute(entry))
      warn(`"${entry}" in CTX_PATH is passed over. Write an absolute path: nothing is expanded.`);
    return isAbsolute(entry);
  });
}

function pathOf(file: string, warn: (text: string) => void): string | undefined {
  let path: string | undefined;
  for (const { text, line } of linesOf(readText(file))) {
    const value = /^CTX_PATH\s*=\s*(["']?)(.*)\1$/.exec(text)?.[2];
    if (value === undefined) warn(`${file}:${line} is passed over. The file is data, and holds only CTX_PATH=DIR:DIR.`);
    path = value ?? path;
  }
  return path;
}
