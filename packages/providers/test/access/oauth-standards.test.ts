import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createAccess, openAuth } from "../../src/access/index.ts";
import { makeHome, providersFile } from "./home.ts";

type Answer = object | ((response: ServerResponse) => void);

const TOKENS = { access_token: "access", refresh_token: "refresh", token_type: "Bearer" };
const DEVICE = {
  device_code: "d",
  user_code: "AB",
  verification_uri: "https://id.test/",
  expires_in: 60,
  interval: 0.01,
};

/** An issuer whose answers are given by path. The last of each list is repeated. */
async function issuer(given: Record<string, Answer[]>, oauth: object = {}) {
  const seen: { path: string; authorization: string | undefined; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const path = request.url ?? "";
    seen.push({ path, authorization: request.headers.authorization, body: await text(request) });
    const list = answers[path] ?? [];
    const answer = list.length > 1 ? list.shift() : list[0];
    if (typeof answer === "function") answer(response);
    else response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const metadata = {
    issuer: url,
    authorization_endpoint: `${url}/authorize`,
    token_endpoint: `${url}/token`,
    device_authorization_endpoint: `${url}/device`,
    revocation_endpoint: `${url}/revoke`,
  };
  const answers: Record<string, Answer[]> = {
    "/.well-known/openid-configuration": [metadata],
    "/.well-known/oauth-authorization-server": [metadata],
    "/device": [DEVICE],
    "/token": [TOKENS],
    ...given,
  };
  const home = makeHome(
    providersFile({
      name: "acme",
      base_url: "https://llm.acme.test/v1",
      oauth: { issuer: url, client_id: "cli", ...oauth },
    }),
  );
  const auth = await openAuth(home);
  const signIn = (method: "device" | "browser" = "device") =>
    auth.login({ provider: "acme", method, dialog: { visit: () => {}, askKey: async () => "" } });
  const token = async () => (await createAccess(home).connect({ provider: "acme", model: "m" })).apiKey;
  return { seen, auth, signIn, token };
}

test("a secret goes in the Authorization header where the metadata offers nothing else, on renewal too", async () => {
  const tokens = [
    { ...TOKENS, expires_in: 0 },
    { ...TOKENS, access_token: "renewed" },
  ];
  const { seen, signIn, token } = await issuer({ "/token": tokens }, { client_secret: "hush" });
  await signIn();
  expect(await token()).toBe("renewed");
  const grants = seen.filter(({ path }) => path === "/token");
  expect(grants.map(({ authorization }) => authorization)).toEqual(Array(2).fill(`Basic ${btoa("cli:hush")}`));
  expect(grants.map(({ body }) => body).join()).not.toContain("hush");
});

test("a device sign-in outlasts a poll that is cut off or meets a gateway error", async () => {
  const cut = (response: ServerResponse) => void response.destroy();
  const gateway = (response: ServerResponse) => void response.writeHead(502).end();
  const { signIn, token } = await issuer({ "/token": [cut, gateway, TOKENS] });
  await signIn();
  expect(await token()).toBe("access");
});

test("a site that answers the OpenID path with a page is asked for its OAuth metadata", async () => {
  const page = (response: ServerResponse) => void response.setHeader("content-type", "text/html").end("<html>");
  const { signIn, token } = await issuer({ "/.well-known/openid-configuration": [page] });
  await signIn();
  expect(await token()).toBe("access");
});

test("an empty answer to a revocation is a success, whatever its content type", async () => {
  const empty = (response: ServerResponse) => void response.setHeader("content-type", "application/json").end();
  const { seen, auth, signIn } = await issuer({ "/revoke": [empty] });
  await signIn();
  expect(await auth.logout("acme")).toEqual({ provider: "acme", slot: "default", removed: true });
  expect(seen.at(-1)?.body).toContain("token=refresh");
});

test("nobody is sent to sign in over plain HTTP, or to a redirect that the token request could not repeat", async () => {
  const plain = await issuer({ "/device": [{ ...DEVICE, verification_uri: "http://id.test/" }] });
  await expect(plain.signIn()).rejects.toThrow("http://id.test is not HTTPS");
  const queried = await issuer({}, { redirect_uri: "http://127.0.0.1/callback?app=1" });
  await expect(queried.signIn("browser")).rejects.toThrow("no query or fragment");
});
