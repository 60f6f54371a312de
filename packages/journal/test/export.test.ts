import { existsSync, readFileSync } from "node:fs";
import { UNKNOWN_USAGE } from "@cambium/protocol";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { exportSession } from "../src/export/index.ts";
import { openJournal } from "../src/index.ts";

const SAMPLE = new URL("../../../../shared/data/atif/embedded-subagent-v1.7.json", import.meta.url);
const origin = { door: "test", sender: "test", role: "admin" };
const text = (words) => [{ type: "text", text: words }];
const input = (n, words) => ({ type: "input", label: `u${n}`, key: `k${n}`, origin, content: text(words) });
const call = (n, name, given) => ({ type: "call", id: "", label: `r${n}`, name, arguments: given });
const result = (n, words, more) => ({
  type: "result",
  call: `r${n}`,
  name: "x",
  outcome: "ok",
  content: text(words),
  ...more,
});
const usage = { input_tokens: 900, output_tokens: 30, cache_read_tokens: 800, cache_write_tokens: 50, cost_usd: 0.01 };
const reply = (n, blocks, used = usage) => ({
  type: "reply",
  label: `m${n}`,
  model: { provider: "p", model: "m" },
  blocks,
  stop: "end",
  usage: used,
});
const edit = (reason, targets, words) => ({
  type: "edit",
  reason,
  changes: [{ targets, as: { kind: "note", label: "n1", text: words } }],
});

const extra = z.record(z.string(), z.unknown()).optional();
const source = z.strictObject({ media_type: z.string(), path: z.string() });
const content = z.union([
  z.string(),
  z.array(z.strictObject({ type: z.string(), text: z.string().optional(), source: source.optional() })),
]);
const numbers = (...names) =>
  z.strictObject({ ...Object.fromEntries(names.map((name) => [name, z.number().optional()])), extra }).optional();
const list = (shape) => z.array(z.strictObject({ ...shape, extra })).min(1);
const maybe = z.string().optional();
const trajectory = z.strictObject({
  schema_version: z.string(),
  session_id: maybe,
  trajectory_id: z.string(),
  notes: maybe,
  extra,
  agent: z.strictObject({
    name: z.string(),
    version: z.string(),
    model_name: maybe,
    tool_definitions: z.array(z.object()).optional(),
  }),
  final_metrics: numbers(
    "total_prompt_tokens",
    "total_completion_tokens",
    "total_cached_tokens",
    "total_cost_usd",
    "total_steps",
  ),
  subagent_trajectories: z.array(z.unknown()).optional(),
  steps: list({
    step_id: z.int(),
    timestamp: z.iso.datetime().optional(),
    source: z.enum(["system", "user", "agent"]),
    message: content,
    model_name: maybe,
    reasoning_content: maybe,
    llm_call_count: z.int().optional(),
    metrics: numbers("prompt_tokens", "completion_tokens", "cached_tokens", "cost_usd"),
    tool_calls: list({ tool_call_id: z.string(), function_name: z.string(), arguments: z.object() }).optional(),
    observation: z
      .strictObject({
        results: list({
          source_call_id: maybe,
          content: content.optional(),
          subagent_trajectory_ref: list({ trajectory_id: z.string(), session_id: maybe }).optional(),
        }),
      })
      .optional(),
  }),
});

function checkAtif(document) {
  trajectory.parse(document);
  const children = document.subagent_trajectories ?? [];
  for (const [index, step] of document.steps.entries()) {
    expect(step.step_id).toBe(index + 1);
    if (step.source !== "agent") expect(step.metrics ?? step.tool_calls ?? step.model_name).toBeUndefined();
    for (const { source_call_id: id, subagent_trajectory_ref: references = [] } of step.observation?.results ?? []) {
      if (id) expect(step.tool_calls.map((each) => each.tool_call_id)).toContain(id);
      for (const { trajectory_id } of references)
        expect(children.map((child) => child.trajectory_id)).toContain(trajectory_id);
    }
  }
  children.forEach(checkAtif);
  return document;
}

async function saved() {
  const journal = await openJournal();
  onTestFinished(journal.close);
  async function session(options, ...bodies) {
    const { id } = await journal.create({ cwd: "/project", ...options });
    const owner = await journal.own(id);
    const entries = await owner.append(bodies);
    const as = async (format, more) =>
      exportSession(journal, await journal.find(id), format, { version: "1", ...more });
    return { id, owner, entries, as, atif: async () => checkAtif(JSON.parse(await as("atif"))) };
  }
  return { journal, session };
}

test.skipIf(!existsSync(SAMPLE))("the check of ATIF accepts the format's own sample", () => {
  expect(checkAtif(JSON.parse(readFileSync(SAMPLE, "utf8"))).steps).toHaveLength(2);
});

