import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

/** Decides what becomes of a request. `pass` hands it to the homeserver; throwing drops the connection. */
export type Interceptor = (
  request: { method: string; url: URL; headers: Headers; body: string },
  pass: () => Promise<Response>,
) => Response | Promise<Response>;

export interface HomeserverProxy extends AsyncDisposable {
  url: string;
  intercept: Interceptor | undefined;
}

/** Stands between a client and the homeserver, to make faults that a healthy one does not. */
export async function startProxy(homeserver: string): Promise<HomeserverProxy> {
  const server = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    try {
      const method = request.method ?? "GET";
      const url = new URL(`${homeserver}${request.url}`);
      const body = await buffer(request);
      const headers = new Headers();
      for (const name of ["authorization", "content-type"]) {
        if (request.headers[name]) headers.set(name, String(request.headers[name]));
      }
      const pass = (): Promise<Response> =>
        fetch(url, { method, headers, body: method === "GET" ? null : body, signal: gone.signal });
      const answer = await (proxy.intercept?.({ method, url, headers, body: body.toString() }, pass) ?? pass());
      const bytes = await answer.bytes();
      const kept = [...answer.headers].filter(([name]) => name === "content-type" || name === "retry-after");
      response.writeHead(answer.status, Object.fromEntries(kept)).end(bytes);
    } catch {
      response.destroy();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const proxy: HomeserverProxy = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    intercept: undefined,
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
    },
  };
  return proxy;
}
