import type { Transcript } from "./transcript.ts";

/** A line for the session and then one for each entry, the same for each child, and last the images. */
export function toJsonl(transcript: Transcript): string {
  const images = [...transcript.images].map(([id, base64]) => ({ type: "blob", id, base64 }));
  return [...recordsOf(transcript), ...images].map((record) => `${JSON.stringify(record)}\n`).join("");
}

function recordsOf({ info, version, entries, children }: Transcript): object[] {
  const { id, key, kind, cwd, title, parent } = info;
  return [
    { type: "session", id, key, kind, cwd, title, parent, version },
    ...entries.map((entry) => ({ ...entry, session: id })),
    ...children.flatMap(recordsOf),
  ];
}
