import type { Part } from "../part.ts";
import { expandHome, under } from "../paths.ts";
import { locate, type Places } from "../places.ts";

export async function analyseCommand(command: string, cwd: string, places: Places): Promise<Part[]> {
  const words = command.trim().split(/[ \t]+/);
  const plain = /^[\w \t./:,+@-]+$/.test(command);
  const touches = words
    .slice(1)
    .map((word) => ({ ...locate(under(cwd, expandHome(word, places.home))), how: "name" as const }));
  const part = { kind: "command" as const, text: words.join(" "), readOnly: false, byProgram: true, touches };
  if (plain) return [{ ...part, flags: [], reusable: part.text }];
  return [{ ...part, starts: [""], flags: [{ kind: "unreadable", does: "cannot be read by the rules" }] }];
}
