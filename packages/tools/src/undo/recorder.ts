import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import {
  type AllowedCall,
  createSequence,
  type EntryId,
  messageOf,
  type Sequence,
  type SessionContext,
  topOf,
  typedAt,
} from "@cambium/protocol";
import { realPath } from "../files/paths.ts";
import { tempOf } from "../temp.ts";
import type { UndoOptions } from "./feature.ts";
import { type CaptureOptions, capture } from "./store/capture.ts";
import { expireSnapshots } from "./store/cleanup.ts";
import type { GitPath } from "./store/git.ts";
import { openStore, pathIn, type Store, type StoreHome } from "./store/layout.ts";
import { narrowedTo } from "./store/narrow.ts";
import { holds } from "./store/objects.ts";
import type { Snapshot } from "./store/snapshot.ts";
import { record } from "./timeline.ts";

export interface Taken {
  store: Store;
  snapshot: Snapshot;
}

/** Where and for whom a snapshot is taken. */
export interface Site {
  session: SessionContext;
  cwd: string;
  signal?: AbortSignal;
}

/** Brackets everything that Cambium does to a project with a snapshot before and one after. */
export interface Recorder {
  enabled: boolean;
  beforeCall(allowed: AllowedCall): Promise<void>;
  afterTurn(session: SessionContext): Promise<void>;
  close(session: SessionContext): Promise<void>;
  /** Ends whatever a child left open, and takes a snapshot that is not recorded. */
  look(site: Site): Promise<Taken>;
  /** Brackets a command's own changes to these absolute or git paths, from `before` if it has just been taken. */
  during<T>(site: Site, touched: Touched, change: () => Promise<T>): Promise<T>;
}

type Touched = { files: readonly string[] } | { before: Taken; paths: readonly GitPath[]; created: GitPath[] };

/** A stretch of time in which changes to one project count as Cambium's. */
interface Span {
  turn: EntryId | undefined;
  /** Missing when the snapshot failed. */
  before: Taken | undefined;
  /** What the closing snapshot has to take in by name. */
  include: Set<GitPath>;
  created: GitPath[];
  /** The files that calls said they would write, until one comes that may change anything. */
  named: Set<string> | undefined;
}

type Reach = Partial<Pick<CaptureOptions, "include" | "narrowed">>;

/** One conversation's open spans, by directory. Its children work within them. */
interface Ledger {
  spans: Map<string, Span>;
  queue: Sequence;
  told: Set<string>;
}

const LONGEST_SNAPSHOT_MS = 120_000;
const NOTICEABLE_FILES = 5000;
const PARTIAL_NOTICE =
  "This directory is too large to snapshot whole, so /rewind covers only the files that git tracks and those that the file tools edit.";

