import { resolve } from "node:path";
import type { Effect } from "@cambium/protocol";
import type { Part } from "./part.ts";
import { locate, onHost, type Places } from "./places.ts";

let shell: typeof import("./shell/analyse.ts") | undefined;

/** Splits what a call declares into the parts that are judged one by one. */
export async function partsOf(name: string, effects: readonly Effect[] | undefined, places: Places): Promise<Part[]> {
  const bare = { text: name, readOnly: false, touches: [], flags: [] };
  if (!effects) return [{ ...bare, kind: "other" }];
  const parts: Part[] = [];
  for (const effect of effects) {
    if (effect.kind === "read" || effect.kind === "write") {
      const touch = { ...locate(effect.path), how: effect.kind };
      parts.push({ ...bare, kind: effect.kind, text: touch.real, readOnly: effect.kind === "read", touches: [touch] });
    } else if (effect.kind === "command") {
      shell ??= await import("./shell/analyse.ts");
      const start = onHost(places, resolve(places.project, effect.cwd ?? "."));
      const found = await shell.analyseCommand(effect.command, start, places);
      parts.push(...(places.view ? found.map((part) => touchingHost(part, places)) : found));
    } else if (effect.kind === "code") {
      parts.push({ ...bare, kind: effect.inProcess ? "other" : "code", byProgram: !effect.inProcess });
    } else if (effect.kind === "memory") {
      parts.push({ ...bare, kind: "memory" });
    } else if (effect.kind === "host") {
      const host = effect.host.toLowerCase().replace(/\.(?=:|$)/, "");
      const flags = effect.upload ? [{ kind: "other machines", does: "uploads data" } as const] : [];
      const aliases = [host.replace(/:\d+$/, "")];
      parts.push({ ...bare, kind: "host", text: host, aliases, readOnly: !effect.upload, flags, reusable: host });
    }
  }
  // A call that touches only the session can still be named by a rule.
  return parts.length > 0 ? parts : [{ ...bare, kind: "other", readOnly: true }];
}

/** Rules and restrictions name the host's paths, and a command names its view's. */
function touchingHost(part: Part, places: Places): Part {
  const touches = part.touches.map((touch) => ({ ...touch, ...locate(onHost(places, touch.written)) }));
  return { ...part, touches };
}
