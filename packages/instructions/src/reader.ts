import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { CambiumError, decodeTextFile, messageOf } from "@cambium/protocol";
import { isWithin, statOf } from "./paths.ts";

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

export function readBytes(path: string, maxBytes: number = MAX_FILE_BYTES): Buffer {
  // Without O_NONBLOCK, opening a pipe would wait for ever.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new CambiumError("failed", "it is not a file.");
    if (stats.size > maxBytes)
      throw new CambiumError("failed", `it is larger than ${maxBytes / 1024} KiB. Shorten it.`);
    const bytes = Buffer.allocUnsafe(stats.size);
    return bytes.subarray(0, readSync(file, bytes, 0, stats.size, 0));
  } finally {
    closeSync(file);
  }
}

export function textOf(bytes: Buffer): string {
  // Plain UTF-8 is decoded several times faster like this, which counts with hundreds of skills.
  const plain = bytes.toString();
  if (!/[\ufffd\ufeff\0\r]/.test(plain)) return plain;
  const text = decodeTextFile(bytes);
  if (text.includes("\0")) throw new CambiumError("failed", "it is not text.");
  return text;
}

export function readText(path: string, maxBytes?: number): string {
  return textOf(readBytes(path, maxBytes));
}

export function sourceAt(reader: Reader, path: string, owner: Owner): Source[] {
  const text = reader.read(path, owner);
  return text === undefined ? [] : [{ kind: "instructions", path, text }];
}

export function renderSources(sources: readonly Source[]): string {
  return sources
    .map(({ kind, path, text }) => `<${kind} from=${JSON.stringify(path)}>\n${text}\n</${kind}>`)
    .join("\n\n");
}
