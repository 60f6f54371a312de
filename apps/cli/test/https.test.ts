import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { createServer as createSecureServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { stage } from "./start.ts";

const CERTIFICATE = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=model
  -addext subjectAltName=DNS:model.invalid,IP:127.0.0.1 -keyout key.pem -out cert.pem`.split(/\s+/);

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

function relay(socket: Socket, port: number): void {
  const far = connect(port, "127.0.0.1");
  socket.on("error", () => far.destroy()).pipe(far);
  far.on("error", () => socket.destroy()).pipe(socket);
}

test("an https endpoint is reached directly and through a proxy's tunnel, once its certificate is trusted", async () => {
  const { server, scratch, run } = await stage(["Direct.", "Tunnelled."], { wire: "anthropic", git: false });
  execFileSync("openssl", CERTIFICATE, { cwd: scratch.project, env: scratch.env(), stdio: "pipe" });
  const identity = { key: scratch.read("key.pem"), cert: scratch.read("cert.pem") };
  const secure = await portOf(
    createSecureServer(identity, (socket) => relay(socket, Number(new URL(server.url).port))),
  );
  const tunnels: string[] = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket: Socket) => {
    tunnels.push(`${url} ${headers["proxy-authorization"]}`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    relay(socket, secure);
  });
  const HTTPS_PROXY = `http://me:pw@127.0.0.1:${await portOf(proxy)}`;
  const env = { HTTPS_PROXY, NODE_EXTRA_CA_CERTS: scratch.path("cert.pem") };
  const at = (host: string): string[] => ["--base-url", `https://${host}`, "-p", "Hi"];

  expect((await run(at(`127.0.0.1:${secure}`))).stderr).toMatch(/no secure connection.*NODE_EXTRA_CA_CERTS/);
  expect((await run(at(`127.0.0.1:${secure}`), { env })).stdout).toBe("Direct.\n");
  expect((await run(at("model.invalid"), { env })).stdout).toBe("Tunnelled.\n");
  expect([tunnels, server.requests.length]).toEqual([["model.invalid:443 Basic bWU6cHc="], 2]);
});
