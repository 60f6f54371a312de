import { dirname, join, resolve } from "node:path";
import { statOf } from "./paths.ts";
import { type Owner, type Reader, type Source, sourceAt } from "./reader.ts";
import { markdownLines } from "./sections.ts";

const MAX_IMPORT_DEPTH = 4;
const MAX_IMPORTS = 50;

/** A file, followed by those that it brings in with Claude Code's `@path`. */
export function withImports(reader: Reader, home: string | undefined, file: string, owner: Owner): Source[] {
  const seen = new Set<string>();
  function load(path: string, depth: number): Source[] {
    if (seen.has(path)) return [];
    if (seen.size > MAX_IMPORTS) {
      reader.skip(path, `${file} already imports ${MAX_IMPORTS} files.`);
      return [];
    }
    seen.add(path);
    return sourceAt(reader, path, owner).flatMap((source) => [
      source,
      ...(depth > 0 ? importsOf(source, home).flatMap((imported) => load(imported, depth - 1)) : []),
    ]);
  }
  return load(file, MAX_IMPORT_DEPTH);
}

/** Most words that start with `@` are people or packages, so only one that names a file counts. */
function importsOf({ path, text }: Source, home: string | undefined): string[] {
  if (!text.includes("@")) return [];
  const prose = [...markdownLines(text)].flatMap(({ line, fenced }) => (fenced ? [] : line.replace(/`[^`]*`/g, "")));
  return Array.from(prose.join("\n").matchAll(/(?<=^|\s)@(\S*[^\s.,;:)])/g), ([, name = ""]) =>
    home && name.startsWith("~/") ? join(home, name.slice(2)) : resolve(dirname(path), name),
  ).filter((file) => statOf(file)?.isFile());
}
