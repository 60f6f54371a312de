import { join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createAccess } from "../../src/access/index.ts";
import { createRouter } from "../../src/access/route/router.ts";
import { parseRouteTable } from "../../src/access/route/table.ts";
import { makeHome } from "./home.ts";

const TABLE = `
group(gateway) -> http(http://127.0.0.1:8080/v1), key(office)
group(sidecar) -> unix(/run/llm/sidecar.sock)   # no key
list(geoip:eu) -> file(eu.txt)
list(geosite:eu) -> file(~/sites.txt)
fallback: gateway

pname(cambium-bot, cron*) -> must_direct
model(embed-*, groq/*) && !domain(full:eu.test) -> sidecar
dip(192.0.2.7, 2001:db8::/32) -> direct
dip(geoip:private) -> must_direct
dip(geoip:eu) -> direct
domain(vendor.test, keyword:azure, bücher.test) -> sidecar
domain(geosite:eu) -> direct
`;

describe("the first rule that fits decides", () => {
  const { root, dirs } = makeHome({
    "config/eu.txt": "\uFEFF# ranges\r\n198.51.100.0/24\r\n",
    "sites.txt": "domain:eu.test @ads\nfull:one.test\nregexp:^llm\\d+\\.test$\n",
  });
  const addresses: Record<string, string[]> = {
    "intranet.test": ["10.1.2.3"],
    "paris.test": ["203.0.113.1", "198.51.100.9"],
  };
  const options = {
    path: join(dirs.config, "route"),
    home: root,
    addressesOf: async (host: string) => addresses[host] ?? [],
  };
  const route = createRouter(TABLE, { ...options, program: "cambium" });

  test.each([
    ["openai/embed-3", "any.test", "sidecar", 9],
    ["groq/meta/llama", "any.test", "sidecar", 9],
    ["openai/embed-3", "eu.test", "direct", 14],
    ["openai/not-embed-3", "any.test", "gateway", 6],
    ["openai/m", "192.0.2.7", "direct", 10],
    ["openai/m", "[2001:db8::1]", "direct", 10],
    ["openai/m", "[::ffff:192.168.0.1]", "must_direct", 11],
    ["openai/m", "intranet.test", "must_direct", 11],
    ["openai/m", "172.32.0.1", "gateway", 6],
    ["openai/m", "paris.test", "direct", 12],
    ["openai/m", "API.Vendor.test.", "sidecar", 13],
    ["openai/m", "notvendor.test", "gateway", 6],
    ["openai/m", "x.azure.test", "sidecar", 13],
    ["openai/m", "bücher.test", "sidecar", 13],
    ["openai/m", "llm12.test", "direct", 14],
    ["openai/m", "sub.one.test", "gateway", 6],
  ])("%s at %s goes to %s", async (name, host, target, line) => {
    const [provider = "", ...model] = name.split("/");
    expect(await route({ provider, model: model.join("/") }, `https://${host}/v1`)).toMatchObject({
      target,
      rule: `${options.path}:${line}`,
    });
  });

  test("pname() is compared with the program", async () => {
    const bot = createRouter(TABLE, { ...options, program: "cambium-bot" });
    expect(await bot({ provider: "openai", model: "embed-3" }, "https://any.test")).toMatchObject({
      target: "must_direct",
    });
  });
});

describe("a routed connection", () => {
  const route = `group(gateway) -> http(https://gateway.test/v1), key(office)
    group(sidecar) -> unix(/run/llm.sock)
    group(second) -> key(second)
    model(a) -> gateway
    model(b) -> sidecar
    model(c) -> second
    model(d) -> must_direct`;
  const files = { "config/route": route, "data/secrets/provider/openai/office": "office" };
  const access = createAccess(
    makeHome(files, { env: { OPENAI_API_KEY: "usual", OPENAI_API_KEY_SECOND: "second", ANTHROPIC_API_KEY: "a" } }),
  );
  const own = "https://api.openai.com/v1";

  test.each([
    ["a", { baseUrl: "https://gateway.test/v1", apiKey: "office" }],
    ["b", { baseUrl: "http://localhost/v1", socketPath: "/run/llm.sock", apiKey: "usual" }],
    ["c", { baseUrl: own, apiKey: "second" }],
    ["d", { baseUrl: own, apiKey: "usual", direct: true }],
    ["unrouted", { baseUrl: own, apiKey: "usual" }],
  ])("for model %s has its group's transport and key", async (model, expected) => {
    expect(await access.connect({ provider: "openai", model })).toEqual({ wire: "responses", ...expected });
  });

  test("whose slot is empty takes neither the default key nor another provider's", async () => {
    await expect(access.connect({ provider: "anthropic", model: "a" })).rejects.toThrow(
      'Set ANTHROPIC_API_KEY_OFFICE or run "cambium auth login anthropic --slot office"',
    );
  });

  test("needs no endpoint of the provider's own, and leaves none in the session", async () => {
    const model = await access.select({ flags: { provider: "openai_compatible", model: "b" } });
    expect(model).toEqual({ provider: "openai_compatible", model: "b" });
    expect(await access.connect(model)).toMatchObject({ socketPath: "/run/llm.sock" });
  });
});

