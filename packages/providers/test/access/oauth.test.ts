import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { createAccess, type LoginRequest, openAuth } from "../../src/access/index.ts";
import { withFileLock } from "../../src/access/private-file.ts";
import type { Login } from "../../src/access/secret-store.ts";
import { type Home, makeHome, providersFile } from "./home.ts";
import { startOAuthServer } from "./oauth-server.ts";

const server = await startOAuthServer();
afterAll(server.close);
beforeEach(() => {
  server.grants.length = 0;
  server.down = false;
});

const model = { provider: "acme", model: "m" };
const acme = (oauth: object = server.config): Home =>
  makeHome(providersFile({ name: "acme", base_url: "https://llm.acme.test/v1", oauth }));
const slotOf = (home: Home): string => join(home.dirs.data, "secrets/provider/acme/default");
const stored = (home: Home): Login => JSON.parse(readFileSync(slotOf(home), "utf8"));
const amend = (home: Home, change: Partial<Login>): void =>
  writeFileSync(slotOf(home), JSON.stringify({ ...stored(home), ...change }));
const EXPIRED = { expires_at: 1, renew_at: 1 };

async function signIn(
  home: Home,
  {
    refuse,
    ...request
  }: Omit<Partial<LoginRequest>, "dialog"> & { refuse?: boolean; dialog?: Partial<LoginRequest["dialog"]> } = {},
): Promise<Home> {
  const visit = async (url: string, code?: string): Promise<unknown> => {
    const back = await server.browse(url, { code, refuse });
    return back && fetch(back);
  };
  await (await openAuth(home)).login({
    provider: "acme",
    ...request,
    dialog: { visit, askKey: async () => "", ...request.dialog },
  });
  return home;
}

describe.each([
  ["browser", "authorization_code"],
  ["device", "urn:ietf:params:oauth:grant-type:device_code"],
] as const)("the %s flow", (method, grant) => {
  test("gives a token that the server honours", async () => {
    const connection = await createAccess(await signIn(acme(), { method })).connect(model);
    expect(connection).toMatchObject({ baseUrl: "https://llm.acme.test/v1", bearer: true });
    expect([server.grants, await server.isLive(connection.apiKey)]).toEqual([[grant], true]);
  });

  test("works from endpoints alone, with no issuer", async () => {
    const { issuer, ...rest } = server.config;
    const home = acme({
      ...rest,
      authorization_url: `${issuer}/auth`,
      device_url: `${issuer}/device/auth`,
      token_url: `${issuer}/token`,
    });
    expect(await server.isLive(stored(await signIn(home, { method })).access_token)).toBe(true);
  });

  test("reports a refusal and stores nothing", async () => {
    const home = acme();
    await expect(signIn(home, { method, refuse: true })).rejects.toThrow("Signing in to acme failed: access_denied");
    await expect(createAccess(home).connect(model)).rejects.toThrow(
      'Not signed in to acme. Run "cambium auth login acme".',
    );
  });

  test("can be interrupted while it waits", async () => {
    const interrupt = new AbortController();
    await expect(
      signIn(acme(), { method, signal: interrupt.signal, dialog: { visit: () => interrupt.abort(new Error("stop")) } }),
    ).rejects.toThrow(/^stop$/);
  });
});

test("a callback with another state is turned away, and the sign-in goes on", async () => {
  const statuses: number[] = [];
  const visit = async (url: string): Promise<void> => {
    const back = String(await server.browse(url));
    statuses.push((await fetch(back.replace("state=", "state=x"))).status);
    await fetch(back);
  };
  expect(await server.isLive(stored(await signIn(acme(), { dialog: { visit } })).access_token)).toBe(true);
  expect(statuses).toEqual([400]);
});

test("the redirect can be pasted from a browser on another machine", async () => {
  let start = "";
  async function* pasted(): AsyncIterable<string> {
    yield* ["", start, ` ${await server.browse(start)}\n`];
  }
  const visit = (url: string): void => {
    start = url;
  };
  expect(await server.isLive(stored(await signIn(acme(), { dialog: { visit, pasted } })).access_token)).toBe(true);
});

test.each([
  [{ ...server.config, client_id: undefined }, "Set ACME_CLIENT_ID, or oauth.client_id in"],
  [{ ...server.config, client_id: "other" }, "invalid_client"],
  [{ ...server.config, issuer: "http://login.acme.test" }, "is not HTTPS"],
  [{ ...server.config, issuer: `${server.config.issuer}/wrong` }, "HTTP 404"],
])("a sign-in that cannot start says why (%#)", async (oauth, fault) => {
  await expect(signIn(acme(oauth), { method: "device" })).rejects.toThrow(fault);
});

