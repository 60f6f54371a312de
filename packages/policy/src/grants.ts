import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CambiumError, decodeTextFile, messageOf, type SessionContext, topOf } from "@cambium/protocol";
import * as z from "zod";
import { factOf } from "./lineage.ts";
import { parseRule, type Rule } from "./rules.ts";

export const SESSION_GRANTS = "session_grants";

/** `allow` holds the rules that a person wrote out, `answered` those that were offered with a question. */
type Held = { allow: string[]; answered: string[] };

const NONE: Held = { allow: [], answered: [] };

export interface Holder {
  project: string;
  session: SessionContext;
}

/** What people have allowed beyond one call: for a session in its journal, and for a project with the user's data. */
export interface Grants {
  rules(project: string, session: SessionContext | undefined): Rule[];
  add(holder: Holder, scope: "session" | "always", list: keyof Held, texts: readonly string[]): Promise<void>;
  revoke(holder: Holder, texts: readonly string[]): Promise<void>;
}

export function createGrants(dataDir: string | undefined): Grants {
  const cache = new Map<string, { file: string; version: string; rules: Rule[] }>();
  // Kept beside the fact, so that two answers that come together do not overwrite each other.
  const live = new WeakMap<SessionContext, Held & { project: string }>();
  const fileOf = (project: string): string =>
    join(dataDir ?? "", "permissions", `${createHash("sha256").update(project).digest("hex").slice(0, 32)}.json`);

  /** Looked at before every call, so that a grant revoked in one terminal ends in the others too. */
  function saved(project: string, session: SessionContext | undefined): Rule[] {
    if (dataDir === undefined) return [];
    const known = cache.get(project);
    const file = known?.file ?? fileOf(project);
    const stats = existsSync(file) ? statSync(file, { throwIfNoEntry: false }) : undefined;
    const version = `${stats?.ino}:${stats?.mtimeMs}:${stats?.size}`;
    if (known?.version === version) return known.rules;
    let rules: Rule[] = [];
    try {
      rules = rulesOf(readSaved(file), "saved");
    } catch (error) {
      session?.emit({ type: "notice", level: "warning", text: messageOf(error) });
    }
    cache.set(project, { file, version, rules });
    return rules;
  }

  function save(project: string, change: (held: Held) => Held): void {
    const file = fileOf(project);
    const text = `${JSON.stringify({ project, ...change(readSaved(file)) }, null, 2)}\n`;
    const draft = `${file}.${process.pid}.tmp`;
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(draft, text, { mode: 0o600, flush: true });
      renameSync(draft, file);
    } catch (error) {
      throw new CambiumError("failed", `Could not save ${file}: ${messageOf(error)}.`, { cause: error });
    }
    cache.delete(project);
  }

  /** A session that moves to another project leaves its grants behind. */
  function forSession({ project, session }: Holder): Held {
    const held = live.get(topOf(session)) ?? factOf(topOf(session), SESSION_GRANTS);
    return held.project === project ? parseHeld(held) : NONE;
  }

  async function keep(holder: Holder, change: (held: Held) => Held): Promise<void> {
    const top = topOf(holder.session);
    const data = { project: holder.project, ...change(forSession(holder)) };
    live.set(top, data);
    await top.append([{ type: "fact", kind: SESSION_GRANTS, data }]);
  }

  return {
    rules: (project, session) => [
      ...(session ? rulesOf(forSession({ project, session }), "session") : []),
      ...saved(project, session),
    ],
    async add(holder, scope, list, texts) {
      const change = (held: Held): Held => ({ ...held, [list]: [...new Set([...held[list], ...texts])] });
      if (scope === "always" && dataDir !== undefined) save(holder.project, change);
      else await keep(holder, change);
    },
    async revoke(holder, texts) {
      const without = (all: string[]): string[] => all.filter((text) => !texts.includes(text));
      const change = ({ allow, answered }: Held): Held => ({ allow: without(allow), answered: without(answered) });
      await keep(holder, change);
      if (saved(holder.project, holder.session).some(({ text }) => texts.includes(text))) save(holder.project, change);
    },
  };
}

function rulesOf({ allow, answered }: Held, source: Rule["source"]): Rule[] {
  return [
    ...allow.map((text) => parseRule(text, "allow", source)),
    ...answered.map((text) => ({ ...parseRule(text, "allow", source), answered: true })),
  ];
}

let heldSchema: z.ZodType<Held> | undefined;

function parseHeld(value: unknown): Held {
  heldSchema ??= z.object({ allow: z.array(z.string()).default([]), answered: z.array(z.string()).default([]) });
  return heldSchema.parse(value);
}

function readSaved(file: string): Held {
  if (!existsSync(file)) return NONE;
  try {
    return parseHeld(JSON.parse(decodeTextFile(readFileSync(file))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? '"allow" and "answered" must be lists of rules' : messageOf(error);
    const message = `The saved permissions in ${file} are not in use (${cause}). Repair or delete it.`;
    throw new CambiumError("config", message);
  }
}
