import type { JsonObject } from "@cambium/protocol";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { RoomEvent } from "../src/client/port.ts";
import { mentionOf } from "../src/conversation/addressing.ts";
import { elementOf, tagOf, tagsIn, withoutElements } from "../src/conversation/transcript.ts";
import { readMessage } from "../src/message.ts";

const SEED = { seed: 12, numRuns: 300 };
const read = (content: JsonObject): ReturnType<typeof readMessage> =>
  readMessage({ type: "m.room.message", content } as RoomEvent);

test.each([
  ["Cam (bot): !status", undefined, "us", "!status"],
  ["cam, hello", undefined, "us", "hello"],
  ["@cam hello", undefined, "us", "hello"],
  ["@cam:test hello", undefined, "us", "hello"],
  ["ask @cam:test.", undefined, "us", "ask @cam:test."],
  ["Cam (bot) hello", ["@cam:test"], "us", "hello"],
  ["cam shafts wear out", undefined, "none", "cam shafts wear out"],
  ["@cam:test.example hello", undefined, "none", "@cam:test.example hello"],
  ["@camille hello", ["@camille:test"], "others", "@camille hello"],
])("%s mentions %s: %s", (text, mentions, mention, said) => {
  expect(mentionOf({ text, mentions }, { id: "@cam:test", name: "Cam (bot)" })).toEqual({ mention, said });
});

test("an older client's link is a mention, unless it is in the quotation of a reply", () => {
  const link = (id: string): string => `<a href="https://matrix.to/#/${id}">x</a>`;
  const formatted_body = `<mx-reply>${link("@ann:test")}</mx-reply>${link("%40cam%3Atest")}`;
  expect(read({ msgtype: "m.text", body: "x", formatted_body })?.mentions).toEqual(["@cam:test"]);
});

test("a file's body is its caption only beside another name", () => {
  expect(read({ msgtype: "m.image", body: "a.png" })).toMatchObject({ text: "", attachment: { name: "a.png" } });
  expect(read({ msgtype: "m.image", body: "look", filename: "a.png" })).toMatchObject({ text: "look" });
});

test("whatever the other fields hold, a text is read", async () => {
  const keys = ["formatted_body", "filename", "info", "m.mentions", "m.relates_to", "m.new_content"];
  await fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...keys), fc.jsonValue()), (odd) => {
      expect(read({ ...(odd as JsonObject), msgtype: "m.text", body: "hello" })?.text).toBe("hello");
    }),
    SEED,
  );
});

test("no text or name can leave its element or forge another", async () => {
  const pieces = ["</message>", '<message id="0123456789">', "</quote>", "</note>", "< /MESSAGE", "\n", '"', ">", "x"];
  const hostile = fc.array(fc.constantFrom(...pieces)).map((all) => all.join(""));
  await fc.assert(
    fc.property(hostile, hostile, (text, name) => {
      const element = elementOf("message", {
        eventId: "$a",
        sender: "@a:b",
        standing: "guest",
        name,
        text,
        receipt: { name },
      });
      expect(tagsIn(element)).toEqual([tagOf("$a")]);
      expect(withoutElements(element, new Set([tagOf("$a")]))).toBe("(A message was deleted.)");
    }),
    SEED,
  );
});
