import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { coreSettings, type OwnedSession, openSession, type Runtime } from "@cambium/core";
import { openJournal } from "@cambium/journal";
import {
  type CommandResult,
  defineTool,
  exchange,
  type InputBody,
  type Journal,
  type JsonObject,
  type Role,
  randomId,
  type SessionContext,
  type ToolContext,
  UNKNOWN_USAGE,
} from "@cambium/protocol";
import { createScratch, type Scratch, type ScratchOptions } from "@cambium/testkit";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { createFiles, fileTools } from "../src/index.ts";
import { type UndoSettings, undoFeature, undoSettings } from "../src/undo/index.ts";

/** One call of a turn: a shell line, any code that may write, or a file tool. */
export type Step = string | ((context: ToolContext) => unknown) | { name: string; arguments: JsonObject };

export interface Conversation {
  readonly session: SessionContext;
  notices: string[];
  turn(prompt: string, ...steps: Step[]): Promise<void>;
  /** Queues the calls of the next reply, for a child. */
  script(...steps: Step[]): void;
  command(line: string, role?: Role): Promise<CommandResult>;
  /** The inputs and notes that the model would now see. */
  heard(): string[];
  /** Opens the session again, with nothing kept in memory. */
  restart(key?: string): Promise<void>;
  /** Until the next restart, undo never learns that a turn has ended, as after a crash. */
  loseTurnEnds(): void;
  close(): Promise<void>;
}

export interface Rig extends Scratch, Conversation {
  sh(line: string): string;
  /** Every entry of the project but `.git`, with its kind, permissions and bytes. */
  tree(): Record<string, string>;
  /** Another session in the same project and data folder, as a second process would have it. */
  another(): Promise<Conversation>;
}

export interface RigOptions extends ScratchOptions {
  undo?: Partial<UndoSettings["undo"]>;
  env?: Record<string, string>;
  /** From the project. */
  cwd?: string;
  /** From the project; `null` for none. */
  dataDir?: string | null;
  /** Shell lines to run first. */
  setup?: string;
}

export function write(path: string, content: string): Step {
  return { name: "write_file", arguments: { path, content } };
}

/** The real loop, journal, file tools and git. Only the model is stood in for. */
export async function createRig(options: RigOptions = {}): Promise<Rig> {
  const scratch = createScratch(options);
  const journal = await openJournal();
  const sh = (line: string): string =>
    execFileSync("sh", ["-ec", line], { cwd: scratch.project, env: scratch.env(), encoding: "utf8", stdio: "pipe" });
  if (options.setup) sh(options.setup);
  const opened: Conversation[] = [];
  const another = async (): Promise<Conversation> => {
    const conversation = await converse(scratch, journal, sh, options);
    opened.push(conversation);
    return conversation;
  };
  onTestFinished(async () => {
    for (const conversation of opened) await conversation.close();
    await journal.close();
    await scratch.remove();
  });
  return Object.assign(await another(), scratch, { sh, another, tree: () => treeOf(scratch.project) });
}

