import type { JsonObject } from "@cambium/protocol";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { delayOf } from "../../src/client/http.ts";
import { download } from "../../src/client/media.ts";
import { emptyRoom, infoOf, stateAfter } from "../../src/client/room-state.ts";
import { WireEvents } from "../../src/client/wire.ts";

const SEEDED = { seed: 1, numRuns: 300 };

test("whatever state events say, a room stays well formed and stays encrypted", async () => {
  const names = ["create", "name", "member", "join_rules", "history_visibility", "encryption", "tombstone"];
  const fields = ["name", "membership", "displayname", "join_rule", "history_visibility", "algorithm", "predecessor"];
  const event = fc.record({
    type: fc.constantFrom(...names.map((name) => `m.room.${name}`)),
    sender: fc.constant("@a:x"),
    state_key: fc.constantFrom("", "@a:x", "__proto__"),
    content: fc.dictionary(fc.constantFrom(...fields), fc.oneof(fc.constant("join"), fc.jsonValue({ maxDepth: 1 }))),
  });
  const encrypted = { ...emptyRoom("!r"), encryption: { algorithm: "m.megolm.v1.aes-sha2" } };
  const property = fc.property(fc.array(fc.oneof(event, fc.jsonValue({ maxDepth: 1 }))), (events) => {
    const state = stateAfter(encrypted, WireEvents.parse(events));
    const { name = "", joinRule, historyVisibility, members } = infoOf(state);
    expect(state.encryption).toEqual(encrypted.encryption);
    for (const text of [name, joinRule, historyVisibility, ...members.map((member) => member.name)]) {
      expect(text).toBeTypeOf("string");
    }
  });
  await fc.assert(property, SEEDED);
});

test("an attachment's address leads to the download endpoint or nowhere", async () => {
  const piece = fc.constantFrom("/", "..", ".", "a", "example.org", "%2e", "?", "#", "\\", ":8448", "@", "\n");
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 5 }), async (pieces) => {
    const asked: string[] = [];
    const fetch = async (url: string | URL): Promise<Response> => new Response(`${asked.push(new URL(url).href)}`);
    const failure = await download(
      { url: "http://hs", fetch },
      { url: `mxc://${pieces.join("")}` },
      { maxBytes: 9 },
    ).then(
      () => undefined,
      (error: unknown) => error,
    );
    if (failure) expect([failure, asked]).toMatchObject([{ kind: "invalid" }, []]);
    else expect(asked[0]).toMatch(/^http:\/\/hs\/_matrix\/client\/v1\/media\/download\/[^/?#]+\/\w+$/);
  });
  await fc.assert(property, { ...SEEDED, examples: [[["example.org", "/", "a"]], [["..", "/", "a"]]] });
});

test("an endless download stops at the limit", async () => {
  const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1024)) });
  const server = { url: "http://hs", fetch: async () => new Response(endless) };
  await expect(download(server, { url: "mxc://hs/a" }, { maxBytes: 10_000 })).rejects.toMatchObject({
    kind: "too_large",
  });
});

test.each<[string | null, JsonObject, number]>([
  ["3", { retry_after_ms: 100 }, 3000],
  [null, { retry_after_ms: 700 }, 700],
  ["soon", { retry_after_ms: "1" }, 2000],
  ["0", {}, 50],
  ["99999999999", {}, 3_600_000],
])("Retry-After %s with %j means waiting %i ms", (header, body, ms) => {
  expect(delayOf(header, body)).toBe(ms);
});
