import { existsSync } from "node:fs";
import { CREDENTIAL_PATH } from "@cambium/policy";
import {
  attachedFile,
  CambiumError,
  type Content,
  type JsonObject,
  type Origin,
  type OutputCap,
  resolvePath,
  type SessionContext,
  type ToolOutput,
} from "@cambium/protocol";
import { fileTools } from "@cambium/tools";
import type { Host } from "../host.ts";
import { files } from "../wiring/files.ts";

const ORIGIN: Origin = { door: "terminal", sender: "user", role: "admin" };
const ATTACHED: OutputCap = { max_lines: 2000, max_chars: 60_000 };
const LISTED: OutputCap = { max_lines: 50_000, max_chars: 5_000_000 };
const PATIENCE_MS = 10_000;

/** Reads for the user as the model would, so that the same paths are denied and the same formats understood. */
async function read(
  host: Host,
  session: SessionContext,
  name: string,
  input: JsonObject & { path: string },
  cap: OutputCap,
): Promise<ToolOutput> {
  const { cwd } = session.state.settings;
  const request = { origin: ORIGIN, session, signal: AbortSignal.timeout(PATIENCE_MS) };
  const effects = [{ kind: "read" as const, path: resolvePath(cwd, input.path) }];
  const { verdict, by, reason, bounds } = await host.gate.decide({
    ...request,
    name: "/attach",
    arguments: input,
    effects,
  });
  const tool = fileTools.find((each) => each.name === name);
  // A mention can arrive in pasted text, so it is no approval for sending a credential.
  if (!tool || verdict === "deny" || by === CREDENTIAL_PATH)
    throw new CambiumError(
      "failed",
      `@${input.path} cannot be attached: ${reason} Remove the @ to send the message without it.`,
    );
  const scope = { ...request, cwd, bounds };
  return tool.run(tool.input.parse(input), {
    ...scope,
    call: "",
    cap,
    files: files(scope),
    exec: host.runner.exec(scope),
  });
}

/** What `@` completes: the files, and their directories with a slash at the end. */
export async function projectFiles(host: Host, session: SessionContext): Promise<string[]> {
  const { text } = await read(host, session, "list_files", { path: ".", glob: "**" }, LISTED);
  // A file's row has its size after a tab; the others are remarks.
  const paths = text.match(/^[^\t\n]+(?=\t)/gm) ?? [];
  const directories = paths.flatMap((path) =>
    Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1)),
  );
  return [...new Set([...paths, ...directories])];
}

export async function attachment(host: Host, session: SessionContext, mention: string): Promise<Content[]> {
  // A mention often ends a sentence.
  const path = [mention, mention.replace(/[.,;:!?)'`]+$/, "")].find(
    (each) => each !== "" && existsSync(resolvePath(session.state.settings.cwd, each)),
  );
  if (path === undefined) return [];
  const { text, images = [] } = await read(host, session, "read_file", { path }, ATTACHED);
  const stored = images.map(
    async ({ mediaType, bytes }): Promise<Content> => ({
      type: "image",
      mediaType,
      blob: await host.journal.putBlob(bytes),
    }),
  );
  return [attachedFile(path, text), ...(await Promise.all(stored))];
}
