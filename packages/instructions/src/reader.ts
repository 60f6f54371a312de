import { readFileSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { CambiumError, decodeTextFile, type FileView, isWithin, messageOf } from "@cambium/protocol";
import { statOf } from "./paths.ts";

export const MAX_FILE_BYTES = 256 * 1024;

/** Who chose a path. What a project chooses is held to its bounds. */
export type Owner = "user" | "project";

export interface Source {
  kind: "memory" | "instructions";
  path: string;
  text: string;
}

export interface ReaderOptions {
  /** The project's root, with links resolved. */
  root: string;
  /** Lets the project's files lead out of it. */
  trusted: boolean;
  /** Files that no project may put in a prompt, such as credentials. */
  withholds?: ((path: string) => boolean) | undefined;
  onProblem?: ((problem: string) => void) | undefined;
}

/** Reads files for a prompt. A file that cannot be used is reported, and never stops the rest. */
export interface Reader {
  /** The path with its links resolved, if its owner may lead there. Give `real` when it is known. */
  admit(path: string, owner: Owner, real?: string): string | undefined;
  /** The trimmed text, or `undefined` for a file that is missing, empty or unusable. */
  read(path: string, owner: Owner, maxBytes?: number): string | undefined;
  skip(path: string, why: string): undefined;
}

export function createReader({ root, trusted, withholds, onProblem }: ReaderOptions): Reader {
  function skip(path: string, why: string): undefined {
    onProblem?.(`${path} was not loaded: ${why}`);
    return undefined;
  }

  function admit(path: string, owner: Owner, real: string = realpathSync.native(path)): string | undefined {
    if (owner === "user") return real;
    if (!trusted && !isWithin(root, real)) {
      return skip(path, 'it leads outside the project. To allow that, run "cambium trust".');
    }
    // A remote's URL in .git/config often holds a token.
    const secret = real.includes(`${sep}.git${sep}`, isWithin(root, real) ? root.length : 0) || withholds?.(real);
    return secret ? skip(path, "it is a credential, a personal file or in denied_paths.") : real;
  }

  return {
    admit,
    skip,
    read(path, owner, maxBytes) {
      try {
        return (statOf(path) && admit(path, owner) && readText(path, maxBytes).trim()) || undefined;
      } catch (error) {
        return skip(path, messageOf(error));
      }
    },
  };
}

export function readText(path: string, maxBytes: number = MAX_FILE_BYTES): string {
  const stats = statOf(path);
  // Opening a pipe would wait for ever.
  if (!stats?.isFile()) throw new CambiumError("failed", stats ? "it is not a file." : "it leads to no file.");
  if (stats.size > maxBytes) throw new CambiumError("failed", `it is larger than ${maxBytes / 1024} KiB. Shorten it.`);
  const text = decodeTextFile(readFileSync(path));
  if (text.includes("\0")) throw new CambiumError("failed", "it is not text.");
  return text;
}

export function sourceAt(reader: Reader, path: string, owner: Owner): Source[] {
  const text = reader.read(path, owner);
  return text === undefined ? [] : [{ kind: "instructions", path, text }];
}

export function renderSources(sources: readonly Source[], view?: FileView): string {
  return sources
    .map(({ kind, path, text }) => `<${kind} from=${JSON.stringify(view?.show(path) ?? path)}>\n${text}\n</${kind}>`)
    .join("\n\n");
}
