import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseEndpoint } from "../src/access/endpoint.ts";
import { parseProvidersFile } from "../src/access/providers-file.ts";
import { parseDomain, parseSubnet } from "../src/access/route/patterns.ts";
import { readCatalogue } from "../src/wires/catalogue.ts";
import { finishCall } from "../src/wires/reply.ts";

const SEEDED = { seed: 15, numRuns: 200 };

test("an address with a prefix that fits it is a subnet, and with a longer one is not", async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), fc.nat(140), (address, prefix) => {
      const [family, width] = address.includes(":") ? ["ipv6", 128] : ["ipv4", 32];
      expect(parseSubnet(`${address}/${prefix}`)).toEqual(prefix <= width ? { address, prefix, family } : undefined);
    }),
    SEEDED,
  );
});

test("a domain covers itself and its subdomains, and no name that merely ends or starts like it", async () => {
  await fc.assert(
    fc.property(fc.domain(), fc.constantFrom("", ".", "*.", "+.", "domain:"), (name, lead) => {
      const fits = parseDomain(lead + name.toUpperCase());
      expect([name, `a.${name}`, `a${name}`, `${name}.x1`].map((host) => fits?.(host))).toEqual([
        true,
        true,
        false,
        false,
      ]);
    }),
    SEEDED,
  );
});

test("a base URL is the same whichever request's address was pasted", async () => {
  const tail = fc.constantFrom("", "/", "/chat/completions", "/responses/", "/messages");
  await fc.assert(
    fc.property(fc.domain(), fc.array(fc.constantFrom("/api", "/v2", "/openai")), tail, (host, path, end) => {
      const base = `https://${host}${path.join("")}`;
      expect(parseEndpoint(`${base}/v1${end}`, "chat", "base_url")).toBe(`${base}/v1`);
      expect(parseEndpoint(`${base}/v1${end}`, "anthropic", "base_url")).toBe(base);
    }),
    SEEDED,
  );
});

test("a damaged providers file is read or blamed by name, and its key is never quoted", async () => {
  const file = JSON.stringify({ providers: [{ name: "acme", api_key: "hush-0123", base_url: "https://a.test" }] });
  await fc.assert(
    fc.property(
      fc.nat(file.length),
      fc.nat(4),
      fc.constantFrom("", '"', "{", "]", ",", "/*", "1"),
      (at, cut, piece) => {
        try {
          return Array.isArray(parseProvidersFile(file.slice(0, at) + piece + file.slice(at + cut), "p.json"));
        } catch (error) {
          return error.code === "config" && error.message.startsWith("p.json") && !error.message.includes("hush");
        }
      },
    ),
    SEEDED,
  );
});

test("whatever a catalogue's rows hold, each id is one printable word and each window is positive", async () => {
  const any = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.string({ unit: "binary-ascii" }));
  await fc.assert(
    fc.property(fc.array(fc.record({ id: any, context_length: any, meta: any, pricing: any })), (data) =>
      readCatalogue({ data }).every(({ id, context_window = 1 }) => /^[^\s\p{Cc}]+$/u.test(id) && context_window > 0),
    ),
    SEEDED,
  );
});

test("a call's arguments come back whole, and no part of them is ever run", async () => {
  await fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), fc.nat(), (value, cut) => {
      const json = JSON.stringify(value);
      const read = (text: string) => finishCall({ id: "c", name: "t", json: text }, true);
      expect([JSON.stringify(read(json).arguments), read(json).invalid]).toEqual([json, undefined]);
      expect(read(json.slice(0, cut % json.length)).invalid).toContain("cut off");
    }),
    SEEDED,
  );
});
