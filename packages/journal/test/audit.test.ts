import { chmodSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EMPTY_STATE, UNKNOWN_USAGE } from "@cambium/protocol";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../src/audit/frames.ts";
import { createAudit } from "../src/audit/index.ts";
import {
  expire,
  pin,
  planExpiry,
  rawBody,
  readAudit,
  totalUsage,
  VIEWS,
  verifyAudit,
} from "../src/audit/read/index.ts";

const model = { provider: "p", model: "m" };
const origin = { door: "sdk", sender: "me", role: "admin" };
const KEY = 'dummy-"key"-0123456789';
const hide = (value) => (typeof value === "string" ? value.replaceAll(KEY, "[masked]") : value);
const mask = { text: hide, json: (value) => JSON.parse(JSON.stringify(value), (_, item) => hide(item)) };
const usage = (input_tokens, more = {}) => ({ ...UNKNOWN_USAGE, input_tokens, output_tokens: 1, ...more });
const noise = (seed, bytes = 640) =>
  Array.from({ length: bytes / 64 }, (_, index) => sha256(`${seed} ${index}`)).join("");

function rig(limits = {}) {
  const dir = mkdtempSync(join(tmpdir(), "audit-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const notices = [];
  const audit = createAudit({
    dir,
    limits: { result_bytes: 1e9, turn_bytes: 1e9, quota_bytes: 1e9, ...limits },
    version: "1.2.3",
    scrub: mask.text,
    warn: (text) => notices.push(text),
  });
  let entries = 0;
  function open({ id = "s", kind = "main", parent, getBlob } = {}) {
    const state = { ...EMPTY_STATE, settings: { model, cwd: "/p" }, counters: { m: 1 } };
    const info = { id, kind, parent: parent ? { session: parent.info.id, call: "r1" } : null };
    const context = { info, parent, state, journal: { getBlob }, emit: ({ text }) => notices.push(text) };
    const observer = audit.observe(context);
    const entry = (body) => observer.entry({ ...body, id: `e${++entries}`, at: Date.now() });
    return {
      context,
      observer,
      entry,
      start() {
        entry({ type: "turn_start", origin });
        state.turn = { id: `e${entries}` };
      },
      end(used = UNKNOWN_USAGE) {
        state.turn = null;
        entry({ type: "turn_end", status: "done", usage: used });
      },
      result: (text, full) =>
        entry({ type: "result", call: "r1", outcome: "ok", content: [{ type: "text", text }], full }),
      request(texts, used = UNKNOWN_USAGE) {
        const parts = texts.map((text) => Buffer.from(text));
        observer.sending({ model, number: 1, parts, markers: [], bytes: Buffer.concat(parts).length });
        observer.attempt({ model, number: 1, url: "http://127.0.0.1/v1", durationMs: 1, status: 200 });
        entry({ type: "reply", label: "m1", blocks: [], stop: "end", usage: used });
      },
    };
  }
  const path = (name) => join(dir, "s", name);
  return { dir, audit, notices, open, path, read: () => readAudit(dir, "s") };
}

const bodies = (audit) => audit.of("request_start").map((request) => audit.body(request).toString());

describe("requests", () => {
  test("any series is rebuilt exactly, whatever is added, dropped, repeated or moved, and across owners", async () => {
    const request = fc.array(fc.constantFrom("", "a", "é🌳", "b\n", "c", "d"), { maxLength: 70, size: "max" });
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.array(request, { minLength: 1 }), { minLength: 1, maxLength: 3 }),
        async (owners) => {
          const { open, read } = rig();
          for (const requests of owners) {
            const session = open();
            for (const texts of requests) session.request(texts);
            await session.observer.close();
          }
          expect(bodies(read())).toEqual(owners.flat().map((texts) => texts.join("")));
        },
      ),
      { seed: 9, numRuns: 25 },
    );
  });

  test("the audit grows linearly, also with an edit at every step and many resumes, and records do not grow", async () => {
    const { open, read, path } = rig();
    const messages = [];
    const sizes = [];
    for (let owner = 0; owner < 4; owner++) {
      const session = open();
      for (let step = 0; step < (owner === 0 ? 300 : 100); step++) {
        messages.push(noise(messages.length));
        messages[messages.length >> 1] = `edited at ${messages.length}`;
        session.request([`max_tokens ${messages.length}`, ...messages, "]}"]);
      }
      await session.observer.close();
      sizes.push(statSync(path("payloads.pack")).size + statSync(path("stream.jsonl")).size);
    }
    expect(sizes[3] - sizes[0]).toBeLessThan(sizes[0] * 1.2);
    const audit = read();
    expect(Math.max(...audit.records.map((record) => JSON.stringify(record).length))).toBeLessThan(260);
    expect(verifyAudit(audit)).toMatchObject({ problems: [], rebuildable: 600 });
    expect(audit.body(audit.of("request_start")[599]).toString()).toBe(`max_tokens 600${messages.join("")}]}`);
  });

  test("an attempt that a provider reports only whole is kept, without the credentials in its URL or error", async () => {
    const { open, read, path } = rig();
    const { observer } = open();
    const url = "https://me:password@127.0.0.1/v1?key=unknown-value";
    observer.attempt({ model, number: 1, url, body: "anything", startedAt: 5, durationMs: 1, error: `Bad ${KEY}` });
    await observer.close();
    expect(bodies(read())).toEqual(["anything"]);
    expect(read().of("request_error")).toMatchObject([{ url: "https://127.0.0.1/v1", error: "Bad [masked]" }]);
    expect(readFileSync(path("stream.jsonl"), "utf8")).not.toMatch(/password|unknown-value|0123456789/);
  });
});

