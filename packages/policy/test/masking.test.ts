import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createMask, maskFollowed, maskItem } from "../src/masking/index.ts";

const KEY = "Zq7-known-credential-41x";
const maskOf = (...secrets) => createMask({ secrets: () => secrets });
const meta = { id: "e", parent: null, cursor: 1, at: 0 };
const delta = (text, kind = "text") => ({ type: "delta", kind, text });
const followed = (items, mask = maskOf(KEY)) => Array.fromAsync(maskFollowed(ReadableStream.from(items), mask));

test.each([
  ['api_key = "hunter2hunter"', 'api_key = "[masked]"'],
  ["{ 'password': 'correct-horse' }", "{ 'password': '[masked]' }"],
  ['const apiKey: string = "abcdefgh1";', 'const apiKey: string = "[masked]";'],
  ['env["GH_TOKEN"] = "abcdefghij"', 'env["GH_TOKEN"] = "[masked]"'],
  ['{\\"client_secret\\": \\"abcdefgh1\\"}', '{\\"client_secret\\": \\"[masked]\\"}'],
  [`KEY=sk-${"a1".repeat(12)}\n`, "KEY=sk-[masked]\n"],
  ["Authorization: Bearer abcdefgh12345678.x y", "Authorization: Bearer [masked] y"],
  ["DB_PASSWORD=abcd1234efgh\nPORT=5432", "DB_PASSWORD=[masked]\nPORT=5432"],
  ["postgres://me:s3cret@db/app", "postgres://me:[masked]@db/app"],
  [
    `-----BEGIN RSA PRIVATE KEY-----\n${"Ab1/".repeat(16)}\nAb==\n-----END`,
    "-----BEGIN RSA PRIVATE KEY-----[masked]-----END",
  ],
])("masks the credential in %s", (text, shown) => {
  expect(createMask().text(text)).toBe(shown);
  expect(createMask().holdsCredential({ text })).toBe(true);
});

test.each([
  "api_key = config.providers.key1",
  "api_key=settings.key_v2\n",
  "MAX_TOKEN=$LIMIT_2048",
  'api_key: "$OPENAI_API_KEY"',
  'secret: "{{vault.secret1}}"',
  'api_key = "OPENAI_API_KEY"',
  'sync_token: "s72594_4483_1934"',
  'token: "identifier"',
  'password: "Enter your password"',
  'private_key: "./keys/server1.pem"',
  "http://localhost:3000/a@b",
  "the task-management-system-version-2",
  'text.includes("-----BEGIN PRIVATE KEY-----") && more',
])("leaves %s alone", (text) => {
  expect(createMask().text(text)).toBe(text);
  expect(createMask().holdsCredential(text)).toBe(false);
});

test("knows credentials by their variable's name, and leaves cursors, paths and stock words", () => {
  const env = {
    DEPLOY_TOKEN: "first-value",
    DATABASE_URL: "postgres://me:second-value@db",
    MATRIX_SYNC_TOKEN: "cursor-value",
    MONKEY: "capuchin-value",
    SSH_KEY: "/home/me/key.pem",
    DB_PASSWORD: "postgres",
  };
  const open = "cursor-value capuchin-value /home/me/key.pem postgres";
  expect(createMask({ env }).text(`first-value second-value ${open}`)).toBe(`[masked] [masked] ${open}`);
});

test("masks a secret that became known later, also escaped for JSON or a URL", () => {
  const secrets = [];
  const mask = createMask({ secrets: () => secrets });
  expect(mask.text('la"ter/secret')).toBe('la"ter/secret');
  secrets.push('la"ter/secret');
  expect(mask.text('la"ter/secret la\\"ter/secret la%22ter%2Fsecret')).toBe("[masked] [masked] [masked]");
});

test("learns a quoted literal for one mask only, and never an unquoted word", () => {
  const mask = createMask();
  mask.text('password = "tr0ub4dor"; secret = variable1name');
  expect(mask.text("tr0ub4dor variable1name")).toBe("[masked] variable1name");
  expect(createMask().text("tr0ub4dor")).toBe("tr0ub4dor");
});

