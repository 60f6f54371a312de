import { html, type Markup } from "./markup.ts";

export const STYLE: Markup = html`<style>
:root {
  color-scheme: light dark;
  --page: light-dark(#fcfbf8, #151815); --card: light-dark(#fff, #1c201c); --well: light-dark(#f4f3ee, #121412);
  --ink: light-dark(#1f2420, #e2e6df); --faint: light-dark(#636b62, #9aa398); --line: light-dark(#e0e0d8, #30362f);
  --green: light-dark(#2d7148, #6dbf88); --pale: light-dark(#a9d2b6, #34603f); --blue: light-dark(#4a74ab, #7fa6db);
  --amber: light-dark(#a55c00, #e5ac55); --red: light-dark(#b3261e, #f38f87);
  --mono: 0.8125rem/1.5 ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box; }
body {
  max-width: 58rem; margin: 0 auto; padding: 2.5rem 1.25rem; background: var(--page); color: var(--ink);
  font: 1rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0 0 1rem; font-size: 1.5rem; line-height: 1.3; }
header dl { display: flex; flex-wrap: wrap; gap: 0.6rem 2rem; margin: 0; font-size: 0.875rem; }
dt, .meta, footer { color: var(--faint); font-size: 0.8125rem; }
dd, .meta { margin: 0; }
.meta b { margin-right: 0.4rem; color: var(--ink); }
footer { margin-top: 3rem; }
img { display: block; max-width: 100%; max-height: 28rem; margin-top: 0.5rem; }
code, pre, .tool dd { font: var(--mono); }
pre {
  max-height: 32rem; margin: 0.5rem 0; padding: 0.6rem 0.75rem; overflow: auto; border-radius: 6px;
  background: var(--well); white-space: pre-wrap; tab-size: 4;
}
.prose { margin: 0.3rem 0; white-space: pre-wrap; }
.prose code { padding: 0.1em 0.3em; border-radius: 4px; background: var(--line); }

figure { margin: 1.75rem 0; padding: 1rem 1.25rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
figcaption, .caption { display: flex; flex-wrap: wrap; gap: 0 1.25rem; margin: 0; font-size: 0.875rem; }
figcaption b { margin-right: auto; }
.caption { margin-top: 1.25rem; }
.key { color: var(--faint); }
.key::before { content: ""; display: inline-block; width: 0.6rem; height: 0.6rem; margin-right: 0.4rem; background: var(--pale); }
.key.fold::before { border-radius: 50%; background: var(--amber); }
svg { display: block; width: calc(100% - 3.5rem); height: 9rem; margin: 1rem 0 0.5rem 3.5rem; overflow: visible; fill: var(--green); }
svg.cost { height: 4.5rem; fill: var(--blue); }
svg text { fill: var(--faint); font-size: 0.75rem; text-anchor: end; }
svg a:hover { opacity: 0.7; }
svg .grid { stroke: var(--line); }
svg rect { shape-rendering: crispEdges; }
svg .cached { fill: var(--pale); }
svg .fold { fill: var(--amber); }
svg .fold line { stroke: var(--amber); stroke-dasharray: 3 3; }
.axis { display: flex; justify-content: space-between; margin-left: 3.5rem; }

section { margin: 1rem 0; content-visibility: auto; contain-intrinsic-size: auto 4.5rem; }
.user { margin-top: 1.75rem; padding: 0.75rem 1rem; border-left: 3px solid var(--green); border-radius: 0 8px 8px 0; background: var(--well); }
:target > .meta b, :target > summary { color: var(--blue); text-decoration: underline; }
summary { cursor: pointer; }
.aside, .edit, .event, .child { margin: 0.5rem 0; }
.aside > summary, .event, .child > summary { color: var(--faint); font-size: 0.875rem; }
.edit { padding: 0.4rem 0; border-block: 1px dashed var(--amber); }
.edit > summary { color: var(--amber); font-size: 0.875rem; }
.child > div { margin-left: 0.25rem; padding-left: 1rem; border-left: 2px solid var(--line); }
.tool { margin: 0.35rem 0; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
.tool > summary { display: flex; align-items: baseline; gap: 0.6rem; padding: 0.35rem 0.75rem; font-size: 0.875rem; white-space: nowrap; outline-offset: -2px; }
.tool > summary::before { content: "▸"; color: var(--faint); }
.tool[open] > summary::before { content: "▾"; }
.tool > summary > * { overflow: hidden; text-overflow: ellipsis; }
.tool > summary b { flex: none; }
.tool > summary code { flex: 1; }
.tool > summary span { max-width: 40%; color: var(--faint); }
.tool:not(.ok) > summary span { color: var(--red); }
.tool > div { padding: 0 0.75rem 0.5rem; }
.tool dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.15rem 1rem; margin: 0.25rem 0; }
.tool dd { max-height: 20rem; overflow: auto; white-space: pre-wrap; }
.diff { padding-inline: 0; }
.diff > * { display: block; min-height: 1.5em; padding: 0 0.75rem; text-decoration: none; }
.diff .place { color: var(--faint); }
ins { background: light-dark(#dcf3e1, #1a3a24); }
del { background: light-dark(#fbe2df, #43211f); }
</style>`;