describe("limits", () => {
  const omissions = (audit) => audit.of("payload_omitted").map(({ limit }) => limit);

  test("an output over result_bytes, or one that cannot be read, leaves an omission record", async () => {
    const { open, read } = rig({ result_bytes: 1000 });
    const session = open({ getBlob: async (id) => (id === "big" ? Buffer.alloc(1001) : Promise.reject(new Error())) });
    session.result(noise(1), "big");
    session.result("short", "gone");
    await session.observer.close();
    const audit = read();
    expect(omissions(audit).sort()).toEqual(["capture_failed", "result_bytes"]);
    expect(audit.text(audit.of("tool_event")[0].output)).toBe(noise(1));
    expect(VIEWS.errors(audit, mask).join("\n")).toContain("audit.limits.result_bytes was reached");
  });

  test("what turn_bytes keeps out of one turn is stored by the next", () => {
    const { open, read } = rig({ turn_bytes: 1200 });
    const session = open();
    const texts = [noise(1), noise(2)];
    for (const requests of [[texts.slice(0, 1), texts], [texts]]) {
      session.start();
      for (const request of requests) session.request(request);
      session.end();
    }
    const audit = read();
    const [, omitted, whole] = audit.of("request_start");
    expect(() => audit.body(omitted)).toThrow("audit.limits.turn_bytes was reached");
    expect(audit.body(whole).toString()).toBe(texts.join(""));
    expect(verifyAudit(audit)).toMatchObject({ problems: [], notes: ["1 payload omitted"], rebuildable: 2 });
  });

  test("quota_bytes counts what earlier owners stored, and records go on without their payloads", async () => {
    const { open, read } = rig({ quota_bytes: 1200 });
    for (const text of [noise(1), noise(2)]) {
      const session = open();
      session.request([text]);
      await session.observer.close();
    }
    expect(omissions(read())).toEqual(["quota_bytes"]);
    expect(read().of("reply")).toHaveLength(2);
  });
});

describe("damage", () => {
  test("a folder that is removed under its writer gives one notice and a gap, and later requests are whole", () => {
    const { dir, open, read, notices } = rig();
    const session = open();
    const turn = (texts) => {
      session.start();
      session.request(texts);
      session.end();
    };
    turn(["a"]);
    rmSync(join(dir, "s"), { recursive: true });
    writeFileSync(join(dir, "s"), "");
    turn(["a", "b"]);
    turn(["a", "b", "c"]);
    rmSync(join(dir, "s"));
    turn(["a", "b", "c", "d"]);
    expect(notices).toHaveLength(1);
    expect(read().records.slice(0, 2)).toMatchObject([{ kind: "open" }, { kind: "gap", missed: 10 }]);
    expect(bodies(read())).toEqual(["abcd"]);
  });

  test("a payload that was altered is found by verify and never returned", async () => {
    const { open, read, path } = rig();
    const session = open();
    session.request([noise(1)]);
    await session.observer.close();
    const pack = readFileSync(path("payloads.pack"), "latin1");
    const at = pack.indexOf('"deflate"') + 200;
    writeFileSync(path("payloads.pack"), `${pack.slice(0, at)}${pack[at] === "A" ? "B" : "A"}${pack.slice(at + 1)}`);
    expect(verifyAudit(read()).problems).toEqual([
      "1 damaged line skipped: payloads.pack:1",
      "1 request cannot be rebuilt: #1",
    ]);
    expect(() => bodies(read())).toThrow("missing or damaged");
  });

  test("appending makes a file private again, and a line longer than the reader's buffer is read", async () => {
    const { open, read, path } = rig();
    const texts = ["a", noise(1, 64 * 40_000)];
    for (const text of texts) {
      const session = open();
      session.request([text]);
      await session.observer.close();
      expect(statSync(path("stream.jsonl")).mode & 0o777).toBe(0o600);
      chmodSync(path("stream.jsonl"), 0o644);
    }
    expect(bodies(read()).map(sha256)).toEqual(texts.map(sha256));
  });
});

