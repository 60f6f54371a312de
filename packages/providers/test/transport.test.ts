import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer, type RequestListener, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import { WIRES } from "@cambium/testkit";
import { OpenAI } from "openai/client";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { createDialer } from "../src/transport/agents.ts";
import { type Rig, rig } from "./rig.ts";

afterEach(() => void vi.unstubAllEnvs());

async function listen(handle: RequestListener): Promise<{ url: string; server: Server }> {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Passes every request on to the strict server, whatever host it names. */
function relayTo(target: () => Rig): RequestListener {
  return (incoming, outgoing) => {
    const { url } = target().server;
    const { method, headers } = incoming;
    const relayed = request(url + new URL(incoming.url ?? "", url).pathname, { method, headers });
    incoming
      .pipe(relayed)
      .on("response", (answer) => answer.pipe(outgoing.writeHead(answer.statusCode ?? 0, answer.headers)));
  };
}

test.for(WIRES)("nothing from the process environment reaches a keyless %s endpoint", async (wire) => {
  for (const name of ["API_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"]) {
    for (const maker of ["OPENAI", "ANTHROPIC"]) vi.stubEnv(`${maker}_${name}`, "stray");
  }
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-stray: stray");
  vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "x-stray: stray");
  const chat = await rig(wire, { connection: { apiKey: undefined, headers: { "X-Team": "a" } } });
  await chat.ask();

  expect(JSON.stringify(chat.sent.headers)).not.toMatch(/stray|authorization|api-key/);
  expect(chat.sent.headers["x-team"]).toBe("a");
});

test("Anthropic gets the API version that its SDK would send, and a token as a bearer", async () => {
  const chat = await rig("anthropic", { connection: { bearer: true } });
  await chat.ask();
  const sdk = new BaseAnthropic({ apiKey: "test-key", baseURL: chat.server.url });
  const { req } = await sdk.buildRequest({ method: "post", path: "/v1/messages" });

  expect(chat.sent.headers).toMatchObject({
    "anthropic-version": req.headers.get("anthropic-version"),
    authorization: "Bearer test-key",
  });
  expect(chat.sent.headers).not.toHaveProperty("x-api-key");
});

test.for(WIRES)("connections are used again on the %s wire", async (wire) => {
  const { url, server } = await listen(relayTo(() => chat));
  let connections = 0;
  server.on("connection", () => connections++);
  const chat: Rig = await rig(wire, { connection: { baseUrl: url } });
  for (let step = 0; step < 8; step++) await chat.say("Again").ask();
  expect(connections).toBeLessThan(5);
});

test("a request goes over a Unix socket", async () => {
  const socketPath = join(mkdtempSync(join(tmpdir(), "socket-")), "model.sock");
  const chat = await rig("chat", { socketPath, connection: { socketPath } });
  await chat.ask();
  expect(chat.shown).toBe("Done.");
});

test("a remote endpoint is reached through the proxy, with the proxy's credentials", async () => {
  const { url, server } = await listen(relayTo(() => chat));
  const env = { HTTP_PROXY: url.replace("http://", "me:pw@") };
  const chat: Rig = await rig("chat", { env, connection: { baseUrl: "http://model.invalid/v1" } });
  const [[seen]] = await Promise.all([once(server, "request"), chat.ask()]);

  expect(seen).toMatchObject({
    url: "http://model.invalid/v1/chat/completions",
    headers: { "proxy-authorization": "Basic bWU6cHc=" },
  });
  expect(chat.shown).toBe("Done.");
});

