import { relative, resolve, sep } from "node:path";
import { type Effect, type EntryBody, estimateText, isWithin, type SessionContext } from "@cambium/protocol";
import { digestOf } from "./digest.ts";
import { foldersDown, statOf } from "./paths.ts";
import { renderSources } from "./reader.ts";
import { folderRules } from "./rules.ts";
import { inContext, type Site } from "./site.ts";
import { INSTRUCTION_FILES, type LoadedFile, loadedFiles } from "./snapshot.ts";

const FACT = "nested_instructions";
const MAX_COMMAND_PATHS = 20;

/** The note that holds each folder's instructions, and the earlier ones that it replaces. */
type Told = Record<string, { label: string; digest: string; outdated: string[] }>;

function toldOf(session: SessionContext): Told {
  return (session.state.facts[FACT] ?? {}) as Told;
}

/** The folders whose instructions the model has before it. */
export function foldersInContext(session: SessionContext): string[] {
  return Object.entries(toldOf(session)).flatMap(([folder, note]) => (inContext(session, note.label) ? [folder] : []));
}

/** Drops the notes that newer ones replace. That breaks the cache, so it waits until something else is about to. */
export async function dropOutdatedNotes(session: SessionContext): Promise<void> {
  const targets = Object.values(toldOf(session)).flatMap(({ outdated }) =>
    outdated.filter((label) => inContext(session, label)),
  );
  if (targets.length > 0) await session.append([{ type: "edit", reason: "instructions", changes: [{ targets }] }]);
}

/** The paths that a call works on. For a command that is a guess from its words, where a wrong one costs nothing. */
export function pathsOf(effects: readonly Effect[] | undefined, cwd: string): string[] {
  return (effects ?? []).flatMap((effect) => {
    if ("path" in effect) return [effect.path];
    if (effect.kind !== "command") return [];
    const from = resolve(cwd, effect.cwd ?? ".");
    const words = effect.command.slice(0, 2000).split(/[\s"'`;&|<>()=]+/);
    const paths = words.filter((word, index) => word.includes("/") || /^(cd|-C)$/.test(words[index - 1] ?? ""));
    return [...(from === cwd ? [] : [from]), ...paths.slice(0, MAX_COMMAND_PATHS).map((word) => resolve(from, word))];
  });
}

/** Appends the instructions of the folders that hold these paths, unless the model has them as they now are. */
export async function announceFolders(site: Site, session: SessionContext, paths: Iterable<string>): Promise<void> {
  const { root, cwd } = site;
  const folders = new Set([...paths].flatMap((path) => foldersDown(root, path)));
  const present = new Set(foldersInContext(session));
  for (const folder of folders) {
    // The prompt has those from the root down to the working directory, and a dependency's are not the project's.
    if (
      isWithin(folder, cwd) ||
      relative(root, folder)
        .split(sep)
        .some((name) => /^(node_modules|\.git|\.claude|\.cursor)$/.test(name))
    )
      continue;
    const sources = statOf(folder)?.isDirectory() ? folderRules(site, folder) : [];
    const before = present.has(folder) ? toldOf(session)[folder] : undefined;
    const digest = digestOf(sources);
    if (digest === (before?.digest ?? digestOf([]))) continue;

    const shown = site.view?.show(folder) ?? folder;
    const lead = before
      ? `The instructions for ${shown} have changed. They are now`
      : `For work in ${shown}, also follow these`;
    const text =
      sources.length > 0
        ? `${lead}:\n\n${renderSources(sources, site.view)}`
        : `The instructions for ${shown} no longer apply.`;
    const label = session.nextLabel("n");
    const outdated = before ? [...before.outdated, before.label].filter((old) => inContext(session, old)) : [];
    const files: LoadedFile[] = [
      ...loadedFiles(session.state).filter((file) => file.folder !== folder),
      ...sources.map(({ kind, path, text }) => ({ kind, path, tokens: estimateText(text), folder })),
    ];
    const bodies: EntryBody[] = [
      { type: "note", label, text, pinned: true },
      { type: "fact", kind: FACT, data: { ...toldOf(session), [folder]: { label, digest, outdated } } },
      { type: "fact", kind: INSTRUCTION_FILES, data: files },
    ];
    await session.append(bodies);
  }
}
