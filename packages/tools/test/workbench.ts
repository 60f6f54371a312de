import { readFileSync } from "node:fs";
import { coreSettings, openSession, type Runtime } from "@cambium/core";
import { openJournal } from "@cambium/journal";
import type { Bounds, Display, OutputCap, SessionContext, Tool, ToolContext, ToolOutput } from "@cambium/protocol";
import { createScratch, type Scratch, type ScratchOptions } from "@cambium/testkit";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { createFiles, FILE_EDIT, type FileEdit, fileTools, gitTools } from "../src/index.ts";
import { createRunner } from "../src/shell/index.ts";

export interface Workbench extends Scratch {
  readonly session: SessionContext;
  context(overrides?: Overrides): ToolContext;
  call(name: string, input: object, overrides?: Overrides): Promise<ToolOutput>;
  text(name: string, input: object, overrides?: Overrides): Promise<string>;
  preview(name: string, input: object): Promise<Display | undefined>;
  bytes(file: string): Buffer;
  edits(): Promise<FileEdit[]>;
  /** Closes the session and opens it again from its journal. */
  restart(): Promise<void>;
}

interface Overrides {
  cap?: OutputCap;
  cwd?: string;
  signal?: AbortSignal;
  session?: SessionContext;
}

/** The tools over a real journal and real programs. Paths outside the project, or that say "secret", are out of bounds. */
export async function workbench(files: ScratchOptions["files"] = {}, git = false): Promise<Workbench> {
  const scratch = createScratch({ files, git });
  const journal = await openJournal();
  const runner = createRunner({ env: scratch.env() });
  // No turn runs here, so the session needs no model and no gate.
  const runtime = {
    journal,
    settings: z.object(coreSettings).parse({}),
    tools: (): Tool[] => [],
  } as unknown as Runtime;
  const info = await journal.create({ cwd: scratch.project });
  let owned = await openSession(runtime, info);
  onTestFinished(async () => {
    await owned.close();
    await journal.close();
    await runner.close();
    await scratch.remove();
  });

  const allowed = (path: string): boolean => path.startsWith(scratch.project) && !path.includes("secret");
  const bounds: Bounds = { canRead: allowed, canWrite: allowed };
  function context({ cap = { max_lines: 50, max_chars: 5000 }, ...overrides }: Overrides = {}): ToolContext {
    const scope = {
      session: owned.context,
      call: owned.context.nextLabel("r"),
      cwd: scratch.project,
      origin: { door: "sdk", sender: "test", role: "admin" as const },
      signal: new AbortController().signal,
      bounds,
      ...overrides,
    };
    return { ...scope, cap, files: createFiles(scope), exec: runner.exec(scope) };
  }
  function toolNamed(name: string): Tool {
    const tool = [...fileTools, ...gitTools].find((candidate) => candidate.name === name);
    if (!tool) throw new Error(`No tool is called ${name}.`);
    return tool;
  }
  async function call(name: string, input: object, overrides?: Overrides): Promise<ToolOutput> {
    const tool = toolNamed(name);
    return tool.run(tool.input.parse(input), context({ cap: tool.cap, ...overrides }));
  }

  return {
    ...scratch,
    get session() {
      return owned.context;
    },
    context,
    call,
    text: async (name, input, overrides) => (await call(name, input, overrides)).text,
    preview: async (name, input) => toolNamed(name).preview?.(input, context()),
    bytes: (file) => readFileSync(scratch.path(file)),
    async edits() {
      const facts = await Array.fromAsync(owned.context.history(["fact"]));
      return facts.filter(({ kind }) => kind === FILE_EDIT).map(({ data }) => data as FileEdit);
    },
    async restart() {
      await owned.close();
      owned = await openSession(runtime, info);
    },
  };
}

export const utf16le = (text: string): Buffer => Buffer.from(text, "utf16le");
export const utf16be = (text: string): Buffer => utf16le(text).swap16();
export const latin1 = (text: string): Buffer => Buffer.from(text, "latin1");