test("masks both halves of a secret that was cut by shortening", () => {
  const [head, tail] = [KEY.slice(0, 11), KEY.slice(11)];
  const mask = maskOf(KEY);
  expect(mask.text(`a ${head}\n[9 characters are not shown.]\n${tail} b`)).toBe(
    "a [masked]\n[9 characters are not shown.]\n[masked] b",
  );
  expect(mask.text(`${head}… and …${tail}, then ${head}`)).toBe("[masked]… and …[masked], then [masked]");
});

test("masks the fields of an object by value and by name", () => {
  const value = { list: [KEY, 1], password: "correct-horse", [KEY]: null };
  expect(maskOf(KEY).json(value)).toEqual({ list: ["[masked]", 1], password: "[masked]", "[masked]": null });
});

test("holds back only what could still become a credential", () => {
  const stream = maskOf(KEY).stream("prose");
  expect(["plain words", " Zq7-", "no", ' token="ab', 'c" ', KEY].map(stream.push)).toEqual([
    "plain words",
    " ",
    "Zq7-no",
    ' token="',
    'abc" ',
    "[masked]",
  ]);
  expect(stream.end()).toBe("");
});

test("shows the same text however it is split, and never a secret", async () => {
  const secrets = [KEY, "abababab", "41x-overlapping"];
  const parts = [...secrets, KEY.slice(0, 9), "ab", "-overlapping", 'password="', '\\"', '"', " ", "\n", "…", "sk-"];
  const more = ["a1b2c3d4e5", "Bearer ", "x://u:", "@", "😀", "-----BEGIN PRIVATE KEY-----", "Ab1/".repeat(10)];
  const texts = fc.array(fc.constantFrom(...parts, ...more), { maxLength: 30, size: "max" });
  const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
  await fc.assert(
    fc.property(texts, sizes, (words, lengths) => {
      const text = words.join("");
      const stream = maskOf(...secrets).stream("prose");
      let shown = "";
      for (let at = 0, piece = 0; at < text.length; piece++) {
        const length = lengths[piece % lengths.length];
        shown += stream.push(text.slice(at, at + length));
        at += length;
      }
      shown += stream.end();
      expect(shown).toBe(maskOf(...secrets).prose(text));
      for (const secret of secrets) expect(shown).not.toContain(secret);
    }),
    { seed: 6, numRuns: 1000 },
  );
});

test("releases what it held before the reply, and drops it when the attempt is abandoned", async () => {
  const reply = { ...meta, type: "reply", blocks: [{ type: "text", text: "b Zq" }] };
  const items = await followed([delta("a Zq7"), { type: "discard" }, delta("b Zq"), reply]);
  expect(items).toEqual([delta("a "), { type: "discard" }, delta("b "), delta("Zq"), reply]);
});

test("keeps the progress of two calls apart", async () => {
  const progress = (call, text) => ({ type: "progress", call, text });
  const items = await followed([progress("r1", KEY.slice(0, 5)), progress("r2", "b"), progress("r1", KEY.slice(5))]);
  expect(items).toEqual([progress("r2", "b"), progress("r1", "[masked]")]);
});

test("masks a secret that lies across two blocks of a reply, in a copy", () => {
  const blocks = [KEY.slice(0, 5), KEY.slice(5)].map((text) => ({ type: "text", text }));
  const masked = maskItem({ ...meta, type: "reply", blocks }, maskOf(KEY));
  expect(masked.blocks.map(({ text }) => text).join("")).toBe("[masked]");
  expect(blocks.map(({ text }) => text).join("")).toBe(KEY);
});

test("never masks a question", async () => {
  const question = { ...meta, type: "question", arguments: { command: `echo ${KEY}` }, preview: { diff: KEY } };
  expect(await followed([question])).toEqual([question]);
});
