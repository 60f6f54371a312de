import { CambiumError, type Command, type CommandResult, defineCommand } from "@cambium/protocol";
import { isDryRun } from "../site.ts";
import type { MemoryHost } from "./host.ts";
import { type Memory, renderMemories, searchMemory, tagsOf } from "./search.ts";
import { addEntries, defaultScope, entryOf, memoryFile, SCOPES, writableFolder } from "./store.ts";

const SCOPE_FLAG = /^--(global|project|chat)(?:\s+|$)|\s--(global|project|chat)$/;

export function memoryCommands(host: MemoryHost): Command[] {
  const remember = defineCommand({
    name: "remember",
    usage: "[--global|--project|--chat] FACT [#tag…]",
    description: "Save a fact for later sessions.",
    async run(args, { session, origin }) {
      const flag = SCOPE_FLAG.exec(args);
      const fact = args.replace(SCOPE_FLAG, "");
      if (/^--glo/.test(fact)) throw new CambiumError("config", "Nothing was saved. Did you mean --global?");
      const scope = SCOPES.find((one) => flag?.includes(one)) ?? defaultScope(session, origin);
      const site = host.siteOf(session);
      const file = memoryFile(writableFolder(site, session, origin, scope));
      const entry = entryOf(fact);
      if (isDryRun(site, session)) return { text: "Dry run: /remember was not run." };
      const label = session.nextLabel("n");
      const added = await host.keepingPrompt(session, label, () => addEntries(file, [entry]));
      // Before the first turn there is no prompt yet, and the one to come will hold it.
      if (session.state.system !== "")
        await session.append([{ type: "note", label, text: `The user added to ${scope} memory:\n${entry}` }]);
      return {
        text: `${added > 0 ? "Saved in" : "Already in"} ${scope} memory (${file}).`,
        data: { scope, path: file, tags: tagsOf(entry) },
      };
    },
  });
  const recall = defineCommand({
    name: "recall",
    usage: "[WORDS|#tag|--tags]",
    description: "Search memories and daily logs, or list their tags.",
    immediate: true,
    async run(args, { session }) {
      const memories = searchMemory(host.siteOf(session), session, args === "--tags" ? "" : args);
      return args === "--tags" ? tagList(memories) : { text: renderMemories(memories), data: memories };
    },
  });
  const flush = defineCommand({
    name: "flush",
    description: "Have the model save what should last from this conversation to the daily log.",
    async run(_args, { session, signal, origin }) {
      if (isDryRun(host.siteOf(session), session)) return { text: "Dry run: /flush was not run." };
      return { text: await (await import("./flush.ts")).flushMemory(host, session, signal, origin) };
    },
  });
  return [remember, recall, flush];
}

function tagList(memories: readonly Memory[]): CommandResult {
  const uses = Map.groupBy(memories.flatMap(({ text }) => tagsOf(text)).sort(), (tag) => tag);
  const counts = [...uses].map(([tag, { length }]) => [tag, length] as const);
  return {
    text: counts.map(([tag, count]) => `${tag} (${count})`).join("\n") || "No memory has a tag.",
    data: Object.fromEntries(counts),
  };
}
