import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { keysOf, settings } from "@cambium/sdk/program";
import { expect, test } from "vitest";
import { ROOT } from "../pack/packages.ts";

const read = (page) => readFileSync(resolve(ROOT, page), "utf8");
const prose = (page) => read(page).replace(/^ *```.*?^ *```$/gms, "");
const pages = globSync(["*.md", "docs/**/*.md", "{apps,packages}/*/README.md"], { cwd: ROOT });

/** Every match of a pattern's first group, with the page that it is on. */
const found = (pattern, text = read) =>
  pages.flatMap((page) => [...text(page).matchAll(pattern)].map(([, match]) => ({ page, match })));

const anchorsOf = (file) =>
  [...prose(file).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link leads to a file, and to a heading in it", () => {
  const links = found(/\]\((?!https?:)([^)\s]+)\)/g, prose);
  const broken = links.filter(({ page, match }) => {
    const [path, anchor] = match.split("#");
    const file = path ? join(ROOT, dirname(page), path) : join(ROOT, page);
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(100);
  expect(broken).toEqual([]);
});

test("the README names every page of the manual", () => {
  const readme = read("README.md");
  expect(pages.filter((page) => page.startsWith("docs/") && !readme.includes(`(${page})`))).toEqual([]);
});

test("every npm script, source file and variable of a setting that a page names exists", () => {
  const { scripts } = JSON.parse(read("package.json"));
  const variables = keysOf(settings).map(({ path }) => path.join("__").toUpperCase());
  const missing = [
    ...found(/npm run (?:-s )?([a-z][\w:]*)/g).filter(({ match }) => !(match in scripts)),
    ...found(/`((?:apps|packages|tooling)\/[\w/-]+\/[\w-]+\.ts)`/g).filter(
      ({ match }) => !existsSync(join(ROOT, match)),
    ),
    ...found(/\bCAMBIUM_(\w+)=/g).filter(({ match }) => match !== "HOME" && !variables.includes(match)),
  ];
  expect(missing).toEqual([]);
});
