/** What was sent before, and a place in it. */
export interface History {
  add(text: string): void;
  /** Adds what earlier sessions sent, latest first. */
  extend(older: readonly string[]): void;
  /** One older (`-1`) or newer (`1`). Past the newest comes the draft that was there before. */
  step(by: 1 | -1, draft: string): string | undefined;
  /** Those that hold the query, latest first. */
  search(query: string): string[];
}

export function createHistory(): History {
  let texts: string[] = [];
  let position = -1;
  /** Edits survive a look at another entry, until something is sent. */
  const edits = new Map<number, string>();
  return {
    add(text) {
      texts = [...new Set([text, ...texts])];
      position = -1;
      edits.clear();
    },
    extend(older) {
      texts = [...new Set([...texts, ...older])];
    },
    step(by, draft) {
      const next = position - by;
      if (next < -1 || next >= texts.length) return undefined;
      edits.set(position, draft);
      position = next;
      return edits.get(next) ?? texts[next];
    },
    search: (query) => texts.filter((text) => text.toLowerCase().includes(query.toLowerCase())),
  };
}
