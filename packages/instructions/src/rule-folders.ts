import { type FrontMatterFields, messageOf, textField } from "@cambium/protocol";
import { flagField, splitFrontMatter } from "./front-matter.ts";
import { visibleFiles } from "./other-agents.ts";
import { type Owner, type Reader, type Source, sourceAt } from "./reader.ts";

const MAX_RULES = 100;
/** A longer rule that applies only at times is named in the prompt, for the model to read when it does. */
const MAX_CONDITIONAL_CHARS = 2000;

/** When a rule applies: `true` for always, `false` for only when a person names it, or else in words. */
type Condition = (fields: FrontMatterFields) => string | boolean;

/** Claude Code's `rules` folder. A rule without `paths` always applies. */
export function claudeRules(reader: Reader, folder: string, owner: Owner): Source[] {
  return rulesIn(reader, folder, owner, (fields) => matching(fields, "paths") ?? true);
}

/** Cursor's `rules` folder. */
export function cursorRules(reader: Reader, folder: string): Source[] {
  return rulesIn(reader, folder, "project", (fields) => {
    if (fields.size === 0 || flagField(fields, "alwaysapply")) return true;
    const description = textField(fields, "description");
    return matching(fields, "globs") ?? (description !== "" && `where this fits: ${description}`);
  });
}

function rulesIn(reader: Reader, folder: string, owner: Owner, conditionOf: Condition): Source[] {
  const files = visibleFiles(reader, folder, owner)
    .filter((path) => /\.mdc?$/i.test(path))
    .take(MAX_RULES + 1)
    .toArray();
  if (files.length > MAX_RULES) reader.skip(`The rest of ${folder}`, `it has over ${MAX_RULES} rules.`);
  return files
    .slice(0, MAX_RULES)
    .flatMap((path) => sourceAt(reader, path, owner))
    .flatMap((source) => {
      try {
        const { fields, body } = splitFrontMatter(source.text);
        const condition = body !== "" && conditionOf(fields);
        if (typeof condition === "boolean") return condition ? [{ ...source, text: body }] : [];
        // The model could not read a file of the user's without asking.
        const whole = owner === "user" || body.length <= MAX_CONDITIONAL_CHARS;
        return [{ ...source, text: whole ? `Only ${condition}\n\n${body}` : `Read ${source.path} ${condition}` }];
      } catch (error) {
        return reader.skip(source.path, messageOf(error)) ?? [];
      }
    });
}

/** Patterns come as a YAML list in either style, or bare and separated by commas. */
function matching(fields: FrontMatterFields, key: string): string | undefined {
  const patterns = (fields.get(key) ?? [])
    .map((line) => line.replace(/^\s*-\s+|["']/g, "").trim())
    .filter(Boolean)
    .join(", ")
    .replace(/^\[(.*)\]$/, "$1")
    .trim();
  return /^(null|~)?$/.test(patterns) ? undefined : `for work on files that match ${patterns}`;
}
