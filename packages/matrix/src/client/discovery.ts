import { CambiumError, isJsonObject } from "@cambium/protocol";
import { MatrixFailure } from "./failure.ts";
import { bodyOf, fetchPatiently, refusal } from "./http.ts";

/** A bare host means HTTPS. */
export function serverAddress(given: string): string {
  const url = URL.parse(given.includes("://") ? given : `https://${given}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search || url.hash) {
    throw new CambiumError("config", "The homeserver must be an address such as https://matrix.example.org.");
  }
  return url.href.replace(/\/+$/, "");
}

/** Where the client API is. A domain such as the one in a user id often hands it on to another host. */
export async function findHomeserver(given: string): Promise<string> {
  const address = serverAddress(given);
  if (given.includes("://")) return address;
  const { "m.homeserver": named } = await bodyOf(await fetchPatiently(`${address}/.well-known/matrix/client`));
  const delegate = isJsonObject(named) ? named.base_url : undefined;
  return typeof delegate === "string" && delegate.startsWith("https://") ? serverAddress(delegate) : address;
}

export async function probeHomeserver(server: string): Promise<void> {
  const response = await fetchPatiently(`${serverAddress(server)}/_matrix/client/versions`);
  const body = await bodyOf(response);
  if (response.status >= 500) throw refusal(response.status, body);
  if (!Array.isArray(body.versions)) throw notAHomeserver(server);
}

export function notAHomeserver(server: string): MatrixFailure {
  return new MatrixFailure("auth", `${server} does not answer as a Matrix homeserver. Check matrix.server.`);
}
