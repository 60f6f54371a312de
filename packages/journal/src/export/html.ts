import { type Entry, type Json, textOf } from "@cambium/protocol";
import { chartOf } from "./html-chart.ts";
import { STYLE } from "./html-style.ts";
import { html, type Markup, sourceOf } from "./markup.ts";
import { replacementsOf, type Step, stepsOf, type ToolUse, thinkingOf } from "./steps.ts";
import { imagesOf, imageUrl, type Transcript } from "./transcript.ts";
import {
  authorOf,
  childTitle,
  editTitle,
  factsOf,
  outcomeOf,
  partsOf,
  subjectOf,
  titleOf,
  usageText,
  utc,
} from "./wording.ts";

/** One page with no script, whose own policy forbids it to run one or to load anything. */
export function toHtml(transcript: Transcript): string {
  const steps = stepsOf(transcript);
  const title = titleOf(transcript);
  const facts = factsOf(transcript).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`);
  return sourceOf(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${STYLE}
</head>
<body>
<header><h1 dir="auto">${title}</h1><dl>${facts}</dl></header>
${chartOf(steps)}
<main>
${steps.map((step) => stepMarkup(step, transcript))}
</main>
<footer>Exported by Cambium ${transcript.version}</footer>
</body>
</html>
`);
}

function stepMarkup(step: Step, transcript: Transcript): Markup {
  switch (step.type) {
    case "setup": {
      const tools = step.tools.map(({ name }) => name).join(", ");
      return aside("System prompt", [block(step.system), tools !== "" && html`<p class="meta">Tools: ${tools}</p>`]);
    }
    case "input":
      return html`<section class="user"><p class="meta"><b>${authorOf(transcript)}</b> ${step.label} · ${utc(step.at)}</p>
<div class="prose" dir="auto">${textOf(step.content)}</div>${images(step, transcript)}</section>\n`;
    case "note":
      return aside(`Note ${step.label}`, [block(step.text)]);
    case "reply": {
      const thinking = thinkingOf(step);
      const stop = step.stop === "length" ? "cut off" : step.stop === "interrupted" && "interrupted";
      const meta = [step.label, usageText(step.usage), stop].filter(Boolean).join(" · ");
      return html`<section class="agent" id="e${step.id}"><p class="meta"><b>Agent</b> ${meta}</p>${[
        thinking !== "" && aside("Reasoning", prose(thinking)),
        prose(textOf(step.blocks)),
        step.uses.map((use) => useMarkup(use, transcript)),
      ]}</section>\n`;
    }
    case "edit": {
      const targets = step.changes.flatMap((change) => change.targets).join(" ");
      return html`<details class="edit" id="e${step.id}"><summary>${editTitle(step)}</summary>
<p class="meta">${targets || "No entry left the context."}</p>${replacementsOf(step).map(block)}</details>\n`;
    }
    case "event":
      if (!step.detail && !step.diff) return html`<p class="event">${step.text}</p>\n`;
      return aside(step.text, [step.detail ? block(step.detail) : false, step.diff ? diff(step.diff) : false]);
    case "child":
      return childMarkup(step.child);
  }
}

function useMarkup(use: ToolUse, transcript: Transcript): Markup {
  const { call, result, allowedBy, children } = use;
  const patch = result?.display?.diff;
  const text = textOf(result?.content ?? []);
  const given = Object.entries(call.arguments).map(([name, value]) => html`<dt>${name}</dt><dd>${shown(value)}</dd>`);
  const facts = [
    call.label,
    allowedBy && `allowed by ${allowedBy}`,
    result?.refusal && `refused by ${result.refusal.by}`,
  ];
  const body = [
    patch ? [diff(patch), aside("Arguments", [html`<dl>${given}</dl>`])] : html`<dl>${given}</dl>`,
    children.map(childMarkup),
    text.trim() !== "" && block(text),
    result && images(result, transcript),
  ];
  return html`<details class="tool ${result?.outcome ?? "unknown"}"${patch ? html` open` : false}><summary><b>${call.name}</b>
<code>${subjectOf(use)}</code> <span>${outcomeOf(use)}</span></summary>
<div>${body}<p class="meta">${facts.filter(Boolean).join(" · ")}</p></div></details>`;
}

function childMarkup(child: Transcript): Markup {
  const steps = stepsOf(child).map((step) => stepMarkup(step, child));
  return html`<details class="child"><summary>${childTitle(child)}</summary><div>${steps}</div></details>\n`;
}

function aside(title: string, body: readonly (Markup | false)[]): Markup {
  return html`<details class="aside"><summary>${title}</summary>${body}</details>\n`;
}

/** A parser drops the first line break after the tag. */
function block(text: string): Markup {
  return html`<pre>\n${text}</pre>`;
}

function shown(value: Json | undefined): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

function diff(patch: string): Markup {
  const lines = patch.replace(/\n$/, "").split("\n");
  const heading = (at: number): boolean =>
    Boolean(lines[at]?.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ") && lines[at + 2]?.startsWith("@@"));
  const marked = lines.map((line, at) => {
    if (line.startsWith("@@") || heading(at) || heading(at - 1)) return html`<span class="place">${line}</span>`;
    if (line.startsWith("+")) return html`<ins>${line}</ins>`;
    return line.startsWith("-") ? html`<del>${line}</del>` : html`<span>${line}</span>`;
  });
  return html`<pre class="diff">${marked}</pre>`;
}

/** Code, bold text and headings are set apart. Everything else, links too, is shown as it was written. */
function prose(markdown: string): Markup[] {
  return partsOf(markdown).map(({ text, language }) => {
    if (language !== undefined) return block(text);
    const pieces = text
      .replace(/^\n+/, "")
      .trimEnd()
      .split(/(`[^`\n]+`|\*\*[^\s*`][^*`\n]*\*\*|^#{1,6} [^`\n]+$)/m)
      .map((piece, at) => {
        if (at % 2 === 0) return piece;
        if (piece.startsWith("`")) return html`<code>${piece.slice(1, -1)}</code>`;
        return html`<b>${piece.startsWith("#") ? piece.replace(/^#+ /, "") : piece.slice(2, -2)}</b>`;
      });
    return html`<div class="prose" dir="auto">${pieces}</div>`;
  });
}

function images(entry: Entry, transcript: Transcript): Markup[] {
  return imagesOf(entry).map((image) => html`<img alt="An attached image" src="${imageUrl(transcript, image)}">`);
}