async function converse(
  scratch: Scratch,
  journal: Journal,
  sh: (line: string) => string,
  options: RigOptions,
): Promise<Conversation> {
  const cwd = scratch.path(options.cwd ?? ".");
  const actions: ((context: ToolContext) => unknown)[] = [];
  const replies: Step[][] = [];
  const notices: string[] = [];
  let lost = false;
  const act = defineTool({
    name: "act",
    description: "Runs a step.",
    input: z.object({ action: z.int() }),
    run: async ({ action }, context) => ({ text: String(await actions[action]?.(context)) }),
  });
  const look = defineTool({
    name: "look",
    description: "Only reads, while the user runs a line.",
    input: z.object({ line: z.string() }),
    effects: () => [],
    run: async ({ line }) => ({ text: sh(line) }),
  });
  const callOf = (step: Step): { name: string; arguments: JsonObject } => {
    if (typeof step === "object") return step;
    return { name: "act", arguments: { action: actions.push(typeof step === "string" ? () => sh(step) : step) - 1 } };
  };

  async function open(key: string): Promise<OwnedSession> {
    const feature = undoFeature({
      settings: z.object(undoSettings).parse({ undo: options.undo ?? {} }),
      dataDir: options.dataDir === null ? undefined : scratch.path(options.dataDir ?? scratch.cambiumHome),
      env: { ...scratch.env(), ...options.env },
    });
    const bounds = { canRead: (path: string) => !path.includes("secret"), canWrite: () => true };
    const runtime: Runtime = {
      journal,
      provider: {
        describe: async () => ({ window: null, maxInputTokens: null }),
        async complete({ model }) {
          const calls = (replies.shift() ?? []).map((step) => ({ type: "call" as const, id: "", ...callOf(step) }));
          const blocks = calls.length > 0 ? calls : [{ type: "text" as const, text: "Done." }];
          return { model, blocks, stop: "end", usage: UNKNOWN_USAGE };
        },
      },
      gate: { decide: async () => ({ verdict: "allow", by: "test", reason: "", bounds }) },
      settings: z.object(coreSettings).parse({}),
      system: () => "",
      tools: () => [...fileTools, act, look],
      ports: (scope) => ({ files: createFiles(scope), exec: { sandbox: undefined, spawn: () => process.abort() } }),
      features: [
        { ...feature, afterTurn: async (end, session) => (lost ? undefined : feature.afterTurn?.(end, session)) },
      ],
      commands(line) {
        const [, name, args = ""] = /^\/(\w+) ?(.*)/.exec(line) ?? [];
        const command = feature.commands?.find((each) => each.name === name);
        if (!command) throw new Error(`No command in ${line}`);
        return { command, args };
      },
    };
    const owned = await openSession(runtime, (await journal.find(key)) ?? (await journal.create({ cwd, key })));
    await owned.configure({ cwd, model: { provider: "test", model: "test" } });
    await owned.start();
    return owned;
  }

  let owned = await open(randomId());
  const send = (body: InputBody, role: Role = "admin"): ReturnType<typeof exchange> =>
    exchange(
      owned,
      owned.cursor,
      { ...body, key: randomId(), origin: { door: "test", sender: "user", role } },
      (item) => {
        if (item.type === "notice") notices.push(item.text);
        if (item.type === "result" && item.name === "act" && item.outcome !== "ok") notices.push(JSON.stringify(item));
      },
    );
  return {
    get session() {
      return owned.context;
    },
    notices,
    script: (...steps) => void replies.push(steps),
    async turn(text, ...steps) {
      replies.push(steps);
      const end = await send({ type: "message", content: [{ type: "text", text }] });
      if (end.type !== "turn_end" || end.status !== "done") throw new Error(JSON.stringify(end));
    },
    command: (line, role) => send({ type: "command", line }, role),
    heard: () =>
      owned.context.state.messages.flatMap((message) =>
        message.role === "user" ? message.content.map((block) => (block.type === "text" ? block.text : "")) : [],
      ),
    async restart(key = owned.id) {
      await owned.close();
      lost = false;
      owned = await open(key);
    },
    loseTurnEnds() {
      lost = true;
    },
    close: () => owned.close(),
  };
}

function treeOf(root: string, folder = ""): Record<string, string> {
  const at = (path: string): Buffer => Buffer.from(`${root}/${path}`, "latin1");
  const entries = readdirSync(at(folder), "latin1").flatMap((name): [string, string][] => {
    const path = folder + name;
    const stats = lstatSync(at(path));
    if (name === ".git") return [];
    if (stats.isSymbolicLink()) return [[path, `link ${readlinkSync(at(path), "latin1")}`]];
    if (stats.isDirectory()) return [[path, "folder"], ...Object.entries(treeOf(root, `${path}/`))];
    return [[path, `${stats.mode.toString(8)} ${stats.isFile() ? readFileSync(at(path), "latin1") : ""}`]];
  });
  return Object.fromEntries(entries);
}
