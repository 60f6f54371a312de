import { setImmediate as letKeysIn } from "node:timers/promises";
import { converse, exactRows, paragraph, type Terminal } from "@cambium/cli/interactive";
import { hasCode } from "@cambium/protocol";
import {
  backendOf,
  createHost,
  type Host,
  maskOf,
  type OwnedSession,
  type Surroundings,
  type Target,
} from "@cambium/sdk";
import { trustProject, trustRequest } from "@cambium/sdk/program";
import { EXIT_CODES, maskErrorsWith } from "../exit.ts";
import type { Flags } from "../flags.ts";
import { hostOptionsOf, surroundingsOf, targetOf } from "../start.ts";

const NO = { label: "No", key: "n" };
const YES = { label: "Yes", key: "y" };

/** Each step of loading holds the thread, so what has been typed is shown between them. */
export async function run(terminal: Terminal, flags: Flags, build: string): Promise<number> {
  await letKeysIn();
  const surroundings = await surroundingsOf(flags);
  const trusted = await askForTrust(terminal, surroundings);
  if (trusted === undefined) return EXIT_CODES.cancelled;
  return runIn(terminal, trusted ? await surroundingsOf(flags) : surroundings, flags, build);
}

async function runIn(terminal: Terminal, surroundings: Surroundings, flags: Flags, build: string): Promise<number> {
  await letKeysIn();
  const host = await createHost(surroundings, { ...hostOptionsOf(flags), canAsk: true, streaming: true });
  maskErrorsWith(maskOf(host));
  try {
    const session = await openOrFork(terminal, host, targetOf(flags));
    return session ? await talk(terminal, host, session, build) : EXIT_CODES.failed;
  } catch (error) {
    if (!hasCode(error, "config") || !(await isFirstRun(host))) throw error;
    if (!(await (await import("./first-run.ts")).firstRun(terminal, surroundings))) throw error;
  } finally {
    await host.close();
  }
  return runIn(terminal, await surroundingsOf(flags), flags, build);
}

async function talk(terminal: Terminal, host: Host, session: OwnedSession, build: string): Promise<number> {
  const backend = await backendOf(host, session, { version: build.split(" ")[0], warnings: host.config.warnings });
  await letKeysIn();
  const code = await converse(terminal, backend, session);
  const { id, context } = backend.session;
  if (context.state.messages.length > 0) terminal.print(["", `To go on: cambium --session ${id}`]);
  terminal.close();
  return code;
}

/** Someone who has named a provider or a model is told what is wrong with it, and not asked to start over. */
async function isFirstRun({ config, options, access }: Host): Promise<boolean> {
  const { provider, model, base_url, api_key } = config.values;
  if ([provider, model, base_url, api_key, ...Object.values(options.model ?? {})].some(Boolean)) return false;
  return access.select().then(
    () => false,
    () => true,
  );
}

/** Resolves to whether the project has just been trusted, or to `undefined` if the user would rather leave. */
async function askForTrust(terminal: Terminal, { config, dirs }: Surroundings): Promise<boolean | undefined> {
  const request = trustRequest(config);
  if (!request || !dirs || !config.project) return false;
  const advice = "Without trust, the project can only tighten your settings. Trust ends when its files change.";
  terminal.print(["", ...exactRows(request, terminal.columns), "", ...paragraph("", advice, terminal.columns)]);
  const choice = await terminal.choose({ title: "Trust this project?", options: [NO, { ...YES, lasting: true }] });
  if (choice === 1) trustProject(dirs, config.project);
  return choice === undefined ? undefined : choice === 1;
}

async function openOrFork(terminal: Terminal, host: Host, target: Target): Promise<OwnedSession | undefined> {
  try {
    return await host.open(target);
  } catch (error) {
    if (!hasCode(error, "session_busy")) throw error;
    terminal.print(["", ...paragraph("", error.message, terminal.columns)]);
    const fork = (await terminal.choose({ title: "Continue in a fork of it?", options: [NO, YES] })) === 1;
    return fork ? host.open({ ...target, fork }) : undefined;
  }
}
