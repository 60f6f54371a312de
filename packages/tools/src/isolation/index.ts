import { CambiumError, type Files, type Tool, type ToolContext, type ToolOutput } from "@cambium/protocol";
import type { FetchInput } from "../web/fetch-url.ts";
import { searchService } from "../web/index.ts";
import type { WebSettings } from "../web/settings.ts";
import { type DirectInput, runDirect } from "./direct.ts";
import type { Order } from "./order.ts";
import { createPool, type PoolStatus } from "./pool.ts";
import { type IsolationSettings, isolatedTools } from "./settings.ts";
import { runWorker } from "./worker.ts";

export { type CommandLine, parseCommandLine } from "./command-line.ts";
export type { PoolStatus } from "./pool.ts";

const HARMLESS = /^(PATH|HOME|TMPDIR|LANG|LC_\w+|TZ)$/;
const FOR_THE_WEB = /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

export interface IsolationOptions {
  settings: IsolationSettings & WebSettings & { allowed_env: readonly string[] };
  env: Readonly<Record<string, string | undefined>>;
  /** Whether a call is made with nobody to supervise it. Any other runs as the tool always does. */
  applies(context: ToolContext): boolean;
}

export interface Isolation {
  /** Where it applies, `bash` runs without a shell, and the chosen tools run in workers. */
  adapt(tool: Tool): Tool;
  isolates(tool: string): boolean;
  status(): PoolStatus;
}

type Run = Tool["run"];

export function createIsolation({ settings, env, applies }: IsolationOptions): Isolation {
  const isolated = isolatedTools(settings.isolation);
  const pool = createPool(settings.isolation);
  const maxChars = settings.isolation.max_worker_output_chars;
  const variables = (kept: (name: string) => boolean): Record<string, string> =>
    Object.fromEntries(
      Object.entries(env).flatMap(([name, value]) => (value !== undefined && kept(name) ? [[name, value]] : [])),
    );
  const forCommands = variables((name) => HARMLESS.test(name) || settings.allowed_env.includes(name));
  const web = { settings: webSettingsOf(settings), env: variables((name) => FOR_THE_WEB.test(name)) };

  async function inWorker(tool: string, order: Order, { exec, signal }: ToolContext): Promise<ToolOutput> {
    const own = order.kind === "write" ? {} : web.env;
    const report = await pool.run(tool, signal, (limited) => runWorker(order, { exec, signal: limited }, own));
    if ("error" in report) throw new CambiumError("failed", report.error);
    const { text } = report.output;
    if (text.length <= maxChars) return report.output;
    const kept = text.slice(0, maxChars).toWellFormed();
    return { ...report.output, text: `${kept}\n[${text.length - maxChars} more characters were dropped]` };
  }

  const bash: Run = (input, context) => {
    const run = (signal: AbortSignal): Promise<ToolOutput> =>
      runDirect(input as DirectInput, { ...context, signal }, { env: forCommands, maxChars });
    return isolated.has("bash") ? pool.run("bash", context.signal, run) : run(context.signal);
  };

  /** The checks and the record for undo need the session, so a worker does only the writing. */
  function writing(tool: Tool): Run {
    return (input, context) => {
      const update: Files["update"] = (path, change, options) =>
        context.files.update(path, change, {
          ...options,
          store: async (file, bytes) => void (await inWorker(tool.name, { kind: "write", file, bytes }, context)),
        });
      return tool.run(input, { ...context, files: { ...context.files, update } });
    };
  }

  function standIn(tool: Tool): Run | undefined {
    const { name } = tool;
    if (name === "bash") return bash;
    if (!isolated.has(name)) return undefined;
    if (name === "fetch_url")
      return (input, context) => inWorker(name, { kind: "fetch", input: input as FetchInput, web }, context);
    if (name !== "web_search") return writing(tool);
    const service = searchService({ settings, env });
    if (!service) return undefined;
    return (input, context) => {
      const { query, count = 5 } = input as { query: string; count?: number };
      return inWorker(name, { kind: "search", input: { query, count }, service, web }, context);
    };
  }

  return {
    adapt(tool) {
      const run = standIn(tool);
      return run
        ? { ...tool, run: (input, context) => (applies(context) ? run(input, context) : tool.run(input, context)) }
        : tool;
    },
    isolates: (tool) => isolated.has(tool),
    status: pool.status,
  };
}

/** The settings at hand are the whole configuration, with every key in it. */
function webSettingsOf(all: WebSettings): WebSettings {
  const { allowed_web_domains, blocked_web_domains, allowed_web_ports, blocked_web_ports, allowed_private_hosts } = all;
  const lists = { allowed_web_domains, blocked_web_domains, allowed_web_ports, blocked_web_ports };
  return { ...lists, allowed_private_hosts, web: { ...all.web, search: {} } };
}
