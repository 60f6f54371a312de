import { expect, test } from "vitest";
import * as z from "zod";
import { createBackoff } from "../src/backoff.ts";
import { readCatalogue } from "../src/catalogue.ts";
import { definitionsOf, isAllowed, targetOf } from "../src/definitions.ts";
import { mcpSettings } from "../src/settings.ts";
import { outputOf } from "../src/wire/result.ts";
import { PNG } from "./fixtures/behaviour.js";

const settings = (values = {}) => z.object(mcpSettings).parse(values);
const read = (content, values = {}) =>
  definitionsOf({
    settings: settings(values),
    cwd: "/here",
    file: { file: "/project/.mcp.json", root: "/project", trusted: true, content },
  });

test("both spellings are read, and the configuration wins by name", () => {
  const { definitions, problems } = read(
    {
      servers: { a: { command: "a" }, off: { disabled: true } },
      mcpServers: { b: { url: "http://b" }, c: { command: "c" } },
    },
    { mcp_servers: { c: { enabled: false }, d: { command: "d" } } },
  );
  expect(problems).toEqual([]);
  expect(definitions.map(({ name, base }) => `${name} ${base}`)).toEqual(["a /project", "b /project", "d /here"]);
});

test.each([
  [{ servers: { x: {} } }, 'servers.x in /project/.mcp.json: expected exactly one of "command" and "url"'],
  [{ servers: { x: { command: "a", url: "http://b" } } }, "exactly one"],
  [{ servers: { x: { url: "http://b", args: ["a"] } } }, 'only with "command"'],
  [{ servers: { x: { command: "a", args: "b" } } }, "servers.x.args"],
  [{ mcpServers: [] }, "expected servers by name"],
  [{ github: { command: "a" } }, 'neither "mcpServers" nor "servers"'],
])("a faulty file is reported by its place: %j", (content, problem) => {
  expect(read(content).problems).toEqual([expect.stringContaining(problem)]);
});

test("braced variables are filled in once, and a bare dollar stays", () => {
  const braced = (name) => `\${${name}}`;
  const secrets = [];
  const options = { env: { KEY: `k-${braced("KEY")}` }, onSecret: (secret) => secrets.push(secret) };
  const target = (entry) => targetOf({ name: "x", base: "/project", entry }, options);
  const args = [braced("workspaceFolder"), braced("PORT:-80"), "$KEY"];
  expect(target({ command: "a", args, env: [`API_TOKEN=${braced("env:KEY")}`, "EQ=a=b"] })).toEqual({
    argv: ["a", "/project", "80", "$KEY"],
    env: { API_TOKEN: options.env.KEY, EQ: "a=b" },
    cwd: "/project",
  });
  expect(secrets).toEqual([options.env.KEY]);
  expect(target({ url: "http://a", oauth: { clientId: "me", callbackPort: 8123 } }).oauth).toEqual({
    client_id: "me",
    redirect_uri: "http://localhost:8123/callback",
  });
  expect(() => target({ command: braced("input:token") })).toThrow("has no value");
  expect(() => target({ url: "file:///a" })).toThrow("must start with http");
  expect(() => target({ url: "http://a", headers: { A: "b\r\nC: d" } })).toThrow("header A holds a line break");
});

test.each([
  ["get_*", "get_issue", true],
  ["*_issue*", "get_issues", true],
  ["a*a", "a", false],
  ["a.b", "axb", false],
  ["get", "get_issue", false],
])("the allowlist entry %s against %s is %s", (pattern, name, allowed) => {
  expect(isAllowed([pattern], [name])).toBe(allowed);
});

test("pauses double up to their limit, then the circuit opens, rests and opens again on one failure", () => {
  let now = 0;
  const backoff = createBackoff(
    settings({ mcp_sync: { failure_backoff_base_ms: 700, failure_backoff_max_ms: 5000, circuit_reset_ms: 20_000 } })
      .mcp_sync,
    () => now,
  );
  const fail = () => {
    backoff.failed();
    return [backoff.waitMs, backoff.circuitOpen].join();
  };
  expect(Array.from({ length: 5 }, fail)).toEqual([
    "700,false",
    "1400,false",
    "2800,false",
    "5000,false",
    "20000,true",
  ]);
  now = 20_000;
  expect(backoff.circuitOpen).toBe(false);
  expect(fail()).toBe("20000,true");
  backoff.reset();
  expect(fail()).toBe("700,false");
});

test("a list whose cursors never end is cut off, and says so", async () => {
  const { tools, problems } = await readCatalogue(async (cursor = "") => ({
    tools: [{ name: "a" }],
    nextCursor: `${cursor}.`,
  }));
  expect(tools).toHaveLength(1);
  expect(problems).toEqual([expect.stringContaining("cut off")]);
});

test("a result keeps real images and names all else", () => {
  const output = outputOf({
    isError: true,
    structuredContent: { n: 1 },
    content: [
      { type: "image", mimeType: "image/jpeg", data: PNG },
      { type: "image", mimeType: "image/png", data: btoa("<svg/>") },
      { type: "resource_link", name: "notes", uri: "file:///n" },
      { type: "resource", resource: { uri: "demo://a", text: "body" } },
    ],
  });
  expect(output).toEqual({
    ok: false,
    images: [{ mediaType: "image/png", bytes: Buffer.from(PNG, "base64") }],
    text: '[image 1]\n[image/png, 6 bytes, cannot be shown]\nnotes <file:///n>\n<demo://a>\nbody\n{"n":1}',
  });
});
