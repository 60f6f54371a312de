import { CambiumError, defineTool, type Tool } from "@cambium/protocol";
import * as z from "zod";
import { holdsPersonalText, type MemoryHost } from "./host.ts";
import { renderMemories, searchMemory } from "./search.ts";
import { addEntries, defaultScope, entryOf, memoryFile, replaceEntry, SCOPES, writableFolder } from "./store.ts";

const PINNED_CALLS = 32;

export function memoryTool({ siteOf, keepingPrompt }: MemoryHost): Tool {
  return defineTool({
    name: "memory",
    description:
      "Notes for later sessions. Add only lasting facts and preferences. replace swaps the line holding `old` for `text`.",
    input: z.object({
      action: z.enum(["add", "search", "replace"]),
      text: z.string().optional(),
      old: z.string().optional(),
      scope: z.enum(SCOPES).optional(),
    }),
    groups: ["chat"],
    cap: { max_lines: 200, max_chars: 20_000 },
    // Global memory is in the prompt of every project, so a change to it is a write outside this one.
    effects({ action, scope }, session) {
      const origin = session.state.turn?.origin;
      if (action === "search") return [];
      if (scope !== "global" || origin?.role !== "admin") return [{ kind: "memory" }];
      return [{ kind: "write", path: memoryFile(writableFolder(siteOf(session), session, origin, scope)) }];
    },
    async run({ action, text = "", old = "", scope: wanted }, { session, origin, call }) {
      const site = siteOf(session);
      if (action === "search") return { text: renderMemories(searchMemory(site, session, text, wanted)) };
      if (holdsPersonalText(session))
        throw new CambiumError(
          "failed",
          "This conversation has read personal files, so only the user can save from it, with /remember.",
        );
      if (action === "replace" && old.trim() === "")
        throw new CambiumError("failed", "Give `old`: some text of the line to replace.");
      const scope = wanted ?? defaultScope(session, origin);
      const file = memoryFile(writableFolder(site, session, origin, scope));
      const outcome = await keepingPrompt(session, call, () => {
        if (action === "add") return addEntries(file, [entryOf(text)]) > 0 ? "Saved in" : "Already in";
        replaceEntry(file, old, text.trim() === "" ? undefined : entryOf(text));
        return text.trim() === "" ? "Removed from" : "Replaced in";
      });
      // The prompt stays as it was, so this call is the session's record of the change. Pins outlive a summary,
      // so they take turns in a few slots: when an older call goes, the prompt is refreshed.
      return { text: `${outcome} ${scope} memory.`, pinned: `memory ${Number(call.slice(1)) % PINNED_CALLS}` };
    },
  });
}
