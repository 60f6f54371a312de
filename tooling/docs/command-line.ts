import { FLAG_LIST } from "../../apps/cli/src/flags.ts";
import { SUBCOMMANDS } from "../../apps/cli/src/subcommands.ts";
import { table } from "./table.ts";

/** The page that explains each subcommand. */
const PAGES: Record<string, string> = {
  "sessions.md#managing-sessions": "sessions",
  "export.md": "export",
  "instructions.md": "context",
  "skills.md#commands": "skill",
  "models.md": "models",
  "providers.md": "auth provider",
  "audit.md": "trace audit",
  "jobs.md": "jobs",
  "agent-tree.md": "bootstrap ls cat set path exec tsh schedule queue agent send",
  "configuration.md#trust": "trust",
  "mcp.md#serving-cambiums-tools": "serve",
  "editors.md": "acp",
  "#doctor": "doctor",
  "#shell-completion": "completion",
};

export function commandLineTables(): string {
  const flags = FLAG_LIST.map(([name, { short, value, help }]) => [
    `${short ? `\`-${short}\`, ` : ""}\`--${name}${value ? ` ${value}` : ""}\``,
    help,
  ]);
  const subcommands = Object.entries(SUBCOMMANDS).map(([name, { help }]) => {
    const page = Object.entries(PAGES).find(([, names]) => names.split(" ").includes(name))?.[0];
    return [page ? `[\`${name}\`](${page})` : `\`${name}\``, help];
  });
  return `${table(["Flag", "What it does"], flags)}\n\n${table(["Subcommand", "What it does"], subcommands)}`;
}
