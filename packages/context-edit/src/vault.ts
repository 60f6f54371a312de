import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { appendFile, mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import {
  argumentsLabel,
  CambiumError,
  decodeTextFile,
  type Entry,
  fenced,
  hasCode,
  messageOf,
  oneLine,
  randomId,
  type SessionContext,
} from "@cambium/protocol";
import { type Item, isCall } from "./items.ts";
import { originalOf } from "./originals.ts";
import { inspect } from "./vault-check.ts";

const SPEAKERS = { human: "User", prose: "Assistant", note: "Note" };

interface Filed {
  id: string;
  speaker: string;
  /** A call's, as JSON. */
  arguments?: string;
  text: string;
  /** How the context showed it, where an earlier edit had changed that. */
  edited?: string;
  images: { mediaType: string; base64: string }[];
  entry: Entry;
}

export interface Filing {
  items: readonly Item[];
  /** What the model said about them. */
  remarks: readonly string[];
  mask?: ((text: string) => string) | undefined;
}

/** Files the originals of some items and returns the Markdown file's path. Any failure rejects the edit. */
export async function fileInVault(
  vault: string,
  session: SessionContext,
  { items, remarks: said, mask = (text) => text }: Filing,
): Promise<string> {
  try {
    const problem = inspect(vault);
    if (problem) throw new Error(problem);
    const originals = JSON.stringify(await Promise.all(items.map((item) => filed(session, item))));
    const entries: Filed[] = JSON.parse(originals, (key, value) =>
      typeof value === "string" && key !== "base64" ? mask(value) : value,
    );
    const remarks = said.map((remark) => mask(remark));
    // Nothing in it depends on when it is filed, so a retry arrives at the same name and reuses the files.
    const json = `${JSON.stringify({ session: session.info.id, notes: remarks, entries }, null, 2)}\n`;
    const name = `clm-${hash("sha256", json)}`;
    const folder = join(vault, "raw", "chats");
    const page = join(folder, `${name}.md`);
    const title = oneLine(remarks[0] ?? entries.find(({ text }) => text.trim() !== "")?.text ?? name, 70);
    await mkdir(folder, { recursive: true });
    await writeOnce(join(folder, `${name}.json`), json);
    await writeOnce(page, markdown(title, session.info.id, entries, remarks));
    await writeIndex(vault);
    await logOnce(vault, relative(vault, page), title);
    return page;
  } catch (error) {
    if (hasCode(error, "journal")) throw error;
    const message = `The edit was rejected and nothing changed: it could not be filed in the vault. ${messageOf(error)}`;
    throw new CambiumError("invalid_edit", message, { cause: error });
  }
}

async function filed(session: SessionContext, item: Item): Promise<Filed> {
  const { entry, text, images } = await originalOf(session, item.label);
  const cut = entry.type === "result" && entry.full !== undefined;
  return {
    id: item.label,
    speaker: isCall(item) ? `Tool ${item.call.name}` : SPEAKERS[item.kind],
    ...(isCall(item) && { arguments: (await originalOf(session, argumentsLabel(item.label))).text }),
    text,
    ...(item.text !== text && text.trim() !== "" && !cut && { edited: item.text }),
    images: await Promise.all(
      images.map(async ({ mediaType, blob }) => ({
        mediaType,
        base64: Buffer.from(await session.journal.getBlob(blob)).toString("base64"),
      })),
    ),
    entry,
  };
}

function markdown(title: string, session: string, entries: readonly Filed[], remarks: readonly string[]): string {
  const date = new Date(entries[0]?.entry.at ?? 0).toISOString().slice(0, 10);
  const front = [`title: ${JSON.stringify(title)}`, "type: chats", `source: "cambium:${session}"`, `date: ${date}`];
  const sections = entries.flatMap(({ id, speaker, arguments: given, text, edited }) => [
    `## ${speaker} (${id})`,
    ...(given ? [fenced(given)] : []),
    fenced(text),
    ...(edited ? ["As it last stood in the context:", fenced(edited)] : []),
  ]);
  const notes = remarks.flatMap((remark) => ["## The model's note", fenced(remark)]);
  return `${[`---\n${front.join("\n")}\ntags: [clm, conversation]\n---`, ...notes, ...sections].join("\n\n")}\n`;
}

/** The file is on disk, whole, before the journal says that the context no longer has it. */
async function writeOnce(path: string, text: string): Promise<void> {
  if (!existsSync(path)) await replaceFile(path, text, 0o400);
}

async function replaceFile(path: string, text: string, mode: number): Promise<void> {
  const draft = `${path}.${randomId()}.tmp`;
  try {
    await writeFile(draft, text, { mode, flush: true });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

async function writeIndex(vault: string): Promise<void> {
  const sections: string[] = [];
  const folders = (await readdir(vault, { withFileTypes: true })).filter((each) => each.isDirectory());
  for (const folder of folders
    .map(({ name }) => name)
    .filter((name) => !name.startsWith("."))
    .sort()) {
    const found = await readdir(join(vault, folder), { recursive: true, withFileTypes: true });
    const pages = found.filter((each) => each.isFile() && each.name.endsWith(".md"));
    const lines: string[] = [];
    for (const path of pages.map((page) => join(page.parentPath, page.name)).sort()) {
      const link = encodeURI(relative(vault, path)).replace(/[()#?]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
      lines.push(`- [${escaped(await titleIn(path))}](${link})`);
    }
    if (lines.length > 0) sections.push(`## ${escaped(folder)}\n\n${lines.join("\n")}`);
  }
  await replaceFile(
    join(vault, "index.md"),
    `# Index\n\nGenerated from the vault's pages.\n\n${sections.join("\n\n")}\n`,
    0o600,
  );
}

async function titleIn(path: string): Promise<string> {
  await using file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(4096));
  const lines = buffer.subarray(0, bytesRead);
  // Cut at a line's end, since half a character would make the whole look like another encoding.
  const whole = bytesRead < 4096 ? lines : lines.subarray(0, lines.lastIndexOf("\n") & ~1);
  const title = /^\s*---[ \t]*\n(?:.*\n)*?title: *(.+)/.exec(decodeTextFile(whole))?.[1]?.trim();
  return title?.replace(/^(["'])(.*)\1$/, "$2").replace(/\\(["\\])/g, "$1") || basename(path, ".md");
}

async function logOnce(vault: string, page: string, title: string): Promise<void> {
  const log = join(vault, "log.md");
  const known = existsSync(log) ? await readFile(log, "utf8") : "";
  if (known.includes(page)) return;
  const line = `- ${new Date().toISOString()} filed [${escaped(title)}](${page})\n`;
  await appendFile(log, known === "" || known.endsWith("\n") ? line : `\n${line}`, { mode: 0o600 });
}

function escaped(text: string): string {
  return text.replace(/[\\[\]<>`*_]/g, "\\$&");
}
