import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CambiumError, decodeTextFile, messageOf, type SessionContext } from "@cambium/protocol";
import * as z from "zod";
import { factOf, topOf } from "./lineage.ts";
import { parseRule, type Rule } from "./rules.ts";

const SESSION_GRANTS = "session_grants";

/** What people have allowed beyond one call: for a session in its journal, and for a project with the user's data. */
export interface Grants {
  rules(project: string, session: SessionContext | undefined): Rule[];
  add(texts: readonly string[], scope: "session" | "always", project: string, session: SessionContext): Promise<void>;
  revoke(texts: readonly string[], project: string, session: SessionContext): Promise<void>;
}

export function createGrants(dataDir: string | undefined): Grants {
  const cache = new Map<string, { file: string; version: string; rules: Rule[] }>();
  const fileOf = (project: string): string =>
    join(dataDir ?? "", "permissions", `${createHash("sha256").update(project).digest("hex").slice(0, 32)}.json`);

  /** Looked at before every call, so that a grant revoked in one terminal ends in the others too. */
  function saved(project: string, session: SessionContext | undefined): Rule[] {
    if (dataDir === undefined) return [];
    const known = cache.get(project);
    const file = known?.file ?? fileOf(project);
    const stats = statSync(file, { throwIfNoEntry: false });
    const version = `${stats?.ino}:${stats?.mtimeMs}:${stats?.size}`;
    if (known?.version === version) return known.rules;
    let rules: Rule[] = [];
    try {
      rules = readSaved(file).map((text) => parseRule(text, "allow", "saved"));
    } catch (error) {
      session?.emit({ type: "notice", level: "warning", text: messageOf(error) });
    }
    cache.set(project, { file, version, rules });
    return rules;
  }

  function save(project: string, change: (texts: string[]) => string[]): void {
    const file = fileOf(project);
    const allow = [...new Set(change(readSaved(file)))];
    const draft = `${file}.${process.pid}.tmp`;
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(draft, `${JSON.stringify({ project, allow }, null, 2)}\n`, { mode: 0o600, flush: true });
      renameSync(draft, file);
    } catch (error) {
      throw new CambiumError("failed", `Could not save ${file}: ${messageOf(error)}`, { cause: error });
    }
    cache.delete(project);
  }

  async function keep(session: SessionContext, project: string, texts: readonly string[]): Promise<void> {
    await topOf(session).append([
      { type: "fact", kind: SESSION_GRANTS, data: { project, allow: [...new Set(texts)] } },
    ]);
  }

  return {
    rules: (project, session) => [
      ...forSession(project, session).map((text) => parseRule(text, "allow", "session")),
      ...saved(project, session),
    ],
    async add(texts, scope, project, session) {
      if (scope === "always" && dataDir !== undefined) save(project, (earlier) => [...earlier, ...texts]);
      else await keep(session, project, [...forSession(project, session), ...texts]);
    },
    async revoke(texts, project, session) {
      const without = (all: string[]): string[] => all.filter((text) => !texts.includes(text));
      const held = forSession(project, session);
      if (held.some((text) => texts.includes(text))) await keep(session, project, without(held));
      if (saved(project, session).some(({ text }) => texts.includes(text))) save(project, without);
    },
  };
}

/** A session that moves to another project leaves its grants behind. */
function forSession(project: string, session: SessionContext | undefined): string[] {
  const fact = session && factOf(topOf(session), SESSION_GRANTS);
  return fact?.project === project && Array.isArray(fact.allow) ? fact.allow.map(String) : [];
}

function readSaved(file: string): string[] {
  if (!statSync(file, { throwIfNoEntry: false })) return [];
  try {
    return z.object({ allow: z.array(z.string()) }).parse(JSON.parse(decodeTextFile(readFileSync(file)))).allow;
  } catch (error) {
    const cause = error instanceof z.ZodError ? '"allow" must be a list of rules' : messageOf(error);
    throw new CambiumError(
      "config",
      `The saved permissions in ${file} are not in use (${cause}). Repair or delete it.`,
    );
  }
}
