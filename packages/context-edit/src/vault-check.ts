import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeTextFile } from "@cambium/protocol";

const verdicts = new WeakMap<object, string | undefined>();

/** Why a folder cannot serve as a vault. It is looked at once for each set of settings, so that steps do no I/O. */
export function vaultProblem(settings: object, vault: string): string | undefined {
  if (!verdicts.has(settings)) verdicts.set(settings, inspect(vault));
  return verdicts.get(settings);
}

export function inspect(vault: string): string | undefined {
  let schema: string;
  try {
    schema = decodeTextFile(readFileSync(join(vault, "schema.md")));
  } catch {
    return `The vault ${vault} has no schema.md. Create one there, or correct context_vault.`;
  }
  const frontMatter = /^\s*---\s*\n(.*?)\n---/s.exec(schema)?.[1] ?? "";
  if (/^adopted:\s*["']?(true|yes)\b/im.test(frontMatter)) {
    return `The vault ${vault} is adopted read-only. Point context_vault at one that may be written.`;
  }
  try {
    accessSync(vault, constants.W_OK);
    return undefined;
  } catch {
    return `The vault ${vault} cannot be written. Correct its permissions, or context_vault.`;
  }
}
