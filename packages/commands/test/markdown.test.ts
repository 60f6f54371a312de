import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { createCommands } from "../src/index.ts";

function setUp(files) {
  const root = mkdtempSync(join(tmpdir(), "commands-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    if (content.linkTo) symlinkSync(join(root, content.linkTo), join(root, name));
    else writeFileSync(join(root, name), content);
  }
  const folders = vi.fn(() => [
    { path: join(root, "user") },
    { path: join(root, "project/commands"), project: join(root, "project") },
  ]);
  const commands = createCommands([{ name: "clear", aliases: ["new"], description: "Built in." }], folders);
  const promptOf = async (line) => {
    const { command, args } = commands.resolve(line);
    return (await command.run(args)).prompt;
  };
  return { commands, folders, promptOf };
}

test.each([
  ["Fix $ARGUMENTS now", "a  $1 $& b", "Fix a  $1 $& b now"],
  ["$2 then $1", '"two words" it\'s', "it's then two words"],
  ["Fix $1", "a rest\n  kept", "Fix a\n\nrest\n  kept"],
  ["No placeholder", "extra", "No placeholder\n\nextra"],
  ["Pay $10 or $1.50, print \\$1$2", "", "Pay $10 or $1.50, print $1"],
  ["Run !`touch x` on @file", "", "Run !`touch x` on @file"],
])("fills %j with %j", async (body, args, prompt) => {
  expect(await setUp({ "user/do.md": body }).promptOf(`/do ${args}`)).toBe(prompt);
});

test.each([
  ["a colon", "---\ndescription: Fix: it\nargument-hint: [a] [b]\n---\nBody"],
  ["quotes and other fields", '---\nmodel: x\nDescription: "Fix: it"\nusage: [a] [b]\n---\n\nBody\n'],
  ["folded lines", "---\ndescription: >-\n  Fix:\n  it\nusage: [a] [b]\n---\nBody"],
  ["UTF-16 and CRLF", Buffer.from("\ufeff---\r\ndescription: Fix: it\r\nusage: [a] [b]\r\n---\r\nBody\r\n", "utf16le")],
])("reads front matter with %s", async (_name, content) => {
  const { commands, promptOf } = setUp({ "project/commands/Git/Fix.md": content });
  const { usage, description } = commands.resolve("/git:fix").command;
  expect([usage, description.split("\n")[0]]).toEqual(["[a] [b]", "Fix: it (project)"]);
  expect(await promptOf("/git:fix")).toBe("Body");
});

test("looks for no file until a name is unknown or the list is wanted", () => {
  const { commands, folders } = setUp({ "user/deploy.md": "# Ship it" });
  commands.resolve("/clear");
  expect(folders).not.toHaveBeenCalled();
  expect(() => commands.resolve("/deplyo")).toThrow("Did you mean /deploy?");
  expect(commands.list.map(({ name }) => name)).toEqual(["clear", "deploy", "help"]);
});

test("lets no file take a built-in name, and no project take the user's", async () => {
  const { commands, promptOf } = setUp({
    "project/commands/new.md": "x",
    "project/commands/ship.md": "theirs",
    "user/ship.md": "mine",
  });
  expect(commands.resolve("/new").command.description).toBe("Built in.");
  expect(await promptOf("/ship")).toBe("mine");
  expect(commands.skipped().map(({ name }) => name)).toEqual(["new", "ship"]);
});

test("follows a project's link only to Markdown inside the project", async () => {
  const { promptOf } = setUp({
    "outside/notes.md": "private",
    "project/.env": "private",
    "project/docs/shared.md": "shared",
    "project/commands/out.md": { linkTo: "outside/notes.md" },
    "project/commands/env.md": { linkTo: "project/.env" },
    "project/commands/folder": { linkTo: "outside" },
    "project/commands/in.md": { linkTo: "project/docs/shared.md" },
    "user/dotfile.md": { linkTo: "outside/notes.md" },
  });
  await expect(promptOf("/out")).rejects.toThrow("Markdown file in the project");
  await expect(promptOf("/env")).rejects.toThrow("Markdown file in the project");
  await expect(promptOf("/folder:notes")).rejects.toThrow("There is no command");
  expect([await promptOf("/in"), await promptOf("/dotfile")]).toEqual(["shared", "private"]);
});

test("says why an empty or oversized file is no command", async () => {
  const { promptOf } = setUp({ "user/empty.md": "---\ndescription: x\n---\n", "user/huge.md": "x".repeat(200_000) });
  await expect(promptOf("/empty")).rejects.toThrow("it has no text");
  await expect(promptOf("/huge")).rejects.toThrow("at most 100 KiB");
});
