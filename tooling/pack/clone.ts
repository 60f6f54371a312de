import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { Scratch } from "@cambium/testkit";
import { command } from "./command.ts";
import { ROOT } from "./packages.ts";

/** A repository that holds the working tree as it is now, committed or not. */
export async function copyRepository(scratch: Scratch): Promise<string> {
  const folder = join(scratch.root, "repository");
  const listed = await command(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of listed.split("\0")) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file), { verbatimSymlinks: true });
  }
  scratch.git("-C", folder, "init", "--quiet", "--initial-branch=main");
  scratch.git("-C", folder, "add", "--all");
  scratch.git("-C", folder, "commit", "--quiet", "--message=Copy");
  return folder;
}
