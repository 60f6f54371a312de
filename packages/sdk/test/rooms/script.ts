import type { Script } from "@cambium/testkit";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** A line that makes the model below call these tools, each given as its name and arguments. */
export function order(...calls: [name: string, input: object][]): string {
  return `do: ${JSON.stringify(calls)}`;
}

/**
 * A model that does as the last message says: `order(…)`, `say: TEXT`, `long`, or `hang`. It reports results, and
 * otherwise names what it heard. As the monitor it approves whatever does not mention doubt, and a summary
 * keeps the lines that start with `the`. Consulted, it lists each `fact WORD` of the snapshot.
 */
export const obedient: Script = ({ lastText, system }) => {
  if (system.includes("You rule on one tool call")) {
    const verdict = lastText.includes("doubt") ? "pass" : "approve";
    return `REQUEST: ${/\b[0-9a-f]{16}\b/.exec(lastText)?.[0]}\nVERDICT: ${verdict}\nREASON: It was asked for.`;
  }
  if (system.startsWith("You summarise")) return [...new Set(lastText.match(/^the .*/gm))].join("\n") || "Nothing.";
  if (system.includes("from a snapshot")) {
    const question = lastText.slice(lastText.lastIndexOf("\n") + 1);
    return {
      text: `About ${question}: ${lastText.match(/fact \w+/g)?.join(", ") ?? "nothing"}`,
      ...(question.startsWith("hang") && { fault: { type: "hang" } }),
    };
  }
  if (/^\[r\d+\]/m.test(lastText)) return `Result: ${lastText}`;
  const said = [...lastText.matchAll(/<message [^\n]*>\n(.*?)\n<\/message>/gs)].at(-1)?.[1] ?? lastText;
  const ordered = /^do: (.*)$/m.exec(said)?.[1];
  if (ordered) {
    const calls = (JSON.parse(ordered) as [string, object][]).map(([name, input]) => ({
      name,
      arguments: { ...input },
    }));
    return { text: "Let me see.", calls };
  }
  if (/^hang$/m.test(said)) return { text: "Too late.", fault: { type: "hang" } };
  if (said === "long") return `\`\`\`text\n${`${"漢".repeat(99)}\n`.repeat(300)}\`\`\``;
  return said.startsWith("say: ") ? said.slice(5) : `Heard: ${said}`;
};
