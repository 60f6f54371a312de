import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { replay } from "@cambium/protocol";
import { journalOf, readSurroundings, type Surroundings } from "@cambium/sdk";
import { contextFor, promptFor, snapshotOf } from "@cambium/sdk/program";
import { UsageError } from "../exit.ts";
import { printWarnings } from "../start.ts";

const USAGE = `Usage: cambium context [--agent claude|codex|cambium] [OPTION…]
       cambium context prompt|rules|skills [--session KEY]

The first form prints the memory and instructions that an agent does not load by itself.

  --project-dir DIR            Where CLAUDE.md and AGENTS.md are. By default here.
  --workspace-dir DIR          Where SOUL.md and USER.md are.
  --memory-base DIR            By default ~/.claude/projects.
  --claude-global-path FILE    By default ~/.claude/CLAUDE.md.
  --[no-]include-memory        Forces a part in or out; likewise -project, -global and -soul.
  --max-memory-lines N         From each source of memory. By default 100.
  --config FILE                In place of the user's and the project's configuration.

The second prints Cambium's system prompt, or only its rules or its list of skills:
as a new session would have them, or with --session as that one loaded them.
`;

const PARTS = { prompt: "system", rules: "rules", skills: "skills" } as const;
type Part = (typeof PARTS)[keyof typeof PARTS];

export async function run(args: string[]): Promise<number> {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const { values, positionals } = parseArgs({
    args,
    allowNegative: true,
    allowPositionals: true,
    options: {
      agent: text,
      "project-dir": text,
      "workspace-dir": text,
      "memory-base": text,
      "claude-global-path": text,
      "include-memory": flag,
      "include-project": flag,
      "include-global": flag,
      "include-soul": flag,
      "max-memory-lines": text,
      session: text,
      config: text,
      help: { ...flag, short: "h" },
    },
  });
  if (values.help) return print(USAGE);
  const surroundings = await readSurroundings({ home: true, cwd: values["project-dir"], configFile: values.config });
  printWarnings(surroundings);
  const onProblem = (problem: string): void => void process.stderr.write(`cambium: ${printable(problem)}\n`);

  if (positionals.length > 0 || values.session !== undefined) {
    const name = positionals.join(" ") || "prompt";
    if (!Object.hasOwn(PARTS, name))
      throw new UsageError(`"${name}" is not prompt, rules or skills. An agent is named with --agent.`);
    const stray = Object.keys(values).find((option) => !["session", "project-dir", "config"].includes(option));
    if (stray) throw new UsageError(`--${stray} does not go with "cambium context ${name}".`);
    const part = PARTS[name as keyof typeof PARTS];
    return print(
      values.session === undefined
        ? promptFor(surroundings, onProblem)[part]
        : await loadedBy(surroundings, values.session, part),
    );
  }
  const lines = values["max-memory-lines"];
  return print(
    contextFor(surroundings, {
      agent: values.agent,
      workspaceDir: values["workspace-dir"],
      memoryBase: values["memory-base"],
      claudeGlobalPath: values["claude-global-path"],
      includeMemory: values["include-memory"],
      includeProject: values["include-project"],
      includeGlobal: values["include-global"],
      includeSoul: values["include-soul"],
      maxMemoryLines: lines === undefined ? undefined : Number(lines),
      onProblem,
    }),
  );
}

async function loadedBy(surroundings: Surroundings, key: string, part: Part): Promise<string> {
  const journal = await journalOf(surroundings);
  try {
    const session = await journal.find(key);
    if (!session) throw new UsageError(`There is no session "${key}". Run "cambium --list" to see the saved ones.`);
    const state = await replay(session.head ? journal.branch(session.head, ["setup", "fact"]) : []);
    return { ...snapshotOf(state), system: state.system }[part];
  } finally {
    await journal.close();
  }
}

/** Another program gets the text as it is; a terminal gets no control sequences from a file. */
function print(text: string): number {
  if (text !== "") process.stdout.write(`${(process.stdout.isTTY ? printable(text) : text).trimEnd()}\n`);
  return 0;
}