export function createRecorder({ settings: { undo: settings }, dataDir, env }: UndoOptions): Recorder {
  const ledgers = new Map<string, Ledger>();
  const tooSlow = new Set<string>();
  let temporary: string | undefined;
  let cleaning: Promise<void> | undefined;

  function home(): StoreHome {
    if (dataDir !== undefined) return { dataDir, env };
    temporary ??= mkdtempSync(join(tempOf(env), "cambium-undo-"));
    return { dataDir: temporary, env };
  }

  /** Children run side by side, and none of them may write until the opening snapshot is taken. */
  function inOrder<T>(session: SessionContext, work: (ledger: Ledger) => Promise<T>): Promise<T> {
    const ledger = ledgers.get(session.info.id) ?? { spans: new Map(), queue: createSequence(), told: new Set() };
    ledgers.set(session.info.id, ledger);
    return ledger.queue.run(() => work(ledger));
  }

  async function take({ session, cwd, signal }: Site, reach: Reach = {}): Promise<Taken> {
    const slow = new Error(`it takes more than ${LONGEST_SNAPSHOT_MS / 1000} s`);
    if (tooSlow.has(cwd)) throw slow;
    const store = await openStore(home(), realpathSync(cwd));
    const deadline = AbortSignal.timeout(LONGEST_SNAPSHOT_MS);
    const onReading = (files: number): void => {
      const text = `Taking a snapshot of ${files} files for /rewind. Later ones read only what changed.`;
      if (files >= NOTICEABLE_FILES) session.emit({ type: "notice", level: "info", text });
    };
    const options = { session: session.info.id, limits: settings, include: [], ...reach, onReading };
    try {
      const snapshot = await capture(store, {
        ...options,
        signal: AbortSignal.any(signal ? [signal, deadline] : [deadline]),
      });
      return { store, snapshot };
    } catch (error) {
      if (deadline.aborted) tooSlow.add(cwd);
      throw deadline.aborted ? slow : error;
    }
  }

  /** A snapshot that fails costs a notice, never the turn. */
  async function tryTake(ledger: Ledger, site: Site, reach?: Reach): Promise<Taken | undefined> {
    const door = site.session.state.turn?.origin.door;
    const tell = (text: string): void => {
      if (!ledger.told.has(text)) site.session.emit({ type: "notice", level: "warning", text });
      ledger.told.add(text);
    };
    try {
      const taken = await take(site, reach);
      if (taken.snapshot.partial) tell(typedAt(door, PARTIAL_NOTICE));
      return taken;
    } catch (error) {
      site.signal?.throwIfAborted();
      const upshot = typedAt(door, "so /rewind cannot restore files. /undo still works.");
      tell(`No snapshot was taken (${messageOf(error)}), ${upshot}`);
      return undefined;
    }
  }

  async function open(ledger: Ledger, { session, cwd }: Site, before: Taken | undefined): Promise<Span> {
    const span: Span = { turn: session.state.turn?.id, before, include: new Set(), created: [], named: new Set() };
    const id = before?.snapshot.id ?? null;
    await record(session, "snapshot", { project: realPath(cwd), edge: "before", id, created: [] });
    ledger.spans.set(cwd, span);
    return span;
  }

  async function shut(ledger: Ledger, { session, cwd }: Site): Promise<void> {
    const span = ledger.spans.get(cwd);
    ledger.spans.delete(cwd);
    if (!span?.before) return;
    // Without the signal: an interrupted turn is the one most likely to be rewound.
    const reach = { include: [...span.include], narrowed: narrowedTo(span.named, span.before) };
    const after = await tryTake(ledger, { session, cwd }, reach);
    if (!after) return;
    const data = { project: after.store.project, id: after.snapshot.id, created: span.created };
    await record(session, "snapshot", { ...data, edge: "after" });
  }

  async function shutAll(ledger: Ledger, session: SessionContext): Promise<void> {
    for (const cwd of [...ledger.spans.keys()]) await shut(ledger, { session, cwd });
  }

  /** Sees to it that a span is open, and that it knows these files as they are now. */
  async function cover(ledger: Ledger, site: Site, files: readonly string[], exhaustive: boolean): Promise<void> {
    let span = ledger.spans.get(site.cwd);
    if (!span || span.turn !== site.session.state.turn?.id) {
      await shut(ledger, site);
      span = await open(ledger, site, await tryTake(ledger, site));
    }
    // A partial snapshot is never narrowed, so the spans that are opened below need not know.
    if (exhaustive) for (const file of files) span.named?.add(file);
    else span.named = undefined;
    for (const file of files) {
      if (!span.before?.snapshot.partial) return;
      const { store, snapshot } = span.before;
      const path = pathIn(store, realPath(file));
      if (!path || span.include.has(path) || path.split("/").includes(".git")) continue;
      if (!existsSync(file)) span.created.push(path);
      else if (!(await holds(store, snapshot, path).catch(() => true))) {
        // A snapshot cannot be added to, so the span ends here and the next begins with this file in it.
        await shut(ledger, site);
        span = await open(ledger, site, await tryTake(ledger, site, { include: [path] }));
      }
      span.include.add(path);
    }
  }

  return {
    enabled: settings.snapshots,
    beforeCall({ effects, context: { session, cwd, signal } }) {
      const top = topOf(session);
      const files = (effects ?? []).flatMap((effect) => (effect.kind === "write" ? [effect.path] : []));
      const exhaustive = effects?.every(({ kind }) => kind === "write" || kind === "read") ?? false;
      return inOrder(top, (ledger) => cover(ledger, { session: top, cwd, signal }, files, exhaustive));
    },
    async afterTurn(session) {
      const top = topOf(session);
      if ((session.parent && top.state.turn) || !ledgers.has(top.info.id)) return;
      await inOrder(top, (ledger) => shutAll(ledger, top));
      if (dataDir === undefined) return;
      // Cleaning is tried again tomorrow, and nobody could act on its failure now.
      cleaning = Promise.resolve(cleaning).then(() => expireSnapshots(home(), settings.keep_days).catch(() => {}));
    },
    async close(session) {
      if (session.parent) return;
      await Promise.all([ledgers.get(session.info.id)?.queue.settled(), cleaning]);
      ledgers.delete(session.info.id);
      if (ledgers.size > 0 || temporary === undefined) return;
      const folder = temporary;
      temporary = undefined;
      await rm(folder, { recursive: true, force: true });
    },
    look: (site) =>
      inOrder(site.session, async (ledger) => {
        await shutAll(ledger, site.session);
        return take(site);
      }),
    during: (site, touched, change) =>
      inOrder(site.session, async (ledger) => {
        if ("before" in touched) {
          const span = await open(ledger, site, touched.before);
          Object.assign(span, { include: new Set(touched.paths), created: touched.created, named: undefined });
        } else if (settings.snapshots) await cover(ledger, site, touched.files, true);
        try {
          return await change();
        } finally {
          await shut(ledger, site);
        }
      }),
  };
}