test("a sign-in goes through the proxy that the environment names", async () => {
  const tunnels: unknown[] = [];
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  onTestFinished(() => void proxy.close());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const env = { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  await expect(signIn({ ...acme({ ...server.config, issuer: "https://login.acme.test" }), env })).rejects.toThrow(
    "403",
  );
  expect(tunnels).toEqual(["login.acme.test:443"]);
});

describe("refreshing", () => {
  test("happens once when many sessions find the token expired", async () => {
    const home = await signIn(acme());
    amend(home, EXPIRED);
    const sessions = Array.from({ length: 5 }, () => createAccess(home));
    const tokens = await Promise.all(sessions.map(async (access) => (await access.connect(model)).apiKey));
    expect(new Set(tokens)).toEqual(new Set([stored(home).access_token]));
    expect([server.grants, await server.isLive(tokens[0])]).toEqual([["authorization_code", "refresh_token"], true]);
    expect(sessions[0]?.secrets()).toEqual(
      expect.arrayContaining([stored(home).access_token, stored(home).refresh_token]),
    );
  });

  test("follows a 401, unless another session has refreshed since", async () => {
    const home = await signIn(acme());
    const [one, other] = [createAccess(home), createAccess(home)];
    const [rejected] = await Promise.all([one.connect(model), other.connect(model)]);
    const renewed = await one.connect(model, { renew: true });
    expect(renewed.apiKey).not.toBe(rejected.apiKey);
    expect(await other.connect(model, { renew: true })).toEqual(renewed);
    expect(server.grants).toEqual(["authorization_code", "refresh_token"]);
  });

  test("is finished and stored though the request is interrupted", async () => {
    const home = await signIn(acme());
    amend(home, EXPIRED);
    await expect(createAccess(home).connect(model, { signal: AbortSignal.abort(new Error("stop")) })).rejects.toThrow(
      "stop",
    );
    await expect.poll(() => stored(home).expires_at, { timeout: 30_000 }).toBeGreaterThan(1);
    expect(await server.isLive(stored(home).access_token)).toBe(true);
  });

  test("loses nothing while the server is down", async () => {
    const home = await signIn(acme());
    server.down = true;
    amend(home, { renew_at: 1 });
    expect((await createAccess(home).connect(model)).apiKey).toBe(stored(home).access_token);
    amend(home, EXPIRED);
    await expect(createAccess(home).connect(model)).rejects.toMatchObject({ kind: "unavailable" });
    server.down = false;
    expect(await server.isLive((await createAccess(home).connect(model)).apiKey)).toBe(true);
  });

  test("goes to the server that issued the token, whatever is configured now", async () => {
    const home = await signIn(acme());
    amend(home, EXPIRED);
    writeFileSync(
      join(home.dirs.config, "providers.json"),
      readFileSync(join(acme({ token_url: `${server.config.issuer}/elsewhere` }).dirs.config, "providers.json")),
    );
    expect(await server.isLive((await createAccess(home).connect(model)).apiKey)).toBe(true);
  });

  test("asks for a new sign-in once a logout elsewhere has revoked the grant", async () => {
    const home = await signIn(acme());
    const login = stored(home);
    expect(await (await openAuth(home)).logout("acme")).toEqual({ provider: "acme", slot: "default", removed: true });
    expect(await server.isLive(login.access_token)).toBe(false);
    writeFileSync(slotOf(home), JSON.stringify({ ...login, ...EXPIRED }), { mode: 0o600 });
    await expect(createAccess(home).connect(model)).rejects.toThrow(
      /has ended: invalid_grant.*"cambium auth login acme"/,
    );
  });

  test("waits for another process's lock, which is freed when that process is killed", async () => {
    const path = join(makeHome().root, "lock");
    const script = `import { withFileLock } from "${new URL("../../src/access/private-file.ts", import.meta.url)}";
      await withFileLock(process.argv[1], () => new Promise(() => { process.stdin.resume(); console.log("held"); }));`;
    const holder = spawn(process.execPath, ["--conditions=@cambium/source", "--input-type=module", "-e", script, path]);
    onTestFinished(() => void holder.kill());
    await once(holder.stdout, "data");
    const killedFirst = withFileLock(path, () => holder.killed);
    holder.kill("SIGKILL");
    expect(await killedFirst).toBe(true);
  });
});

test("github_copilot signs in by device though GitHub answers 200 to a pending poll", async () => {
  const replies = [
    {
      device_code: "d",
      user_code: "AB-12",
      verification_uri: "https://github.test/device",
      expires_in: 60,
      interval: 0.01,
    },
    { error: "authorization_pending" },
    { access_token: "gho_1", token_type: "bearer", scope: "read:user" },
  ];
  const github = createServer((_, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(replies.shift())),
  );
  onTestFinished(() => void github.close());
  await once(github.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(github.address() as AddressInfo).port}`;
  const home = makeHome(providersFile({ name: "github-copilot", oauth: { device_url: url, token_url: url } }), {
    env: { GITHUB_COPILOT_CLIENT_ID: "id" },
  });
  const shown: unknown[] = [];
  await signIn(home, { provider: "copilot", dialog: { visit: (...what) => shown.push(...what) } });
  expect(shown).toEqual(["https://github.test/device", "AB-12"]);
  expect(await createAccess(home).connect({ provider: "github_copilot", model: "m" })).toEqual({
    wire: "chat",
    baseUrl: "https://api.githubcopilot.com",
    apiKey: "gho_1",
    bearer: true,
  });
});

test("openai_codex names the ChatGPT account that its token holds", async () => {
  const claims = Buffer.from(
    JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "acct" } }),
  ).toString("base64url");
  const access = createAccess({ settings: {}, env: { OPENAI_CODEX_API_KEY: `h.${claims}.s` } });
  expect((await access.connect(await access.select())).headers).toEqual({ "chatgpt-account-id": "acct" });
});
