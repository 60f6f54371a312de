import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { RolldownOutput } from "rolldown";

const PACKAGE_FOLDER = /^[^\0]*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** The licence and notice files of every package that has code in the bundle. */
export function licencesOf(output: RolldownOutput["output"]): string {
  const modules = output.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []));
  const folders = new Set(modules.flatMap((id) => id.match(PACKAGE_FOLDER)?.[0] ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  return `${["Cambium's programs contain code from the packages below.", ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function noticeOf(folder: string): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name))
    .map((file) => readFileSync(join(folder, file.name), "utf8").trim());
  if (texts.length === 0) {
    if (typeof license !== "string") throw new Error(`${name} states no licence, so it cannot be bundled.`);
    const holder = author?.name ?? author ?? `the authors of ${name}`;
    texts.push(
      `By ${holder}. The package has no licence file; its terms are https://spdx.org/licenses/${license}.html`,
    );
  }
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}
