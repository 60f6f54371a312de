import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createScratch, type Reply, startModelServer } from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";

const CAMBIUM = join(import.meta.dirname, "../bin/cambium.js");
const inMode = (mode: string): string[] => ["--approval-mode", mode, "-p", "go"];
const fetching = (url: string): Reply => ({ calls: [{ name: "fetch_url", arguments: { url } }] });

async function startSite(): Promise<{ url: string; paths: string[] }> {
  const paths: string[] = [];
  const site = createServer(({ url = "" }, response) => {
    paths.push(url);
    if (url === "/search") response.end('{"results":[{"title":"Found","url":"https://a.test","content":"it"}]}');
    else response.writeHead(200, { "content-type": "text/html" }).end("<h1>Hello</h1><script>hidden()</script>");
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());
  return { url: `http://127.0.0.1:${(site.address() as AddressInfo).port}`, paths };
}

test("a page is fetched as Markdown and a search is made, where the user allows them", async () => {
  const { url } = await startSite();
  await using scratch = createScratch({
    git: false,
    config: { allowed_private_hosts: ["127.0.0.1"], web: { search: { base_url: url } } },
  });
  const search = { calls: [{ name: "web_search", arguments: { query: "q" } }] };
  await using server = await startModelServer({ script: [fetching(`${url}/page`), search, "done"] });
  await scratch.run(CAMBIUM, inMode("allow"), { server, env: { TAVILY_API_KEY: "dummy-search-key" } });
  expect(server.requests.at(-1)?.results.map(({ text }) => text)).toEqual([
    `[r1] 200 OK ${url}/page (text/html, 39 bytes)\n\n# Hello`,
    "[r2] 1. Found\nhttps://a.test\nit",
  ]);
});

test("nothing is fetched without approval, nor on an untrusted project's word", async () => {
  const { url, paths } = await startSite();
  await using scratch = createScratch({
    git: false,
    files: { ".cambium/config.json": '{"allowed_private_hosts": ["127.0.0.1"]}' },
  });
  await using server = await startModelServer({ script: [fetching(url), "done", fetching(url), "done"] });
  await scratch.run(CAMBIUM, inMode("allow"), { server });
  expect(server.requests.at(-1)?.results[0]?.text).toContain("private address");
  expect(JSON.stringify(server.requests[0]?.tools)).not.toContain("web_search");
  scratch.configure({ allowed_private_hosts: ["127.0.0.1"] });
  const { result } = await scratch.run(CAMBIUM, [...inMode("ask"), "--output", "json"], { server });
  expect(result).toMatchObject({ refused: 1 });
  expect(paths).toEqual([]);
});
