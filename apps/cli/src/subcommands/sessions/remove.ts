import { parseArgs } from "node:util";
import { CambiumError, counted, type Journal, printable, type SessionInfo } from "@cambium/protocol";
import type { Surroundings } from "@cambium/sdk";
import { storesOf } from "@cambium/sdk/program";
import {
  backupsOf,
  removeIdle,
  removeSelected,
  scrubStores,
  selectSessions,
  type Worktree,
} from "@cambium/sdk/removal";
import { confirm } from "../../confirm.ts";
import { UsageError } from "../../exit.ts";
import { nameOf, savedSession, withJournal } from "../../saved-session.ts";
import { surroundingsOf } from "../../start.ts";

const OPTIONS = {
  "older-than": { type: "string" },
  deleted: { type: "boolean" },
  "with-forks": { type: "boolean" },
  "keep-forks": { type: "boolean" },
  "dry-run": { type: "boolean" },
  yes: { type: "boolean", short: "y" },
  config: { type: "string" },
} as const;
const HOURS: Record<string, number> = { h: 1, d: 24, w: 168 };

type Verb = "delete" | "purge";

interface Removal {
  verb: Verb;
  journal: Journal;
  surroundings: Surroundings;
  dryRun: boolean;
}

const say = (text: string): void => void process.stdout.write(`${printable(text)}\n`);
const names = (sessions: readonly SessionInfo[]): string => sessions.map(nameOf).join(", ");
const done = ({ verb, dryRun }: Removal): string =>
  dryRun ? `Would ${verb}` : verb === "purge" ? "Purged" : "Deleted";

export async function run(verb: Verb, args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const { "older-than": age, "with-forks": withForks, "keep-forks": keepForks, deleted } = values;
  if (deleted && verb !== "purge") throw new UsageError("--deleted goes with purge.");
  if ([positionals.length > 0, age !== undefined, deleted].filter(Boolean).length !== 1)
    throw new UsageError(`Name the sessions to ${verb}, or give --older-than AGE, but not both.`);
  if (withForks && keepForks) throw new UsageError("Give --with-forks or --keep-forks, not both.");
  if (withForks && positionals.length === 0) throw new UsageError("--with-forks goes with the name of a session.");
  const since = age === undefined ? undefined : Date.now() - millisecondsOf(age);
  const forks = withForks ? "remove" : keepForks || verb === "delete" ? "keep" : "refuse";

  const surroundings = await surroundingsOf({ config: values.config });
  return withJournal(surroundings, async (journal) => {
    function remove(dryRun: boolean): Promise<boolean> {
      const removal = { verb, journal, surroundings, dryRun };
      return since === undefined ? removeNamed(removal, positionals, forks) : removeOld(removal, since);
    }
    if (values["dry-run"]) {
      if (deleted) say("Would scrub what deleted sessions have left in the database and its backups.");
      else await remove(true);
      return 0;
    }
    if (!deleted && !values.yes && process.stdin.isTTY) {
      if (!(await remove(true))) return 0;
      if (!(await confirm("This cannot be undone. Go on?"))) return 1;
    }
    if (!deleted) await remove(false);
    if (verb === "purge") {
      const stores = storesOf(surroundings);
      for (const backup of await scrubStores(journal, stores)) say(`Removed the backup ${backup}.`);
      for (const backup of backupsOf(stores)) say(`The backup ${backup} is unchanged. Delete it if it holds the text.`);
      say("The database is scrubbed.");
    }
    return 0;
  });
}

function millisecondsOf(age: string): number {
  const [, amount, unit = "d"] = /^(\d{1,5})([hdw])?$/.exec(age) ?? [];
  if (!amount) throw new UsageError(`--older-than takes an age such as 30d, 12h or 8w, not "${age}".`);
  return Number(amount) * (HOURS[unit] ?? 0) * 3_600_000;
}

/** Resolves to whether there was anything to remove, as does `removeOld`. */
async function removeNamed(removal: Removal, given: string[], forking: "remove" | "keep" | "refuse"): Promise<boolean> {
  const { verb, journal, surroundings, dryRun } = removal;
  const named: SessionInfo[] = [];
  for (const name of given) {
    const session = await savedSession(journal, name, surroundings.cwd);
    if (session.parent) {
      const root = nameOf(await rootOf(journal, session));
      throw new UsageError(`${name} is a child of ${root}, which holds its text too. Name that one.`);
    }
    named.push(session);
  }
  const selection = await selectSessions(journal, named, { withForks: forking === "remove" });
  const { chosen, all, forks, origins } = selection;
  if (forks.length > 0 && forking === "refuse") {
    const choices = "Add --with-forks to purge those too, or --keep-forks to leave them the history that they share.";
    throw new CambiumError("failed", `Nothing was purged, because of these forks: ${names(forks)}. ${choices}`);
  }

  const purge = verb === "purge";
  const { forgotten, worktrees, vaultPages } = await removeSelected(journal, surroundings, selection, {
    purge,
    dryRun,
  });
  const children = all.length - chosen.length;
  const theirs = children > 0 ? `, with ${counted(children, "child session")}` : "";
  say(`${done(removal)} ${names(chosen)}${theirs}.`);
  for (const { file, lines } of forgotten.files) say(`${done(removal)} ${counted(lines.length, "line")} of ${file}.`);
  if (forgotten.readers.length > 0) say(`What was in memory is still in the prompt of ${names(forgotten.readers)}.`);
  sayForks(forks);
  sayWorktrees(worktrees);
  if (purge && origins.length > 0) say(`What came before the fork is still in ${names(origins)}.`);
  for (const page of vaultPages) say(`Still in your vault, with its .json: ${page}`);
  return true;
}

async function removeOld(removal: Removal, since: number): Promise<boolean> {
  const { journal, surroundings, dryRun } = removal;
  const { removed, skipped, forks, worktrees } = await removeIdle(journal, storesOf(surroundings), since, dryRun);
  if (removed.length > 0) say(`${done(removal)} ${counted(removed.length, "session")}: ${names(removed)}.`);
  else if (skipped.length === 0) say("No session is that old.");
  for (const { session, because } of skipped) say(`Skipped ${nameOf(session)}, which is ${because}.`);
  sayForks(forks);
  sayWorktrees(worktrees);
  return removed.length > 0;
}

async function rootOf(journal: Journal, session: SessionInfo): Promise<SessionInfo> {
  const parent = session.parent && (await journal.find(session.parent.session));
  return parent ? rootOf(journal, parent) : session;
}

function sayWorktrees(worktrees: readonly Worktree[]): void {
  for (const { folder, branch } of worktrees) say(`What a job wrote is still in ${folder}, on the branch ${branch}.`);
  if (worktrees.length > 0) say('To discard that: "git worktree remove --force FOLDER", then "git branch -D BRANCH".');
}

function sayForks(forks: readonly SessionInfo[]): void {
  if (forks.length > 0) say(`The history up to each fork is still in ${names(forks)}.`);
}
