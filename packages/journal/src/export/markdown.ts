import { type Entry, fenced, printable, textOf } from "@cambium/protocol";
import { html, sourceOf } from "./markup.ts";
import { replacementsOf, type Step, stepsOf, type ToolUse, thinkingOf } from "./steps.ts";
import { imagesOf, type Transcript } from "./transcript.ts";
import { authorOf, childTitle, editTitle, factsOf, outcomeOf, partsOf, subjectOf, titleOf } from "./wording.ts";

export function toMarkdown(transcript: Transcript): string {
  const facts = factsOf(transcript).map(([name, value]) => `- ${name}: ${inline(value)}`);
  return `${printable([`# ${inline(titleOf(transcript))}`, facts.join("\n"), ...blocksOf(transcript)].join("\n\n"))}\n`;
}

function blocksOf(transcript: Transcript): string[] {
  let speaker = "";
  return stepsOf(transcript).flatMap((step) => {
    const before = speaker;
    if (step.type === "input" || step.type === "reply")
      speaker = step.type === "input" ? authorOf(transcript) : "Agent";
    return [...(speaker === before ? [] : [`## ${speaker}`]), ...stepBlocks(step)];
  });
}

function stepBlocks(step: Step): string[] {
  switch (step.type) {
    case "setup":
      return [];
    case "input":
      return [...prose(textOf(step.content)), ...images(step)];
    case "note":
      return [`**Note** (${step.label})`, codeBlock(step.text)];
    case "reply": {
      const thinking = prose(thinkingOf(step));
      return [
        ...(thinking.length > 0 ? [quoted(["**Reasoning**", ...thinking])] : []),
        ...prose(textOf(step.blocks)),
        ...step.uses.flatMap(useBlocks),
      ];
    }
    case "edit":
      return [`**${inline(editTitle(step))}**`, ...replacementsOf(step).map((text) => codeBlock(text))];
    case "event":
      return [
        `**${inline(step.text)}**`,
        ...(step.detail ? [codeBlock(step.detail)] : []),
        ...(step.diff ? [codeBlock(step.diff, "diff")] : []),
      ];
    case "child":
      return [childBlock(step.child)];
  }
}

function useBlocks(use: ToolUse): string[] {
  const { call, result, children } = use;
  const [subject, outcome] = [subjectOf(use), outcomeOf(use)];
  const diff = result?.display?.diff;
  const text = textOf(result?.content ?? []);
  const said = Object.values(call.arguments).every((value) => value === subject);
  return [
    `**${inline(call.name)}** (${call.label})${subject && ` ${inline(subject)}`}${outcome && ` → ${inline(outcome)}`}`,
    // A diff says what the arguments of an edit say, and better.
    ...(diff ? [codeBlock(diff, "diff")] : said ? [] : [codeBlock(JSON.stringify(call.arguments, null, 2), "json")]),
    ...children.map(childBlock),
    ...(text.trim() === "" ? [] : [codeBlock(text)]),
    ...(result ? images(result) : []),
  ];
}

/** Collapsed, since a summariser's input repeats the whole conversation. */
function childBlock(child: Transcript): string {
  const opening = sourceOf(html`<details><summary>${childTitle(child)}</summary>`);
  return [opening, quoted(blocksOf(child)), "</details>"].join("\n\n");
}

function images(entry: Entry): string[] {
  return imagesOf(entry).map(({ mediaType }) => `*An image (${inline(mediaType)})*`);
}

/** A message keeps its own Markdown, but can hold no HTML, load no image and leave no fence open. */
function prose(markdown: string): string[] {
  const safe = (text: string): string =>
    text.replace(/\\.|(?<!`)(`{1,2})[^`\n|]+\1(?!`)|[<`]|!(?=\[)|~(?=~~)/g, (found) =>
      found.length > 1 ? found : `\\${found}`,
    );
  return partsOf(printable(markdown)).map(({ text, language }) =>
    language === undefined ? safe(text).replace(/^\n+/, "").trimEnd() : codeBlock(text, language),
  );
}

function inline(text: string): string {
  return printable(text)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*[\]<&~]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}

function quoted(blocks: readonly string[]): string {
  return blocks
    .join("\n\n")
    .split("\n")
    .map((line) => (line === "" ? ">" : `> ${line}`))
    .join("\n");
}

function codeBlock(text: string, language = "text"): string {
  return fenced(printable(text).replace(/\n$/, ""), language);
}
