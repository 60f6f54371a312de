import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import {
  type Bounds,
  decodeTextFile,
  type EntryBody,
  type Feature,
  type Json,
  type SessionContext,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from "@cambium/protocol";
import * as z from "zod";
import { createJavaScript, type JsHost, jsSettings } from "../src/js/index.ts";
import { createRunner } from "../src/shell/index.ts";

export interface Bench extends AsyncDisposable {
  cwd: string;
  feature: Feature;
  session: SessionContext;
  /** Notes to the model and notices to the user. */
  told: string[];
  write(path: string, text: string | Uint8Array): void;
  tool(name: string): Tool;
  call(name: string, input: object, extra?: Extra): Promise<ToolOutput>;
  /** The text of a `run_js` call. */
  js(code: string, input?: object, extra?: Extra): Promise<string>;
}

interface Extra {
  signal?: AbortSignal;
  sandbox?: Bounds["sandbox"];
  session?: SessionContext;
  onProgress?(text: string): void;
}

interface BenchOptions extends JsHost {
  settings?: object;
  files?: Record<string, string | Uint8Array>;
  facts?: Record<string, Json>;
}

/** The feature with real processes, and only as much of a session as it touches. */
export async function createBench({
  settings = {},
  files = {},
  facts = {},
  ...host
}: BenchOptions = {}): Promise<Bench> {
  const cwd = mkdtempSync(join(tmpdir(), "js-"));
  const write: Bench["write"] = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  const feature = await createJavaScript({ settings: z.object(jsSettings).parse(settings), cwd, ...host });
  const runner = createRunner({ env: process.env });
  const told: string[] = [];
  let onProgress: Extra["onProgress"];
  let calls = 0;
  const session = {
    info: { id: "one" },
    tools: feature.tools,
    state: { facts, settings: { cwd } },
    append: async (bodies: EntryBody[]) => {
      for (const body of bodies) {
        if (body.type === "fact") facts[body.kind] = body.data;
        if (body.type === "note") told.push(body.text);
      }
    },
    nextLabel: () => "n1",
    emit: ({ type, text }: { type: string; text: string }) =>
      type === "notice" ? told.push(text) : onProgress?.(text),
  } as unknown as SessionContext;

  const tool: Bench["tool"] = (name) => {
    const found = feature.tools?.find((candidate) => candidate.name === name);
    if (!found) throw new Error(`There is no tool ${name}.`);
    return found;
  };
  const call: Bench["call"] = async (name, input, extra = {}) => {
    onProgress = extra.onProgress;
    const bounds = { canRead: () => true, canWrite: () => true, sandbox: extra.sandbox };
    const context = {
      session: extra.session ?? session,
      cwd,
      call: `r${++calls}`,
      signal: extra.signal ?? new AbortController().signal,
      cap: { max_lines: 50, max_chars: 5000 },
      exec: runner.exec({ cwd, bounds }),
      files: { read: async (path: string) => decodeTextFile(await readFile(path)) },
    } as ToolContext;
    return tool(name).run(tool(name).input.parse(input), context);
  };
  return {
    cwd,
    feature,
    session,
    told,
    write,
    tool,
    call,
    js: async (code, input, extra) => (await call("run_js", { code, ...input }, extra)).text,
    async [Symbol.asyncDispose]() {
      await feature.close?.(session);
      await runner.close();
    },
  };
}
