import { html, type Markup } from "./markup.ts";
import type { ReplyStep, Step } from "./steps.ts";
import { count, dollars, editTitle } from "./wording.ts";

/** Beyond this, a bar stands for several steps and shows the largest. */
const MOST_BARS = 300;
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

interface Measure {
  name: string;
  of(step: ReplyStep): number | null;
  /** The part of it that is drawn lighter. */
  part?(step: ReplyStep): number | null;
  exact(value: number): string;
  round(value: number): string;
}

const CONTEXT: Measure = {
  name: "Context size",
  of: ({ usage }) => usage.input_tokens,
  part: ({ usage }) => usage.cache_read_tokens,
  exact: (value) => `${count(value)} tokens`,
  round: (value) => COMPACT.format(value),
};
const COST: Measure = {
  name: "Cost",
  of: ({ usage }) => usage.cost_usd,
  exact: dollars,
  round: (value) => `$${Number(value.toPrecision(3))}`,
};

/** The size of the prompt and the cost of each step, over one axis, with a mark at each edit of the context. */
export function chartOf(steps: readonly Step[]): Markup | false {
  const replies = steps.filter((step) => step.type === "reply");
  if (replies.length === 0) return false;
  const marks: Markup[] = [];
  let before = 0;
  for (const step of steps) {
    if (step.type === "reply") before += 1;
    if (step.type !== "edit") continue;
    const x = percent(before / replies.length);
    marks.push(html`<a class="fold" href="#e${step.id}"><title>${editTitle(step)}</title>
<line x1="${x}" x2="${x}" y2="100%"/><circle cx="${x}" r="4"/></a>`);
  }
  const cached = replies.some(({ usage }) => usage.cache_read_tokens);
  const legend = [
    cached && html`<span class="key cached">Read from cache</span>`,
    marks.length > 0 && html`<span class="key fold">Fold or other edit</span>`,
  ];
  const each = Math.ceil(replies.length / MOST_BARS);
  return html`<figure>
<figcaption><b>${CONTEXT.name} per step</b>${legend}</figcaption>
${plot(replies, each, CONTEXT, marks) ?? html`<p class="meta">The provider reported no token counts.</p>`}
<p class="caption"><b>${COST.name} per step</b></p>
${plot(replies, each, COST, marks) ?? html`<p class="meta">No cost is known for this model.</p>`}
<p class="axis meta"><span>Step 1</span><span>${each > 1 && `Each bar is the largest of ${each} steps`}</span>
<span>${count(replies.length)}</span></p>
</figure>`;
}

function plot(replies: readonly ReplyStep[], each: number, measure: Measure, marks: Markup[]): Markup | undefined {
  const size = (step: ReplyStep): number => measure.of(step) ?? 0;
  const most = replies.reduce((largest, step) => Math.max(largest, size(step)), 0);
  if (most === 0) return undefined;
  const top = roundUp(most);
  const bars: Markup[] = [];
  for (let first = 0; first < replies.length; first += each) {
    const group = replies.slice(first, first + each);
    const step = group.reduce((largest, other) => (size(other) > size(largest) ? other : largest));
    if (measure.of(step) === null) continue;
    const slot = group.length / replies.length;
    const width = Math.min(slot * 0.8, 0.06);
    const place = html`x="${percent(first / replies.length + (slot - width) / 2)}" width="${percent(width)}"`;
    const rect = (value: number): Markup =>
      html`${place} y="${percent(1 - value / top)}" height="${percent(value / top)}"`;
    const part = Math.min(measure.part?.(step) ?? 0, size(step));
    const label = `Step ${first + group.indexOf(step) + 1} (${step.label}): ${measure.exact(size(step))}`;
    bars.push(html`<a href="#e${step.id}" tabindex="-1"><title>${label}${part > 0 && `, ${count(part)} cached`}</title>
<rect ${rect(size(step))}/>${part > 0 && html`<rect class="cached" ${rect(part)}/>`}</a>`);
  }
  const grid = [0, 0.5, 1].map((share) => {
    const y = percent(1 - share);
    return html`<line class="grid" x2="100%" y1="${y}" y2="${y}"/>
<text x="-8" y="${y}" dy="4">${measure.round(top * share)}</text>`;
  });
  const description = `${measure.name} of ${count(replies.length)} steps, at most ${measure.exact(most)}`;
  return html`<svg class="${measure === COST ? "cost" : "context"}" aria-label="${description}">${grid}${bars}${marks}</svg>`;
}

/** To a number whose half is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 5, 6, 8].find((factor) => factor * unit >= value) ?? 10);
}

function percent(share: number): string {
  return `${Number((share * 100).toFixed(3))}%`;
}
