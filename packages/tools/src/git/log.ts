import { counted, type ToolContext, type ToolOutput } from "@cambium/protocol";
import { decodeLine } from "../files/encoding.ts";
import { sliceText } from "../files/wording.ts";
import { openRepository } from "./repository.ts";
import { findCommit, resolveRange } from "./revision.ts";
import type { LogInput } from "./tools.ts";

const MAX_COMMITS = 5000;
const MAX_LINE_CHARS = 400;

// Checking a signature would run the config's `gpg.program`.
const FLAGS = ["--no-show-signature", "--no-color", "--encoding=UTF-8", "--date=short", "--format=%h %ad %an:%d %s"];

export async function log({ path = ".", ref, limit = 20 }: LogInput, context: ToolContext): Promise<ToolOutput> {
  const repository = await openRepository(path, context);
  const range = ref && ref !== "HEAD" ? await resolveRange(repository, ref) : await findCommit(repository, "HEAD");
  const wanted = Math.min(limit, MAX_COMMITS);
  const commits: string[] = [];
  if (range) {
    const args = ["log", ...FLAGS, `--max-count=${wanted + 1}`, range, "--", ...repository.pathspecs];
    await repository.run(args, "\n", (line) => commits.push(sliceText(decodeLine(line), 0, MAX_LINE_CHARS)) > 0);
  }
  const shown = commits.slice(0, wanted);
  const more = commits.length > wanted ? ["[There are older commits. Raise limit, or give an older ref.]"] : [];
  return {
    text: [...shown, ...more].join("\n") || (range ? "No commits match." : "No commits yet."),
    display: { summary: counted(shown.length, "commit") },
  };
}
