import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { findTarget } from "@cambium/sdk/program";
import { UsageError } from "../exit.ts";
import { isJson } from "../flags.ts";
import { listSessions } from "../list.ts";
import { savedSession, withJournal } from "../saved-session.ts";
import { surroundingsOf } from "../start.ts";

const USAGE = `Usage: cambium sessions [list] [--here] [--output json]
       cambium sessions show [SESSION] [--output json]
       cambium sessions search WORDS… [--here] [--limit N] [--output json]
       cambium sessions rename SESSION KEY
       cambium sessions delete SESSION… | --older-than AGE
       cambium sessions purge  SESSION… | --older-than AGE | --deleted

SESSION is a key or an id. AGE is the time since anything happened in it: 30d, 12h or 8w.

delete  Removes a session with its children, snapshots and audit. Its forks keep their history.
        The bytes may stay in the database and its backups until the next purge.
purge   Also destroys those bytes, and what the session saved to memory: use it for a pasted secret.
        If the session has forks it names them and stops. --with-forks removes them as well, and
        --keep-forks leaves them the history that they share. --deleted scrubs after earlier deletes.

Both refuse a session that is open, and ask first in a terminal unless given --yes.
--dry-run says what would go. --config FILE replaces the user's configuration.
`;

const ACTIONS: Record<string, (args: string[]) => Promise<number>> = {
  list,
  show: async (args) => (await import("./sessions/show.ts")).run(args),
  search: async (args) => (await import("./sessions/search.ts")).run(args),
  rename,
  delete: async (args) => (await import("./sessions/remove.ts")).run("delete", args),
  purge: async (args) => (await import("./sessions/remove.ts")).run("purge", args),
};

export async function run(args: string[]): Promise<number> {
  const [name = "list", ...rest] = args[0]?.startsWith("-") ? ["list", ...args] : args;
  if (name !== "search" && rest.some((arg) => arg === "--help" || arg === "-h")) {
    process.stdout.write(USAGE);
    return 0;
  }
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) throw new UsageError(`Unknown action "${name}". The actions are ${Object.keys(ACTIONS).join(", ")}.`);
  return action(rest);
}

function list(args: string[]): Promise<number> {
  const options = { here: { type: "boolean" }, output: { type: "string" }, config: { type: "string" } } as const;
  const { here, ...flags } = parseArgs({ args, options }).values;
  isJson(flags.output);
  return listSessions(flags, here ? process.cwd() : undefined);
}

async function rename(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: { config: { type: "string" } }, allowPositionals: true });
  const [name, key, extra] = positionals;
  if (key === undefined || extra !== undefined) throw new UsageError("Usage: cambium sessions rename SESSION KEY");
  const surroundings = await surroundingsOf(values);
  const { id } = await withJournal(surroundings, async (journal) => {
    // Holds the key to the rules of `--session`.
    await findTarget(journal, surroundings.cwd, { key });
    return journal.rename((await savedSession(journal, name, surroundings.cwd)).id, key);
  });
  process.stdout.write(`${printable(`Session ${id} is now called ${key}.`)}\n`);
  return 0;
}
