import { afterEach, expect, test, vi } from "vitest";
import { findHomeserver } from "../../src/client/discovery.ts";

afterEach(() => vi.unstubAllGlobals());

const naming = (base_url: unknown): string => JSON.stringify({ "m.homeserver": { base_url } });

test.each([
  ["example.org", naming("https://matrix.example.org/"), "https://matrix.example.org"],
  ["example.org", naming("http://matrix.example.org"), "https://example.org"],
  ["example.org", naming(7), "https://example.org"],
  ["example.org:8448", "<html>", "https://example.org:8448"],
  ["https://example.org/", naming("https://elsewhere.example.org"), "https://example.org"],
])("%s, whose domain answers %s, is served at %s", async (given, wellKnown, server) => {
  vi.stubGlobal("fetch", async () => new Response(wellKnown));
  expect(await findHomeserver(given)).toBe(server);
});

test.each(["ftp://example.org", "https://me:secret@example.org", "not a host"])("%s is refused", async (given) => {
  await expect(findHomeserver(given)).rejects.toThrow("must be an address such as");
});