describe("usage", () => {
  test("a child's turn is counted through its parent's, or by itself when the parent has no turn", async () => {
    const { open, read } = rig();
    const parent = open();
    const runChild = async (id, tokens) => {
      const child = open({ id, kind: "summary", parent: parent.context });
      child.start();
      child.request(["x"], usage(tokens));
      child.end(usage(tokens));
      await child.observer.close();
    };
    parent.start();
    parent.request(["a"], usage(100));
    await runChild("c1", 10);
    parent.end(usage(110));
    await runChild("c2", 1);
    await parent.observer.close();
    expect(totalUsage(read())).toMatchObject({ turns: 2, usage: { input_tokens: 111, cost_usd: null } });
    expect(read().of("child_dispatch")[0]).toMatchObject({ child: "c1", turn: "e1", call: "r1" });
  });

  test("each cache break is put down to its entry, or to the provider when there is none", () => {
    const { open, read } = rig();
    const session = open();
    const cached = (read) => usage(9000, { cache_read_tokens: read, cache_write_tokens: 9000 - read });
    session.start();
    session.request(["a"], cached(0));
    session.request(["a"], cached(9000));
    session.entry({ type: "edit", reason: "fold", changes: [{ targets: ["r1"] }] });
    session.request(["a"], cached(2000));
    session.request(["a"], cached(0));
    session.end(usage(36_000, { cache_read_tokens: 11_000 }));
    const lines = VIEWS.usage(read(), mask);
    expect(lines.slice(1, 5).map((line) => line.split("cache break: ")[1])).toEqual([
      undefined,
      undefined,
      "edit: fold (r1), entry e4",
      expect.stringMatching(/^no entry; the provider missed its cache .* after #3$/),
    ]);
    expect(lines.at(-1)).toBe("Cache hit rate: 30% (11000 of 36000 input tokens). 2 cache breaks.");
  });
});

test("no view shows any of a credential, wherever shortening would cut it", async () => {
  const { open, read } = rig();
  const session = open();
  for (let padding = 60; padding < 210; padding += 7) {
    const text = `${"x".repeat(padding)} ${KEY} and more`;
    const blocks = [
      { type: "text", text },
      { type: "call", label: `r${padding}`, name: "t", arguments: { text } },
    ];
    session.request([JSON.stringify({ system: text, messages: [{ role: "user", content: text }] })]);
    session.entry({ type: "reply", label: "m1", blocks, stop: "end", usage: UNKNOWN_USAGE });
    session.entry({ type: "result", call: `r${padding}`, outcome: "error", content: [{ type: "text", text }] });
  }
  await session.observer.close();
  const shown = [...Object.values(VIEWS).flatMap((view) => view(read(), mask)), rawBody(read(), mask)].join("\n");
  expect(shown).toContain("[masked]");
  expect(shown).not.toMatch(/dum|6789/);
});

test("expiry deletes only what no recent or pinned record needs", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: 1000 });
  onTestFinished(() => vi.useRealTimers());
  const { open, read } = rig();
  const [dropped, pinned, shared] = [noise(1), noise(2), noise(3)];
  const session = open();
  session.request([shared, dropped]);
  session.request([shared, pinned]);
  vi.setSystemTime(2000);
  session.request([shared, "new"]);
  await session.observer.close();

  pin(read(), "1", { pinned: true });
  expect(planExpiry(read(), 1500).payloads).toEqual([]);
  pin(read(), "1", { pinned: false });
  pin(read(), "1", { pinned: true, request: read().of("request_start")[1].request });
  const plan = planExpiry(read(), 1500);
  expect(plan).toMatchObject({ payloads: [sha256(dropped)], bytes: dropped.length });
  expire(read(), "1", plan);

  const audit = read();
  const [gone, ...kept] = audit.of("request_start");
  expect(audit.payloads.sizes.has(sha256(dropped))).toBe(false);
  expect(() => audit.body(gone)).toThrow("expired");
  expect(kept.map((request) => audit.body(request).toString())).toEqual([shared + pinned, `${shared}new`]);
  expect(verifyAudit(audit)).toMatchObject({ problems: [], notes: ["1 request expired"] });
});

describe("deliveries", () => {
  const start = { session: "s", turn: "t1", door: "matrix", destination: "!room", text: "Hello there" };

  test("a post records hashes and every receipt; one without a receipt is unconfirmed; an error keeps its class", () => {
    const { dir, audit, read } = rig();
    const split = audit.delivery(start);
    split.posted("Hello", "$1");
    split.posted("there", "$2");
    split.end();
    const edit = audit.delivery({ ...start, action: "edit" });
    edit.posted("Hello there", undefined);
    edit.end();
    audit.delivery(start).fail(new RangeError(`Refused ${KEY}`));
    audit.delivery({ ...start, session: null, turn: undefined }).end();

    expect(read().of("delivery_start")[0]).toMatchObject({ turn: "t1", generated: { sha256: sha256("Hello there") } });
    expect(read().of("delivery_end")).toMatchObject([
      { status: "confirmed", receipts: ["$1", "$2"], posted: [{ sha256: sha256("Hello") }, { bytes: 5 }] },
      { status: "unconfirmed", receipts: [] },
      { status: "failed", error: { name: "RangeError", message: "Refused [masked]" } },
    ]);
    expect(JSON.stringify(read().records)).not.toContain("Hello");
    expect(readAudit(dir, "no-session").of("delivery_start")).toMatchObject([{ turn: null }]);
  });

  test("a failure to record one is a notice and never an error", () => {
    const { dir, audit, notices } = rig();
    writeFileSync(join(dir, "s"), "");
    audit.delivery(start).end();
    expect(notices).toEqual([expect.stringContaining("The audit is not being recorded")]);
  });
});
