import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CambiumError, decodeTextFile } from "@cambium/protocol";
import type { Streams } from "./terminal.ts";

/** Lets the user's editor change some text. The terminal must be the editor's until this settles. */
export async function editExternally(
  text: string,
  { stdin, stdout, env }: Streams,
  signal: AbortSignal,
): Promise<string> {
  const editor = env.VISUAL || env.EDITOR || (process.platform === "win32" ? "notepad" : "vi");
  const directory = await mkdtemp(join(tmpdir(), "cambium-draft-"));
  const file = join(directory, "message.md");
  try {
    await writeFile(file, text);
    // The variable may hold arguments, as in `code --wait`.
    const line = process.platform === "win32" ? `${editor} "%CAMBIUM_DRAFT%"` : `${editor} "$CAMBIUM_DRAFT"`;
    const child = spawn(line, {
      shell: true,
      stdio: [stdin, stdout, stdout],
      env: { ...env, CAMBIUM_DRAFT: file },
      signal,
    });
    const [code] = await once(child, "exit");
    if (code !== 0)
      throw new CambiumError("failed", `"${editor}" failed, so the draft is unchanged. Check $VISUAL and $EDITOR.`);
    return decodeTextFile(await readFile(file)).trimEnd();
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
