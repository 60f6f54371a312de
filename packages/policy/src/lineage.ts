import { isJsonObject, type JsonObject, type SessionContext } from "@cambium/protocol";

/** A session, then its parent, up to the one that people talk to. */
export function lineageOf(session: SessionContext): SessionContext[] {
  return session.parent ? [session, ...lineageOf(session.parent)] : [session];
}

export function factOf(session: SessionContext, kind: string): JsonObject {
  const fact = session.state.facts[kind];
  return isJsonObject(fact) ? fact : {};
}
