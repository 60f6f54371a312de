// Every name resolves to loopback through an injected resolver, so even a broken guard could reach nothing else.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";
import { text as bodyOf } from "node:stream/consumers";
import { setDefaultCACertificates } from "node:tls";
import zlib from "node:zlib";
import { type SessionContext, settingRules, type ToolContext } from "@cambium/protocol";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { isPublic } from "../src/web/destination.ts";
import { createWeb, type Resolver, webSettings } from "../src/web/index.ts";
import { toMarkdown } from "../src/web/markdown.ts";
import { proxyFor } from "../src/web/proxy.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

async function serve(handle: (response: ServerResponse, request: IncomingMessage) => unknown) {
  const seen: (Pick<IncomingMessage, "method" | "url" | "headers"> & { body: string })[] = [];
  const server = createServer(async (request, response) => {
    seen.push({ method: request.method, url: request.url, headers: request.headers, body: await bodyOf(request) });
    handle(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { server, seen, port, url: `http://site.test:${port}`, direct: `http://127.0.0.1:${port}` };
}

const answering = (body: string | Buffer, headers = {}, status = 200) =>
  serve((response) => response.writeHead(status, headers).end(body));

function web(settings: object = {}, { env = {}, resolve = (async () => ["127.0.0.1"]) as Resolver } = {}) {
  const parsed = z.object(webSettings).parse({ allowed_private_hosts: ["site.test"], ...settings });
  const { tools = [] } = createWeb({ settings: parsed, env, resolve });
  const call = async (index: number, input: object, signal = new AbortController().signal) =>
    tools[index]?.run(tools[index].input.parse(input), { signal } as ToolContext) ??
    Promise.reject(new Error("No such tool."));
  return {
    tools,
    fetch: (url: string, input = {}, signal?: AbortSignal) => call(0, { url, ...input }, signal),
    read: async (url: string, input = {}) => (await call(0, { url, ...input })).text.replace(/^.*?\n\n/s, ""),
    search: (input: object) => call(1, input),
  };
}

describe("the guard", () => {
  test.each([
    "other.test",
    "localhost",
    "127.0.0.1",
    "127.1",
    "2130706433",
    "0x7f.0.0.1",
    "[::1]",
    "[::ffff:127.0.0.1]",
    "sub.site.test",
  ])("refuses %s without connecting", async (host) => {
    const { port, seen } = await answering("secret");
    await expect(web().fetch(`http://${host}:${port}`)).rejects.toThrow(/private address.*allowed_private_hosts/);
    expect(seen).toEqual([]);
  });

  test("classifies addresses", () => {
    const inside = [
      "0.0.0.0",
      "10.1.2.3",
      "172.16.0.1",
      "192.168.0.1",
      "169.254.0.1",
      "100.64.0.1",
      "224.0.0.1",
      "255.255.255.255",
    ];
    const inside6 = [
      "::",
      "fc00::1",
      "fe80::1%eth0",
      "fec0::1",
      "::ffff:10.0.0.1",
      "::7f00:1",
      "64:ff9b::a00:1",
      "2002:a00:1::",
    ];
    const outside = ["172.32.0.1", "100.128.0.1", "2400::1", "::ffff:172.32.0.1", "64:ff9b::ac20:1"];
    expect([...inside, ...inside6, ...outside].filter(isPublic)).toEqual(outside);
  });

  test.each(["OTHER.test.", "127.0.0.1", "127.0.0.0/8"])("lets %s allow a private host", async (entry) => {
    const { port } = await answering("fine");
    expect(await web({ allowed_private_hosts: [entry] }).read(`http://other.test:${port}`)).toBe("fine");
  });

  test("refuses a name when any of its addresses is refused", async () => {
    const { url } = await answering("secret");
    const { fetch } = web(
      { allowed_private_hosts: ["127.0.0.1"] },
      { resolve: async () => ["127.0.0.1", "127.0.0.2"] },
    );
    await expect(fetch(url)).rejects.toThrow("resolves to 127.0.0.2");
  });

  test("connects to the address that it checked, and checks again after a redirect", async () => {
    const { url, seen, port } = await answering("", { location: "/next" }, 302);
    const answers = [["127.0.0.1"], ["127.0.0.2"]];
    const { fetch } = web({ allowed_private_hosts: ["127.0.0.1"] }, { resolve: async () => answers.shift() ?? [] });
    await expect(fetch(url)).rejects.toThrow("resolves to 127.0.0.2");
    expect(seen).toMatchObject([{ url: "/", headers: { host: `site.test:${port}` } }]);
  });

  test("applies the domain and port lists", async () => {
    const { url, port, seen } = await answering("fine");
    await expect(web({ allowed_web_domains: ["ite.test"] }).fetch(url)).rejects.toThrow("not in allowed_web_domains");
    await expect(web({ blocked_web_domains: ["*.TEST"] }).fetch(`http://site.test.:${port}`)).rejects.toThrow(
      "blocked_web_domains",
    );
    await expect(web({ allowed_web_ports: [443] }).fetch(url)).rejects.toThrow("not in allowed_web_ports");
    await expect(web({ blocked_web_ports: [port] }).fetch(url)).rejects.toThrow("blocked_web_ports");
    await expect(web().fetch(url, { headers: { Host: "other.test" } })).rejects.toThrow("host header");
    expect(seen).toEqual([]);
    expect(await web({ allowed_web_domains: ["test"], allowed_web_ports: [port] }).read(url)).toBe("fine");
  });

  test("rejects a list entry that could never match, and lets an untrusted project only narrow a list", () => {
    expect(() => web({ blocked_web_domains: ["https://a.test/"] })).toThrow("without scheme");
    const narrow = settingRules.get(webSettings.allowed_web_domains)?.project as (a: string[], b: string[]) => unknown;
    expect([narrow(["a", "b"], ["a"]), narrow([], ["a"]), narrow(["b"], ["a"]), narrow(["b"], [])]).toEqual([
      ["a"],
      undefined,
      undefined,
      ["b"],
    ]);
  });

  test("declares the host, and an upload for POST", () => {
    const [tool] = web().tools;
    const effects = (input: object) => tool?.effects?.(tool.input.parse(input), {} as SessionContext);
    expect(effects({ url: "https://user@Site.test./a" })).toEqual([{ kind: "host", host: "site.test" }]);
    expect(effects({ url: "http://site.test", method: "POST" })).toEqual([
      { kind: "host", host: "site.test", upload: true },
    ]);
    expect(() => effects({ url: "file:///a" })).toThrow("http(s)");
    expect(() => effects({ url: "http://site.test", body: "a" })).toThrow("POST");
  });
});

describe("a redirect", () => {
  test("to another host is handed back, so that the gate sees it", async () => {
    const other = await answering("other");
    const { url } = await answering("", { location: `http://other.test:${other.port}/a` }, 301);
    const { text } = await web({ allowed_private_hosts: ["127.0.0.1"] }).fetch(url, {
      headers: { authorization: "secret" },
    });
    expect(text).toContain(`another host: http://other.test:${other.port}/a`);
    expect(other.seen).toEqual([]);
  });

  test.each([
    ["http://127.0.0.1:1/", "private address"],
    ["http://blocked.test/", "blocked_web_domains"],
    ["http://site.test:2/", "blocked_web_ports"],
    ["file:///a", "not http"],
    ["http://[", "not a URL"],
    ["/", "10 redirects"],
  ])("to %s fails", async (location, reason) => {
    const { url } = await answering("", { location }, 302);
    await expect(web({ blocked_web_domains: ["blocked.test"], blocked_web_ports: [2] }).fetch(url)).rejects.toThrow(
      reason,
    );
  });

  test("keeps a POST on 307, makes it a GET on 303, and carries credentials only within the origin", async () => {
    const last = await answering("end");
    const first = await serve((response, { url }) =>
      response.writeHead(url === "/" ? 307 : 303, { location: url === "/" ? "/b" : last.url }).end(),
    );
    const { text } = await web().fetch(first.url.replace("//", "//me:hunter2@"), {
      method: "POST",
      body: '{"é":1}',
      headers: { "X-Key": "k" },
    });
    const posted = {
      method: "POST",
      body: '{"é":1}',
      headers: { "x-key": "k", authorization: expect.any(String), "content-type": "application/json" },
    };
    expect(first.seen).toMatchObject([posted, posted]);
    expect(last.seen).toMatchObject([{ method: "GET", body: "" }]);
    expect(Object.keys(last.seen[0]?.headers ?? {}).join()).not.toMatch(/x-key|authorization|content-/);
    expect(text).not.toContain("hunter2");
  });
});

describe("a response", () => {
  test("in HTML is read as Markdown, or as it is on request", async () => {
    const html = '<h1>Hi</h1><a href="/b">next</a>';
    const { url } = await answering(html, { "content-type": "text/html" });
    expect(await web().read(url)).toBe(`# Hi\n\n[next](${url}/b)`);
    expect(await web().read(url, { raw: true })).toBe(html);
  });

  test("keeps a page's title and main content, its code and its tables", () => {
    const html = `<!doctype html><html><head><title>Guide</title><base href="/docs/"><style>p{}</style></head><body><header>Menu</header>
      <main><nav>Crumbs</nav><script>alert(1)</script><p>Set max_bytes &amp; <a href="next">go</a> <a href="javascript:x">on</a>.</p>
      <pre class="language-md"><span>a</span>\n  \`\`\`</pre><img src="data:image/png;base64,AAAA" alt="chart">
      <table><tr><th>Key</th><th>Type</th></tr><tr><td>abc</td><td>a|b</td></tr></table></main><footer>Legal</footer></body></html>`;
    expect(toMarkdown(html, "https://site.test/a")).toBe(
      "Title: Guide\n\nSet max_bytes & [go](https://site.test/docs/next) on.\n\n````md\na\n  ```\n````\n\n![chart]()\n\n| Key | Type |\n| --- | --- |\n| abc | a\\|b |",
    );
  });

  test("laid out with tables is read cell by cell", () => {
    const html =
      "<table><tr><td><h2>News</h2><script>x()</script></td><td><table><tr><td>a</td><td>b</td></tr><tr><td>c</td><td>d</td></tr></table></td></tr></table>";
    expect(toMarkdown(html, "https://site.test")).toMatch(/^## News\n\n[^<]*\| c +\| d +\|$/);
  });

  test("that is empty needs no decompressing", async () => {
    const { url } = await answering("", { "content-encoding": "gzip", "content-length": 0 });
    expect(await web().fetch(url)).toMatchObject({ ok: true });
  });

  test.each([
    ["a header", Buffer.from([0x93, 0xfa]), "text/plain; charset=Shift_JIS", "日"],
    ["a meta tag", Buffer.from('<meta charset="windows-1251">\xe4\xe0', "latin1"), "text/html", "да"],
    ["a BOM", Buffer.from("\uFEFFcafé", "utf16le"), "text/plain; charset=utf-8", "café"],
    ["nothing, in Latin-1", Buffer.from("café \x80", "latin1"), "text/plain", "café €"],
    ["an unknown name", Buffer.from("café"), "text/plain; charset=nonsense", "café"],
  ])("whose charset is given by %s is decoded", async (_, bytes, type, expected) => {
    expect(await web().read((await answering(bytes, { "content-type": type })).url)).toBe(expected);
  });

  test.each([
    ["gzip", zlib.gzipSync],
    ["br", (bytes: Buffer) => zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } })],
    ["deflate", zlib.deflateSync],
    ["zstd", zlib.zstdCompressSync],
  ])("in %s is cut at the limit after decompression, between characters", async (coding, compress) => {
    const { url } = await answering(compress(Buffer.alloc(4_000_000, "é")), { "content-encoding": coding });
    const { text } = await web({ web: { max_bytes: 7 } }).fetch(url);
    expect(text).toMatch(/longer than web.max_bytes.*\n\nééé$/);
  });

  test("that never ends is cut at the size limit, at the time limit or by an interrupt", async () => {
    const { url, server } = await serve((response) => response.write("x".repeat(100)));
    expect(await web({ web: { max_bytes: 3 } }).read(url)).toBe("xxx");
    await expect(web({ web: { timeout: 0.05 } }).fetch(url)).rejects.toThrow("Timed out after 0.05 s");
    await expect(web({ web: { timeout: 0.01 } }, { resolve: () => new Promise(() => {}) }).fetch(url)).rejects.toThrow(
      "Timed out",
    );
    const controller = new AbortController();
    server.once("request", () => controller.abort());
    await expect(web().fetch(url, {}, controller.signal)).rejects.toThrow("Interrupted");
  });

  test("that is an image is shown, and other binary content is named", async () => {
    const image = await web().fetch((await answering(PNG, { "content-type": "application/octet-stream" })).url);
    expect(image.images).toEqual([{ mediaType: "image/png", bytes: PNG }]);
    expect(await web().read((await answering("%PDF-1.7", { "content-type": "application/pdf" })).url)).toContain(
      "binary",
    );
  });

  test("that is an error keeps its body, and a broken one says what broke", async () => {
    expect(await web().fetch((await answering("No such page", {}, 404)).url)).toMatchObject({
      ok: false,
      text: expect.stringMatching(/^404 Not Found.*No such page$/s),
    });
    await expect(web().fetch((await answering("plain", { "content-encoding": "gzip" })).url)).rejects.toThrow(
      "incorrect header",
    );
    await expect(web().fetch((await serve((response) => response.destroy())).url)).rejects.toThrow("socket hang up");
    await expect(web({}, { resolve: () => Promise.reject(new Error()) }).fetch("http://site.test")).rejects.toThrow(
      "could not be resolved",
    );
  });
});

test("https is verified against the name, not the pinned address, also through a tunnel", async () => {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=site.test";
  const pem = execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=DNS:site.test"], {
    encoding: "utf8",
    stdio: "pipe",
  });
  const site = createSecureServer({ key: pem, cert: pem }, (_, response) => response.end("safe"));
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());
  const { port } = site.address() as AddressInfo;
  const proxy = await answering("");
  let tunnels = 0;
  proxy.server.on("connect", (_, socket) => {
    tunnels++;
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
  });
  const allowed = { allowed_private_hosts: ["127.0.0.1"] };
  await expect(web().fetch(`https://site.test:${port}`)).rejects.toThrow("self-signed");
  setDefaultCACertificates([pem.slice(pem.indexOf("-----BEGIN CERT"))]);
  expect(await web().read(`https://site.test:${port}`)).toBe("safe");
  await expect(web(allowed).fetch(`https://other.test:${port}`)).rejects.toThrow("altnames");
  expect([await web({}, { env: { HTTPS_PROXY: proxy.direct } }).read(`https://site.test:${port}`), tunnels]).toEqual([
    "safe",
    1,
  ]);
});

