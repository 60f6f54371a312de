import { type EntryBody, isJsonObject, type SessionContext, specOf } from "@cambium/protocol";
import { FIND } from "./find-and-call.ts";
import type { Pool } from "./pool.ts";

/** By server, what the model was last told of its unlisted tools. */
const FACT = "mcp_announced";
const NAMED_TOOLS = 8;

/** Tells the model, by a note, of the tools that its requests do not list. */
export async function announce(pool: Pool, session: SessionContext): Promise<void> {
  const { state, tools } = session;
  if (!tools.some(({ name }) => name === FIND)) return;
  const listed = new Set(state.tools.map(({ name }) => name));
  // The first server was added since the session began. Only the start of a turn may change the prefix.
  if (!listed.has(FIND) && state.turn?.steps !== 0) return;
  const refresh: EntryBody[] = listed.has(FIND)
    ? []
    : [{ type: "setup", system: state.system, tools: tools.map(specOf) }];

  const told = isJsonObject(state.facts[FACT]) ? state.facts[FACT] : {};
  const unlisted = pool.tools.filter(({ name }) => !listed.has(name));
  const news = pool.servers.flatMap((server): [string, string][] => {
    const { name } = server.definition;
    if (!server.catalogue) return Object.hasOwn(told, name) ? [] : [[name, name]];
    const own = unlisted.filter((tool) => tool.server === server).map((tool) => tool.name);
    const summary = unlisted.length <= NAMED_TOOLS ? own.join(", ") : `${own.length} tools`;
    const line = `${name} (${summary})`;
    return own.length > 0 && told[name] !== line ? [[name, line]] : [];
  });
  if (news.length === 0) {
    if (refresh.length > 0) await session.append(refresh);
    return;
  }
  const text = `MCP servers whose tools you can look up with ${FIND}: ${news.map(([, line]) => line).join(", ")}.`;
  await session.append([
    ...refresh,
    { type: "note", label: session.nextLabel("n"), text, pinned: true },
    { type: "fact", kind: FACT, data: { ...told, ...Object.fromEntries(news) } },
  ]);
}