test("a proxy is asked for a tunnel to an https endpoint, and never sees the key", async () => {
  const { url, server } = await listen(() => {});
  const tunnels: string[] = [];
  server.on("connect", (incoming, socket) => {
    tunnels.push(`${incoming.url} ${incoming.rawHeaders}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const chat = await rig("anthropic", {
    env: { all_proxy: url },
    settings: { max_retries: 0 },
    connection: { baseUrl: "https://model.invalid" },
  });

  await expect(chat.ask()).rejects.toThrow(/could not be reached.*proxy/);
  expect(tunnels).toEqual([expect.stringMatching(/^model.invalid:443 (?!.*test-key)/)]);
});

test("loopback and direct routes skip the proxy, and others carry NO_PROXY", () => {
  const dial = createDialer({ HTTPS_PROXY: "http://127.0.0.1:1", NO_PROXY: ".corp" });
  const agentFor = (baseUrl: string, direct?: boolean): unknown =>
    dial(new URL(baseUrl), { wire: "chat", baseUrl, direct }).options.agent;

  expect(agentFor("https://model.invalid")).toHaveProperty("options.proxyEnv.no_proxy", ".corp");
  expect(agentFor("https://model.invalid", true)).not.toHaveProperty("options.proxyEnv");
  expect(agentFor("https://localhost")).not.toHaveProperty("options.proxyEnv");
});

test("a redirect is followed on the same origin and on no other", async () => {
  const { url } = await listen((incoming, outgoing) => {
    if (incoming.url?.startsWith("/v1")) return relayTo(() => moved)(incoming, outgoing);
    const origin = incoming.url?.startsWith("/away") ? moved.server.url : "";
    outgoing.writeHead(307, { location: `${origin}/v1/chat/completions` }).end();
  });
  const moved: Rig = await rig("chat", { connection: { baseUrl: `${url}/old` } });
  const away = await rig("chat", { connection: { baseUrl: `${url}/away` } });

  await expect(away.ask()).rejects.toThrow(/redirects to .* not followed/);
  expect(moved.server.requests).toEqual([]);
  await moved.ask();
  expect(moved.shown).toBe("Done.");
});

test.for([
  [200, "<html><body>Welcome</body></html>", /not a model's reply. Check the base URL/],
  [200, '{"status":"ok"}', /not a model's reply. Check the base URL/],
  [200, '{"error":{"message":"No such route","code":404}}', /No such route/],
  [404, "<html>\n<h1>Not \u001b[2JFound</h1>\n</html>", /\(404\): Not \[2JFound. Check the base URL/],
  [401, '{"error":{"message":"Bad key test-key"}}', /Bad key \[key\]. Check the key/],
] as const)("%i %j is explained in one line", async ([status, body, message]) => {
  const { url } = await listen((_, outgoing) => outgoing.writeHead(status).end(body));
  const chat = await rig("chat", { connection: { baseUrl: url } });
  await expect(chat.ask()).rejects.toThrow(message);
  expect(chat.attempts).toMatchObject([{ status, error: expect.not.stringContaining("test-key") }]);
});

test.for([
  [{ connection: { apiKey: "key\nmore" } }, /line break/],
  [{ connection: { baseUrl: "localhost:8080" } }, /must start with http/],
  [
    { env: { https_proxy: "socks5://127.0.0.1:1" }, connection: { baseUrl: "https://model.invalid" } },
    /https_proxy is not/,
  ],
] as const)("%j is refused before any request", async ([options, message]) => {
  const chat = await rig("chat", options);
  await expect(chat.provider.describe(chat.model)).rejects.toMatchObject({
    code: "config",
    message: expect.stringMatching(message),
  });
});

test.for([
  ["anthropic", BaseAnthropic],
  ["responses", OpenAI],
  ["chat", OpenAI],
] as const)("the %s wire goes through its SDK's client", async ([wire, { prototype }]) => {
  const post = vi.spyOn(prototype as BaseAnthropic, "post");
  onTestFinished(() => post.mockRestore());
  const chat = await rig(wire);
  await chat.ask();
  expect([post.mock.calls.length, chat.shown]).toEqual([1, "Done."]);
});

test("a token that has expired is renewed once", async () => {
  const chat = await rig("responses", { apiKey: "fresh", renewedKey: "fresh" });
  await chat.ask();
  expect(chat.attempts.map(({ status }) => status)).toEqual([401, 200]);
});

const PATH = '{"path":"a"}';
const WHOLE = {
  anthropic: {
    content: [
      { type: "text", text: "Reading é." },
      ...["a", "b"].map((id) => ({ type: "tool_use", id, name: "read", input: JSON.parse(PATH) })),
    ],
    stop_reason: "tool_use",
    usage: { input_tokens: 7, output_tokens: 3 },
  },
  responses: {
    error: null,
    output: [
      { type: "message", id: "msg_1", content: [{ type: "output_text", text: "Reading é." }] },
      ...["a", "b"].map((call_id) => ({ type: "function_call", call_id, name: "read", arguments: PATH })),
    ],
    usage: { input_tokens: 7, output_tokens: 3 },
  },
  chat: {
    choices: [
      {
        message: {
          content: "Reading é.",
          tool_calls: ["a", "b"].map((id) => ({ id, function: { name: "read", arguments: PATH } })),
        },
      },
    ],
    usage: { prompt_tokens: 7, completion_tokens: 3 },
  },
};

test.for(
  (["anthropic", "responses", "chat"] as const).flatMap((wire) =>
    ["application/json", "text/event-stream"].map((type) => [wire, type] as const),
  ),
)("a gateway that ignores `stream` on the %s wire and answers in JSON as %s is understood", async ([wire, type]) => {
  const { url } = await listen((_, outgoing) => {
    outgoing.writeHead(200, { "content-type": type }).write("\n \n");
    for (const byte of Buffer.from(JSON.stringify(WHOLE[wire], null, 1))) outgoing.write(Buffer.of(byte));
    outgoing.end();
  });
  const chat = await rig(wire, { connection: { baseUrl: url } });
  const reply = await chat.ask();

  expect(chat.shown).toBe("Reading é.");
  expect(reply).toMatchObject({
    blocks: [{ text: "Reading é." }, ...["a", "b"].map((id) => ({ id, name: "read", arguments: { path: "a" } }))],
    stop: "end",
    usage: { input_tokens: 7, output_tokens: 3 },
  });
});