describe("a proxy", () => {
  test("carries the request, also for a name that only it can resolve, but never to a private address", async () => {
    const proxy = await answering("proxied");
    const env = { HTTP_PROXY: proxy.direct.replace("//", "//me:pass@") };
    expect(await web({}, { env, resolve: async () => [] }).read("http://far.test/a")).toBe("proxied");
    await expect(web({}, { env }).fetch("http://far.test/b")).rejects.toThrow("private address");
    expect(proxy.seen).toMatchObject([
      { url: "http://far.test/a", headers: { "proxy-authorization": `Basic ${btoa("me:pass")}` } },
    ]);
  });

  test("is asked for a tunnel for https, and its password stays out of the error", async () => {
    const proxy = await answering("");
    const asked: unknown[] = [];
    proxy.server.on("connect", ({ url }, socket) => asked.push(url) && socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
    const failure = await web({}, { env: { https_proxy: proxy.direct.replace("//", "//me:hunter2@") } })
      .fetch("https://site.test/")
      .catch(String);
    expect(asked).toEqual(["site.test:443"]);
    expect(failure).toMatch(/through the proxy failed.*403/);
    expect(failure).not.toContain("hunter2");
  });

  test.each([
    ["http://a.site.test", ".site.test", false],
    ["http://site.test", "x, site.test:80", false],
    ["http://site.test", "site.test:81,ite.test", true],
    ["http://site.test", "*", false],
    ["http://localhost", "", false],
    ["http://[::1]", "", false],
  ])("for %s with NO_PROXY=%s is used: %s", (url, NO_PROXY, used) => {
    expect(proxyFor(new URL(url), { ALL_PROXY: "127.0.0.1:1", NO_PROXY })).toBe(
      used ? "http://127.0.0.1:1/" : undefined,
    );
  });
});

describe("web_search", () => {
  const searching = (base_url: string, env: object) => web({ web: { search: { base_url } } }, { env });

  test("is offered only with a key", () => {
    const count = (search: object, env = {}) => web({ web: { search } }, { env }).tools.length;
    expect([
      count({}),
      count({}, { BRAVE_API_KEY: " " }),
      count({ provider: "tavily" }, { BRAVE_API_KEY: "k" }),
    ]).toEqual([1, 1, 1]);
    expect([count({}, { BRAVE_API_KEY: "k" }), count({ provider: "tavily", api_key: "k" })]).toEqual([2, 2]);
    expect(() => count({ api_key: "k" })).toThrow("web.search.provider");
  });

  test("takes web.search.api_key before the variable's", async () => {
    const { direct, seen } = await answering('{"results":[]}');
    const search = { provider: "tavily", api_key: "mine", base_url: direct };
    await web({ web: { search } }, { env: { TAVILY_API_KEY: "dummy" } }).search({ query: "a" });
    expect(seen).toMatchObject([{ headers: { authorization: "Bearer mine" } }]);
  });

  test("speaks to Tavily", async () => {
    const { direct, seen } = await answering(
      '{"results":[{"title":"A","url":"https://a.test","content":"one\\n two"}]}',
    );
    const { text } = await searching(`${direct}/`, { TAVILY_API_KEY: "dummy" }).search({ query: 'a "b"' });
    expect(text).toBe("1. A\nhttps://a.test\none two");
    expect(seen).toMatchObject([
      {
        method: "POST",
        url: "/search",
        headers: { authorization: "Bearer dummy" },
        body: '{"query":"a \\"b\\"","max_results":5}',
      },
    ]);
  });

  test("speaks to Brave", async () => {
    const { direct, seen } = await answering(
      '{"web":{"results":[{"title":"A","url":"https://a.test","description":"<strong>x</strong> &amp; y"}]}}',
    );
    const { text } = await searching(direct, { BRAVE_API_KEY: "dummy" }).search({ query: "a&count=9", count: 2 });
    expect(text).toBe("1. A\nhttps://a.test\nx & y");
    expect(seen).toMatchObject([
      { url: "/res/v1/web/search?q=a%26count%3D9&count=2", headers: { "x-subscription-token": "dummy" } },
    ]);
    expect(
      await searching((await answering("{}")).direct, { BRAVE_API_KEY: "dummy" }).search({ query: "a" }),
    ).toMatchObject({ text: "No results." });
  });

  test("explains a failure without showing the key, and takes the key through no redirect", async () => {
    const elsewhere = await answering("{}");
    const ask = async (...answer: Parameters<typeof answering>) =>
      searching((await answering(...answer)).direct, { TAVILY_API_KEY: "dummy" }).search({ query: "a" });
    await expect(ask("bad key dummy", {}, 401)).rejects.toThrow("check TAVILY_API_KEY. bad key [key]");
    await expect(ask("<html>")).rejects.toThrow("not a list of results");
    await expect(ask("", { location: elsewhere.direct }, 307)).rejects.toThrow("status 307");
    expect(elsewhere.seen).toEqual([]);
  });
});
