import { basename, delimiter, dirname, join } from "node:path";
import { CambiumError, shortened, textField } from "@cambium/protocol";
import { flagField, type Requirements, requirementsField, splitFrontMatter } from "../front-matter.ts";
import type { Environment } from "../other-agents.ts";
import { statOf } from "../paths.ts";
import { readText } from "../reader.ts";
import { plainFrontMatter } from "./head.ts";

const MAX_DESCRIPTION = 1024;
const MAX_NAME = 100;

export interface SkillFile {
  /** The SKILL.md, with links resolved. */
  path: string;
  name: string;
  description: string;
  /** Read when it is first asked for. */
  body(): string;
  /** Its body is in every prompt, and no chat can turn it off. */
  always: boolean;
  /** Its author wants it used only on a person's word, so it starts turned off. */
  manual: boolean;
  requires: Requirements;
}

export interface Skill extends SkillFile {
  id: string;
  /** The folder that holds its resources, and the tree that links among them must stay in. */
  folder: string;
  tree: string;
  /** What a session with a view calls them, where it sees them. */
  seen?: { path: string | undefined; folder: string | undefined } | undefined;
  /** Why no chat can use it. */
  unavailable: string | undefined;
}

export function readSkill(path: string, folder: string = dirname(path)): SkillFile {
  const { fields } = splitFrontMatter(plainFrontMatter(path) ?? readText(path));
  let read: string | undefined;
  const body = (): string => {
    read ??= splitFrontMatter(readText(path)).body;
    return read;
  };
  const description = textField(fields, "description") || openingLine(body());
  if (description === "") throw new CambiumError("failed", "it has neither a description nor instructions.");
  return {
    path,
    name: shortened(textField(fields, "name") || basename(folder), MAX_NAME),
    description: shortened(description, MAX_DESCRIPTION),
    body,
    always: flagField(fields, "always"),
    manual: flagField(fields, "disable-model-invocation"),
    requires: requirementsField(fields),
  };
}

function openingLine(body: string): string {
  return (/^[ \t]*[^\s#].*/m.exec(body)?.[0] ?? /[^\s#].*/.exec(body)?.[0] ?? "").trim();
}

export function unmetRequirements({ env: variables, bins }: Requirements, env: Environment): string | undefined {
  if (variables.length + bins.length === 0) return undefined;
  const onPath = (program: string): boolean =>
    (env.PATH ?? "").split(delimiter).some((folder) => statOf(join(folder, program))?.isFile());
  const missing = [
    ...variables.filter((name) => !env[name]).map((name) => `the variable ${name}`),
    ...bins.filter((name) => !onPath(name)).map((name) => `the program ${name}`),
  ];
  return missing.length > 0 ? `needs ${missing.join(" and ")}` : undefined;
}

/** By id, or by a name that only one skill has. */
export function findSkill<S extends Skill>(skills: readonly S[], wanted: string): S {
  const exact = skills.find(({ id }) => id === wanted);
  const named = exact ? [exact] : skills.filter(({ id, name }) => name === wanted || id.endsWith(`:${wanted}`));
  const [first] = named;
  if (first && named.length === 1) return first;
  const ids = (first ? named : skills).map(({ id }) => id);
  const listed = ids.length > 20 ? `${ids.slice(0, 20).join(", ")} and ${ids.length - 20} more` : ids.join(", ");
  const problem = first ? `Several skills are called "${wanted}"` : `There is no skill "${wanted}"`;
  throw new CambiumError("not_found", ids.length > 0 ? `${problem}. Use one of: ${listed}.` : `${problem}.`);
}
