import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { CambiumError, type Files, messageOf, shortened, type ToolOutput } from "@cambium/protocol";
import { callablesOf, type Declaration, leadOf, signatureOf } from "./declaration.ts";
import { entryFile, type ReadText, readManifest } from "./entry.ts";
import { readExports } from "./exports.ts";
import type { Located } from "./locate.ts";

type Exports = ReadonlyMap<string, readonly Declaration[]>;

/** Signatures come first and stop here, which leaves the README room within the tool's cap. */
const OVERVIEW_CHARS = 9000;
const OVERVIEW_LINES = 200;
const SHORT_CHARS = 500;

/** Documentation from a package's files. None of its code runs. */
export async function help(located: Located, name: string | undefined, files: Files): Promise<ToolOutput> {
  const read: ReadText = (path) => files.read(path);
  const { specifier } = located;
  const file = await entryFile(located, read);
  if (!file && located.kind === "builtin") {
    throw new CambiumError("not_found", `${specifier} is described by @types/node, which is not installed here.`);
  }
  let unreadable = "";
  const exports: Exports = !file
    ? new Map()
    : await readExports(file, read).catch((error) => {
        unreadable = ` ${messageOf(error)}`;
        return new Map();
      });
  const root = located.kind === "package" ? located.root : located.kind === "file" ? located.path : undefined;
  const { title, readme } = await about(root, specifier, read);

  const parts = name
    ? [detail(name, exports, readme, specifier)]
    : [
        `## Exports\n${overview(exports) || `None could be read without running it.${unreadable}`}`,
        readme && `## README\n${readme}`,
      ];
  return {
    text: [title, ...parts].filter(Boolean).join("\n\n"),
    display: { summary: name ? `${specifier}: ${name}` : title },
  };
}

async function about(
  root: string | undefined,
  specifier: string,
  read: ReadText,
): Promise<{ title: string; readme: string }> {
  const names = root ? await readdir(root).catch((): string[] => []) : [];
  if (!root || !names.includes("package.json")) return { title: specifier, readme: "" };
  const { version, description } = await readManifest(root, read);
  const readme = names.find((name) => /^readme(\.(md|markdown|txt))?$/i.test(name));
  const text = readme ? await read(join(root, readme)) : "";
  return {
    title: `${specifier}${version ? ` ${version}` : ""}${description ? `: ${description}` : ""}`,
    // Badges say nothing to a model.
    readme: text.replace(/^(?:\[?!\[[^\]\n]*\][^\s]* *)+\r?\n/gm, "").trim(),
  };
}

/** The default export and functions come first, since they are what is used. What does not fit is only named. */
function overview(exports: Exports): string {
  const rank = ([name, all]: [string, readonly Declaration[]]): number =>
    name === "default" ? 0 : all.some((one) => callablesOf(one).length > 0) ? 1 : 2;
  const named: string[] = [];
  let text = "";
  for (const [name, all] of [...exports].sort((a, b) => rank(a) - rank(b))) {
    const lead = all.map(({ doc }) => leadOf(doc)).find(Boolean);
    const signatures = all.slice(0, 3).map((declaration) => briefSignature(labelled(name, declaration)));
    const entry = `${lead ? `// ${lead.slice(0, 200)}\n` : ""}${signatures.join("\n")}\n`;
    const fits = text.length + entry.length <= OVERVIEW_CHARS && text.split("\n").length < OVERVIEW_LINES;
    if (fits) text += entry;
    else named.push(name);
  }
  return named.length > 0 ? `${text}More, by name: ${list(named)}` : text.trimEnd();
}

function detail(name: string, exports: Exports, readme: string, specifier: string): string {
  const declarations = (exports.get(name) ?? []).map(
    (found) => `${found.doc ? `/**\n${found.doc}\n*/\n` : ""}${labelled(name, found)}`,
  );
  const words = (line = ""): string[] => line.split(/[^\w$]+/);
  const sections = readme.split(/^(?=#{1,6} )/m).filter((section) => words(section.split("\n", 1)[0]).includes(name));
  if (declarations.length + sections.length > 0) return [...declarations, ...sections].join("\n\n").trimEnd();
  const names = [...exports.keys()];
  const near = names.filter((other) => other.toLowerCase().includes(name.toLowerCase()));
  const hint =
    names.length > 0 ? ` It has: ${list(near.length > 0 ? near : names)}` : " Leave the name out for its README.";
  throw new CambiumError("not_found", `No export "${name}" was found in ${specifier}.${hint}`);
}

/** A signature, with the exported name where that is not the declared one. */
function labelled(name: string, declaration: Declaration): string {
  const signature = signatureOf(declaration);
  return (signature.split(/[(<{:=]/, 1)[0] ?? "").split(/[\s*?]+/).includes(name) ? signature : `${name}: ${signature}`;
}

function briefSignature(signature: string): string {
  const line = signature.replace(/\/\*.*?\*\/|^\s*\/\/[^\n]*/gms, "").replace(/\s+/g, " ");
  return shortened(line, SHORT_CHARS);
}

function list(names: readonly string[]): string {
  return names.slice(0, 300).join(", ") + (names.length > 300 ? ` and ${names.length - 300} more` : "");
}
