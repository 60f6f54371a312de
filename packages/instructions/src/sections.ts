import type { Source } from "./reader.ts";

/** Each line, and whether it belongs to fenced code. */
export function* markdownLines(text: string): Generator<{ line: string; fenced: boolean }> {
  let fence: string | undefined;
  for (const line of text.split("\n")) {
    const [, mark, rest = ""] = /^\s*(`{3,}|~{3,})(.*)$/s.exec(line) ?? [];
    const wasFenced = fence !== undefined;
    if (fence === undefined) fence = mark?.startsWith("`") && rest.includes("`") ? undefined : mark;
    else if (mark?.startsWith(fence) && rest.trim() === "") fence = undefined;
    yield { line, fenced: wasFenced || fence !== undefined };
  }
}

/** A section runs from one heading to the next. What precedes the first heading is one too. */
function sectionsOf(text: string): string[] {
  const sections: string[][] = [];
  for (const { line, fenced } of markdownLines(text)) {
    if (sections.length === 0 || (!fenced && /^ {0,3}#{1,6}(\s|$)/.test(line))) sections.push([]);
    sections.at(-1)?.push(line);
  }
  return sections.map((lines) => lines.join("\n"));
}

/** Takes from each source the sections that an earlier one, or one that is already `held`, has word for word. */
export function withoutRepeats(sources: readonly Source[], held: readonly Source[] = []): Source[] {
  if (sources.length + held.length < 2) return [...sources];
  const seen = new Set(held.flatMap(({ text }) => sectionsOf(text).map(identityOf)));
  return sources.flatMap((source) => {
    const fresh = sectionsOf(source.text).filter((section) => !seen.has(identityOf(section)));
    for (const section of fresh) seen.add(identityOf(section));
    const text = fresh.join("\n").trim();
    return text === "" ? [] : [{ ...source, text }];
  });
}

function identityOf(section: string): string {
  return section
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
}
