import {
  addUsage,
  type BlobId,
  type Entry,
  type ImageBlock,
  type Journal,
  oneLine,
  type SessionInfo,
  UNKNOWN_USAGE,
  type Usage,
  wordsOf,
} from "@cambium/protocol";

export interface ExportOptions {
  /** The version of the agent, for the document to name. */
  version: string;
  /** Hides credentials. It is given every entry at once, so that what it learns from one holds for all. */
  mask?(entries: Entry[]): Entry[];
  /** Gives each long output whole, in place of the head and tail that the model read. */
  full?: boolean;
}

/** All that an export says. Every format is a pure function of it. */
export interface Transcript {
  info: SessionInfo;
  version: string;
  entries: Entry[];
  children: Transcript[];
  /** In base64. */
  images: ReadonlyMap<BlobId, string>;
}

const TITLE_LENGTH = 80;

export async function readTranscript(
  journal: Journal,
  session: SessionInfo,
  { version, mask = (entries) => entries, full }: ExportOptions,
): Promise<Transcript> {
  const images = new Map<BlobId, string>();
  const all: Transcript[] = [];
  const told = new Set<string>();
  const blob = async (id: BlobId): Promise<Buffer> => Buffer.from(await journal.getBlob(id));

  async function read(info: SessionInfo): Promise<Transcript> {
    const branch = info.head ? await Array.fromAsync(journal.branch(info.head)) : [];
    // A resumed job begins with the history of its last attempt.
    const entries = branch.filter(({ id }) => !told.has(id));
    for (const entry of entries) {
      told.add(entry.id);
      for (const image of imagesOf(entry)) images.set(image.blob, (await blob(image.blob)).toString("base64"));
      if (full && entry.type === "result" && entry.full)
        entry.content = [{ type: "text", text: (await blob(entry.full)).toString() }, ...imagesOf(entry)];
    }
    const transcript: Transcript = { info, version, entries, children: [], images };
    all.push(transcript);
    for (const child of await childrenOf(journal, info, entries)) transcript.children.push(await read(child));
    return transcript;
  }

  const root = await read(session);
  const masked = mask(all.flatMap(({ entries }) => entries));
  for (const each of all) {
    each.entries = masked.splice(0, each.entries.length);
    // The saved title was cut before any masking, possibly in the middle of a credential.
    each.info = { ...each.info, title: titleOf(each.entries) };
  }
  return root;
}

/** A fork inherits children with its history, and a rewind leaves some behind. */
async function childrenOf(journal: Journal, info: SessionInfo, entries: readonly Entry[]): Promise<SessionInfo[]> {
  const children = new Map<string, SessionInfo>();
  const rewound = entries.flatMap(({ type, at }, index) =>
    type === "rewind" ? [{ from: entries[index - 1]?.at ?? 0, to: at }] : [],
  );
  for (const child of (await journal.family(info.id)).sessions) {
    const left = rewound.some(({ from, to }) => child.createdAt > from && child.createdAt < to);
    if (child.parent?.session === info.id && !left) children.set(child.id, child);
  }
  for (const entry of entries) {
    const id = entry.type === "spend" ? entry.cause.split(" ")[1] : undefined;
    const child = id === undefined || children.has(id) ? undefined : await journal.find(id);
    if (child?.parent && child.id === id && child.id !== info.id) children.set(child.id, child);
  }
  return [...children.values()].sort((a, b) => a.createdAt - b.createdAt);
}

function titleOf(entries: readonly Entry[]): string {
  return oneLine(wordsOf(entries.find((entry) => entry.type === "input")?.content ?? []), TITLE_LENGTH);
}

export function imagesOf(entry: Entry): ImageBlock[] {
  if (entry.type !== "input" && entry.type !== "result") return [];
  return entry.content.filter((block) => block.type === "image");
}

export function imageUrl({ images }: Transcript, { mediaType, blob }: ImageBlock): string {
  return `data:${mediaType};base64,${images.get(blob)}`;
}

/** What the session has cost, with its children and with what was rewound, as `/cost` counts it. */
export function totalUsage({ entries }: Transcript): Usage {
  return entries.reduce((sum, entry) => {
    if (entry.type === "rewind") return entry.usage;
    return entry.type === "reply" || entry.type === "spend" ? addUsage(sum, entry.usage) : sum;
  }, UNKNOWN_USAGE);
}
