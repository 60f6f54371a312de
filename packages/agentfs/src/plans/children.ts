import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CambiumError, isJsonObject, type JsonObject } from "@cambium/protocol";
import { hasAgent } from "../agents/controls.ts";
import { type Summary, summarise } from "../agents/report.ts";
import { linesOf, MAX_TEXT_BYTES, makeDirectory, namesIn, writeFile } from "../tree/files.ts";
import { type GuardedFolder, guarded } from "../tree/guarded.ts";
import type { Tree } from "../tree/layout.ts";
import { checkName, isName } from "../tree/names.ts";

export const OUTCOMES = ["done", "error", "cancelled"] as const;
const STATUSES = ["pending", "active", ...OUTCOMES] as const;

export type Outcome = (typeof OUTCOMES)[number];
export type ChildStatus = (typeof STATUSES)[number];

/** One folder of a session's `context/child/`. */
export interface Child {
  name: string;
  folder: string;
  status: ChildStatus;
  agent: string;
  session: string;
}

/** Runs `work` while no other process holds the lock on `file`. */
export type Lock = <Result>(file: string, work: () => Result) => Promise<Result>;

/** Someone else claimed or finished the child first. */
export class Overtaken extends CambiumError {
  constructor({ name, status }: Child, advice: string) {
    super("failed", `${name} is already ${status}. ${advice}`);
  }
}

export function isFinal(status: string): status is Outcome {
  return OUTCOMES.some((outcome) => outcome === status);
}

/** `context` is a mount point to its agent, which can change only what is inside. */
function folderIn(context: string, ...steps: string[]): GuardedFolder {
  return guarded(dirname(context), basename(context), "child", ...steps);
}

function filesOf({ folder, name }: Child): GuardedFolder {
  return folderIn(dirname(dirname(folder)), name);
}

export function readChild(context: string, name: string): Child | undefined {
  const files = folderIn(context, checkName("child", name));
  const folder = files.path;
  if (!existsSync(folder)) return undefined;
  const [written, agent, session] = ["status", "agent", "session"].map((file) => linesOf(files.read(file))[0]?.text);
  const status = STATUSES.find((each) => each === written);
  if (status && agent && session) return { name, folder, status, agent, session };
  throw new CambiumError(
    "config",
    `${folder} needs the files agent, session and status, which is one of ${STATUSES.join(", ")}. Correct it, or remove the folder to hand the work over again.`,
  );
}

export function requireChild(context: string, name: string): Child {
  const child = readChild(context, name);
  if (child) return child;
  throw new CambiumError(
    "not_found",
    `There is no child "${name}" in ${context}. "cambium schedule advance" makes it once it is ready.`,
  );
}

export function childrenOf(context: string): Child[] {
  return namesIn(join(context, "child"))
    .filter(isName)
    .flatMap((name) => readChild(context, name) ?? []);
}

/** The agent that does a child's work. Nothing is made up for one that is missing. */
export function backingOf(tree: Tree, agent: string): Summary | undefined {
  return isName(agent) && hasAgent(tree, agent) ? summarise(tree, agent) : undefined;
}

export function requireBacking(tree: Tree, agent: string, child: string): Summary {
  const backing = backingOf(tree, agent);
  if (backing) return backing;
  throw new CambiumError(
    "not_found",
    `The backing agent "${agent}" of ${child} is missing. Run "cambium agent new ${agent}".`,
  );
}

/** Every change of a child reads its status and then writes it, so all go through here. */
export function exclusively<Result>(context: string, lock: Lock, work: () => Result): Promise<Result> {
  // Beside context/, where no agent can reach it.
  return lock(join(dirname(context), ".plan.lock"), work);
}

export function createChild(
  context: string,
  { name, agent, session }: Omit<Child, "folder" | "status">,
  handoff: string,
): void {
  const files = {
    agent,
    session,
    status: "pending",
    "handoff.md": handoff.trimEnd(),
    "result.md": "",
    "refs.jsonl": "",
  };
  folderIn(context).publish(checkName("child", name), (folder) => {
    makeDirectory(folder);
    for (const [file, text] of Object.entries(files)) writeFile(join(folder, file), text && `${text}\n`);
  });
}

export function claim(context: string, name: string, lock: Lock): Promise<Child> {
  return exclusively(context, lock, () => {
    const child = requireChild(context, name);
    if (child.status !== "pending") throw new Overtaken(child, "Only a pending child can be claimed.");
    return withStatus(child, "active");
  });
}

export interface Result {
  status: Outcome;
  text: string;
  refs?: readonly JsonObject[];
}

/** The first outcome stands. Giving the same one again is harmless, so a worker can retry. */
export async function finish(
  context: string,
  name: string,
  { status, text, refs = [] }: Result,
  lock: Lock,
): Promise<Child> {
  const content = text.trim() && `${text.trimEnd()}\n`;
  if (Buffer.byteLength(content) > MAX_TEXT_BYTES)
    throw new CambiumError("config", "The result is larger than 1 MiB. Save it to a file and name that with --ref.");
  return exclusively(context, lock, () => {
    const child = requireChild(context, name);
    if (child.status === status && resultOf(child) === content) return child;
    if (isFinal(child.status))
      throw new Overtaken(child, `Its result stands. To do the work again, remove ${child.folder}.`);
    filesOf(child).write("result.md", content);
    for (const ref of refs) addRef(child, ref);
    // Last, so that whoever sees a final status finds the result.
    return withStatus(child, status);
  });
}

function withStatus(child: Child, status: ChildStatus): Child {
  filesOf(child).write("status", `${status}\n`);
  return { ...child, status };
}

export function handoffOf(child: Child): string {
  return filesOf(child).read("handoff.md") ?? "";
}

export function resultOf(child: Child): string {
  return filesOf(child).read("result.md") ?? "";
}

export function addRef(child: Child, ref: JsonObject): void {
  filesOf(child).append("refs.jsonl", `${JSON.stringify(ref)}\n`);
}

/** Workers append to the file by hand, so a line that is no object is passed over. */
export function refsOf(child: Child): JsonObject[] {
  return linesOf(filesOf(child).read("refs.jsonl")).flatMap(({ text }) => {
    try {
      const ref: unknown = JSON.parse(text);
      return isJsonObject(ref) ? [ref] : [];
    } catch {
      return [];
    }
  });
}
