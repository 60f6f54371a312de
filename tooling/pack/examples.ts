import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { LIBRARIES, ROOT } from "./packages.ts";

export interface Example {
  name: string;
  code: string;
  /** The packages that it names, which are all that it may load. */
  needs: string[];
  /** The comments that follow a `console.log`. Each is part of what it prints. */
  prints: string[];
}

export function exampleOf(name: string, code: string): Example {
  const named = code.matchAll(/(?:from |^import |import\.meta\.resolve\()"((?!node:)(?:@[^/"]+\/)?[^/"]+)/gm);
  return {
    name,
    code,
    needs: [...new Set([...named].map(([, found = ""]) => found))],
    prints: [...code.matchAll(/console\.log\(.*\); \/\/ (.+)$/gm)].map(([, text = ""]) => text),
  };
}

function examplesIn(name: string, file: string): Example[] {
  const blocks = [...readFileSync(file, "utf8").matchAll(/^```ts\n(.*?)^```$/gms)];
  if (blocks.length === 0) throw new Error(`${file} has no example.`);
  return blocks.map(([, code = ""], at) => exampleOf(`${name}-${at + 1}`, code));
}

export function documentedExamples(): Example[] {
  return [
    ...LIBRARIES.flatMap(({ folder }) => examplesIn(basename(folder), join(folder, "README.md"))),
    ...examplesIn("contributing", join(ROOT, "CONTRIBUTING.md")),
  ];
}