test("ATIF has calls with their results, subagents, and each kind of context change", async () => {
  const { session } = await saved();
  const main = await session(
    {},
    input(1, "Go"),
    reply(1, [call(1, "explore", { question: "Where?" }), call(2, "bash", {})]),
  );
  const child = await session(
    { kind: "explorer", parent: { session: main.id, call: "r1" } },
    input(1, "Where?"),
    reply(1, text("Here")),
  );
  await main.owner.append([
    { type: "spend", cause: `explorer ${child.id}`, usage },
    result(2, "second"),
    result(1, "first"),
    edit("fold", ["r1", "r2"], "Index"),
    input(2, "Kept"),
    edit("summary", ["u1", "n1"], "Summary"),
    reply(2, [call(3, "bash", {})], UNKNOWN_USAGE),
  ]);
  const { steps, subagent_trajectories, final_metrics } = await main.atif();
  expect(steps[1]).toMatchObject({
    metrics: { prompt_tokens: 900, cached_tokens: 800 },
    observation: {
      results: [{ content: "first", subagent_trajectory_ref: [{ trajectory_id: child.id }] }, { content: "second" }],
    },
  });
  expect(steps[2].extra.context_management).toEqual({ type: "pruning", boundary: "truncate" });
  expect(steps[4].extra.context_management).toEqual({ type: "compaction", boundary: "replace" });
  expect(steps[4].observation.results).toEqual([
    { content: expect.stringContaining("Summary") },
    { content: "User: Kept" },
  ]);
  expect([steps[5].metrics, steps[5].observation]).toEqual([undefined, undefined]);
  expect([subagent_trajectories[0].steps[1].message, final_metrics.total_prompt_tokens]).toEqual(["Here", 1800]);

  const fork = await session({ from: (await main.owner.append([result(3, "done")]))[0].id });
  expect((await fork.atif()).subagent_trajectories).toHaveLength(1);
});

test("an empty session is a valid trajectory, and what was rewound is left out", async () => {
  const { session } = await saved();
  expect((await (await session({})).atif()).steps).toHaveLength(1);
  const { owner, entries, as } = await session({}, input(1, "Kept"), input(2, "Regretted"));
  await owner.append([{ type: "rewind", from: entries[1].id, usage }], { parent: entries[0].id });
  for (const format of ["atif", "markdown", "html", "jsonl"]) expect(await as(format)).not.toContain("Regretted");
});

test("no text becomes markup, in HTML or in Markdown", async () => {
  const { session } = await saved();
  const nasty = '"><marquee onstart=x>\u001b[31m</pre>![i](http://127.0.0.1/i)\n```\n';
  const { as } = await session(
    { key: nasty, cwd: nasty },
    { type: "setup", system: nasty, tools: [{ name: nasty }] },
    input(1, nasty),
    reply(1, [
      { type: "thinking", text: nasty },
      ...text(`**${nasty}** \`${nasty}\``),
      call(1, nasty, { [nasty]: nasty, path: nasty }),
    ]),
    result(1, nasty, { display: { summary: nasty, diff: `+${nasty}` } }),
    edit(nasty, ["r1"], nasty),
    input(2, "The end"),
  );
  const [page, markdown] = [await as("html"), await as("markdown")];
  expect(page).toContain("&quot;&gt;&lt;marquee");
  expect(page).not.toMatch(/<marquee|<script|(src|href)="(?!#|data:)/);
  expect(page + markdown).not.toContain("\u001b");
  const outside = markdown.replace(/^(> )?(`{3,})\w*\n[\s\S]*?\n(> )?\2$/gm, "").replace(/\\./g, "");
  expect(outside).not.toMatch(/<|!\[|```/);
  expect(outside).toMatch(/The end\n$/);
});

test("the chart has a bar for each step and a mark for each fold, and stays small in a long session", async () => {
  const { session } = await saved();
  const steps = (count) => Array.from({ length: count }, (_, n) => reply(n + 1, text("Step")));
  const plot = async ({ as }) => /<svg class="context".*?<\/svg>/s.exec(await as("html"))[0];
  const short = await plot(await session({}, ...steps(3), edit("fold", ["m1"], "Index"), reply(4, text("Step"))));
  expect([short.match(/900 tokens, 800 cached/g).length, /<circle cx="(.*?)"/.exec(short)[1]]).toEqual([4, "75%"]);
  expect((await plot(await session({}, ...steps(900)))).match(/<a /g)).toHaveLength(300);
});

test("images travel in the document, and long outputs do on request", async () => {
  const { journal, session } = await saved();
  const image = { type: "image", mediaType: "image/png", blob: await journal.putBlob(Buffer.from("png")) };
  const full = await journal.putBlob(Buffer.from("head middle tail"));
  const { as } = await session(
    {},
    { ...input(1, ""), content: [image] },
    reply(1, [call(1, "bash", {})]),
    result(1, "head tail", { full }),
  );
  for (const format of ["atif", "html", "jsonl"]) expect(await as(format)).toContain("cG5n");
  expect(await as("markdown")).not.toContain("middle");
  expect(await as("markdown", { full: true })).toContain("head middle tail");
});
