import { hash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";

/** Clients that were written for Corebot send the second. */
const HEADERS = ["x-cambium-token", "x-corebot-token"];

export function requireToken(token: string): MiddlewareHandler {
  // Digests are of one length, so the comparison tells nothing of the token's. A header arrives one byte a character.
  const wanted = hash("sha256", token.trim(), "buffer");
  const matches = (given: string | undefined): boolean =>
    given !== undefined && timingSafeEqual(hash("sha256", Buffer.from(given, "latin1"), "buffer"), wanted);

  return async (c, next) => {
    const bearer = /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    if (matches(bearer) || HEADERS.some((name) => matches(c.req.header(name) || undefined))) return next();
    const error =
      'The token is missing or wrong. Send it as "Authorization: Bearer TOKEN" or "X-Cambium-Token: TOKEN".';
    return c.json({ error }, 401, { "WWW-Authenticate": "Bearer" });
  };
}
