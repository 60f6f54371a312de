import { relative, sep } from "node:path";
import { globFault } from "@cambium/protocol";
import { failure } from "./failure.ts";

/** As in `.gitignore`, a glob without a slash fits at any depth. One with a slash starts from any of `bases`. */
export async function globMatcher(glob: string, bases: readonly string[]): Promise<(file: string) => boolean> {
  const { default: picomatch } = await import("picomatch");
  const negated = glob.startsWith("!");
  const body = negated ? glob.slice(1) : glob;
  const listed = body.split(/,\s*(?![^{]*\})/).filter(Boolean);
  const fault = listed.map(globFault).find(Boolean);
  if (fault) throw failure(`The glob ${fault}. Use a simpler one.`);
  // A comma may also be part of a name.
  const alternatives = new Set(globFault(body) ? listed : [body, ...listed]);
  const matches = picomatch([...alternatives].flatMap(patternsOf), { dot: true });
  const names = (file: string): string[] => [
    ...bases.map((base) => relative(base, file)),
    ...(body.startsWith("/") ? [file] : []),
  ];
  return (file) => names(file).some((name) => matches(name.replaceAll(sep, "/"))) !== negated;
}

function patternsOf(glob: string): string[] {
  const name = glob.replace(/(?<=.)\/$/, "");
  const anchored = name.includes("/") ? [name, name.replace(/^\.?\/(?=.)/, "")] : [`**/${name}`];
  const inside = anchored.map((pattern) => `${pattern}/**`);
  return name !== glob ? inside : mayBeDirectory(glob) ? [...anchored, ...inside] : anchored;
}

function mayBeDirectory(glob: string): boolean {
  return /(^|\/)\.?[^/*?{}.]+$/.test(glob);
}

/**
 * Ripgrep's own `--glob` overrides `.gitignore`, so paths are matched here. A file type does not override it,
 * and spares ripgrep the files whose names cannot fit.
 */
export function nameFilter(glob: string): string[] {
  const name = /^(?!!)(?:[^{}(),]*\/)?((?:[\w.*?-]|\{[\w.*-]+(?:,[\w.*-]+)+\})+)$/.exec(glob)?.[1];
  if (!name || /\*\*|\.\./.test(name) || mayBeDirectory(glob)) return [];
  return [`--type-add=wanted:${name}`, "--type=wanted"];
}