describe("a bad line is reported with its number", () => {
  test.each([
    ["model(a) => direct", "expected a line such as"],
    ["model(a -> direct", "brackets closed"],
    ["port(443) -> direct", "not port()"],
    ["model() -> direct", "model() is empty"],
    ["model(a,) -> direct", "a comma with no value"],
    ["model(a) -> gatway", 'no group is named "gatway". Use one of g, direct, must_direct'],
    ["dip(10.0.0.0/33) -> direct", 'not "10.0.0.0/33"'],
    ["dip(geosite:cn) -> direct", "dip() takes"],
    ["domain(https://a.test) -> direct", "domain() takes"],
    ["dip(geoip:cn) -> direct", 'Add the line "list(geoip:cn) -> file(PATH)"'],
    ["group(g) -> key(b)", "defined twice"],
    ["group(direct) -> key(b)", "built in"],
    ["group(h) -> http(ftp://a.test)", "http:// or https://"],
    ["group(h) -> http(https://me:pw@a.test)", "must not hold a user name"],
    ["group(h) -> unix(a.sock)", "absolute path"],
    ["group(h) -> key(../x)", "name of a slot"],
    ["group(h) -> key(a), key(b)", "given twice"],
    ["fallback: direct", "line 2 already sets the fallback"],
  ])("%s", async (line, fault) => {
    const home = makeHome({ "config/route": `group(g) -> key(a)\r\nfallback: g\r\n\r\n${line}\r\n` });
    const selecting = createAccess(home).select({ flags: { provider: "openai" } });
    await expect(selecting).rejects.toThrow(`${home.dirs.config}/route:4: `);
    await expect(selecting).rejects.toThrow(fault);
  });

  test("in a list file too", async () => {
    const route = "list(geoip:x) -> file(x.txt)\ndip(geoip:x) -> direct";
    await expect(createAccess(makeHome({ "config/route": route })).select()).rejects.toThrow(
      /route:1: the list .*x\.txt does not exist/,
    );
    await expect(
      createAccess(makeHome({ "config/route": route, "config/x.txt": "10.0.0.0/8\nten" })).select(),
    ).rejects.toThrow("x.txt:2: expected an address");
  });
});

describe("the parser", () => {
  const seeded = { seed: 20_261, numRuns: 150 };
  const word = fc.stringMatching(/^[a-z][a-z0-9]{0,5}$/);
  const valuesOf = {
    model: word.map((name) => `${name}/*`),
    pname: word,
    domain: word.map((name) => `${name}.test`),
    dip: fc.oneof(fc.ipV4(), fc.ipV6()),
  };
  const condition = fc.oneof(
    ...Object.entries(valuesOf).map(([name, value]) =>
      fc.record({
        test: fc.constant(name),
        negated: fc.boolean(),
        values: fc.array(value, { minLength: 1, maxLength: 3 }),
      }),
    ),
  );
  const rules = fc.array(
    fc.record({
      conditions: fc.array(condition, { minLength: 1, maxLength: 2 }),
      target: fc.constantFrom("g", "direct", "must_direct"),
    }),
    { minLength: 1, maxLength: 5 },
  );
  const written = fc
    .tuple(rules, fc.constantFrom("", " ", "\t "), fc.constantFrom("", " # a -> b"))
    .map(([drawn, gap, comment]) => ({
      drawn,
      lines: drawn.map(({ conditions, target }) => {
        const tests = conditions.map(
          ({ test, negated, values }) => `${negated ? "!" : ""}${test}${gap}(${gap}${values.join(`${gap},${gap}`)})`,
        );
        return `${gap}${tests.join(`${gap}&&${gap}`)}${gap}->${gap}${target}${comment}`;
      }),
    }));
  const parse = (lines: string[]) => parseRouteTable([...lines, "group(g) -> key(a)"].join("\n"), "route");

  test("reads back any table, however it is spaced and commented", async () => {
    await fc.assert(
      fc.property(
        written,
        ({ drawn, lines }) =>
          void expect(parse(lines).rules).toEqual(drawn.map((rule, index) => ({ ...rule, line: index + 1 }))),
      ),
      seeded,
    );
  });

  test("either accepts a damaged line or blames that very line", async () => {
    const junk = fc.oneof(
      fc.constantFrom("(", ")", "->", ",", "&&", "geoip:", "\0", "\u2028"),
      fc.string({ maxLength: 4 }),
    );
    await fc.assert(
      fc.property(written, fc.nat(), fc.nat(), fc.nat(3), junk, ({ lines }, row, column, cut, inserted) => {
        const index = row % lines.length;
        const line = lines[index] ?? "";
        const at = column % line.length;
        try {
          expect(
            parse(lines.with(index, line.slice(0, at) + inserted + line.slice(at + cut))).rules.length,
          ).toBeGreaterThanOrEqual(lines.length - 1);
        } catch (error) {
          expect(error).toBeInstanceOf(CambiumError);
          expect((error as Error).message).toMatch(new RegExp(`^route:${index + 1}: `));
        }
      }),
      seeded,
    );
  });
});
