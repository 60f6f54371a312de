import {
  type Command,
  createSequence,
  defineCommand,
  type Feature,
  hasCode,
  messageOf,
  type SessionContext,
  specOf,
  topOf,
} from "@cambium/protocol";
import { memoryCommands } from "./memory/commands.ts";
import type { MemoryHost } from "./memory/host.ts";
import { memoryTool } from "./memory/tool.ts";
import { announceFolders, dropOutdatedNotes, foldersInContext, pathsOf } from "./nested.ts";
import { type Draft, draftPrompt, entriesOf, type Frame, type Prompt, renderPrompt, standingRecord } from "./prompt.ts";
import { inContext, isDryRun, type Site, type SiteOptions, siteOf } from "./site.ts";
import { skillCommand } from "./skills/command.ts";
import { skillInvocations } from "./skills/invoke.ts";
import { announceSkills } from "./skills/news.ts";
import { type ChatSkill, chatSkills } from "./skills/switches.ts";
import { canLoadSkills, skillTools } from "./skills/tools.ts";
import { loadedFiles, PROMPT_RECORD, promptRecord } from "./snapshot.ts";

export interface InstructionsOptions extends SiteOptions {
  frame(session: SessionContext): Frame;
  /** Brings what `frame` gives up to date. If it fails, there is a warning and the frame stays as it was. */
  rereadFrame?(): Promise<void>;
}

export interface Instructions {
  feature: Feature;
  /** The system prompt for a turn that is starting. It is the same, byte for byte, while the files are. */
  system(session: SessionContext): Promise<string>;
  /** Flushes to the daily log. A flush that fails is only a warning. */
  beforeCompaction(session: SessionContext, signal: AbortSignal): Promise<void>;
  /** The commands that run the skills. */
  skillCommands(cwd: string): Command[];
}

/** What a session has to be told before its next request. The journal holds what it has been told. */
interface Pending {
  paths: Set<string>;
  /** The skills as the turn found them, or `changed` when they must be read again. */
  skills?: readonly ChatSkill[] | "changed";
}

export function createInstructions(options: InstructionsOptions): Instructions {
  const { settings } = options;
  const pending = new WeakMap<SessionContext, Pending>();
  const skilled = new WeakMap<SessionContext, boolean>();
  const warned = new WeakMap<SessionContext, Set<string>>();

  function warn(session: SessionContext, text: string): void {
    const top = topOf(session);
    const said = warned.get(top) ?? new Set();
    if (!said.has(text)) top.emit({ type: "notice", level: "warning", text });
    warned.set(top, said.add(text));
  }

  const site = (session: SessionContext): Site =>
    siteOf(options, session.state.settings.cwd, (problem) => warn(session, problem));
  const draft = (session: SessionContext, where: Site = site(session)): Draft =>
    draftPrompt(where, options.frame(session), session);

  /** A child with a prompt of its own has nothing pending, ever. */
  function pendingOf(session: SessionContext): Pending | undefined {
    if (!session.parent && !pending.has(session)) pending.set(session, { paths: new Set() });
    return pending.get(session);
  }

  function findSkills(session: SessionContext, where: Site): ChatSkill[] {
    const skills = chatSkills(where, session);
    // One that is only switched off keeps the tools on offer, so switching it on again breaks no cache.
    skilled.set(
      session,
      skills.some(({ unavailable }) => !unavailable),
    );
    // A child may have been given only some of its parent's tools.
    return canLoadSkills(session.tools) ? skills : skills.filter(({ state }) => state !== "listed");
  }

  function hasSkills(session: SessionContext): boolean {
    if (!skilled.has(session) && session.parent) return hasSkills(session.parent);
    if (!skilled.has(session)) findSkills(session, site(session));
    return skilled.get(session) === true;
  }

  async function render(session: SessionContext, parts: Draft, skills: readonly ChatSkill[]): Promise<Prompt> {
    const window = skills.length > 0 ? (await session.describeModel()).window : null;
    const started = promptRecord(session.state)?.started ?? session.info.createdAt;
    return renderPrompt(parts, { skills, window, started, tools: session.tools.map(({ name }) => name) });
  }

  async function system(session: SessionContext): Promise<string> {
    await options.rereadFrame?.().catch((error: unknown) => warn(session, messageOf(error)));
    const { state } = session;
    const parts = draft(session);
    const skills = findSkills(session, parts.site);
    const paths = new Set([...(pending.get(session)?.paths ?? []), ...foldersInContext(session)]);
    // The first skill brings its tools, which refreshes the prefix anyway.
    const firstSkills = canLoadSkills(session.tools) && !canLoadSkills(state.tools);
    const stands = !firstSkills && standingRecord(session, parts)?.shownBy.every((label) => inContext(session, label));
    pending.set(session, { paths, ...(stands && { skills }) });
    if (stands) return state.system;
    const prompt = await render(session, parts, skills);
    const bare = parts.sources.length + skills.length === 0 && parts.frame.template === undefined;
    if (!bare || promptRecord(state)) await session.append(entriesOf(session, prompt));
    return prompt.system;
  }

  const saving = createSequence();
  const memory: MemoryHost = {
    siteOf: site,
    keepingPrompt(session, label, change) {
      // Calls may run together, and each has to find the record that the one before it left.
      return saving.run(async () => {
        const before = draft(session);
        const bare = promptRecord(session.state) ? undefined : await render(session, before, []);
        const record = bare?.system === session.state.system ? bare.record : standingRecord(session, before);
        const result = change();
        const { basis } = draft(session);
        // Without a record that stood, something else has changed too, and the next turn refreshes the prompt.
        if (!record || basis === record.basis) return result;
        const shownBy = label ? [...record.shownBy, label] : record.shownBy;
        await session.append([{ type: "fact", kind: PROMPT_RECORD, data: { ...record, basis, shownBy } }]);
        return result;
      });
    },
  };

  const reload: Command = defineCommand({
    name: "reload",
    description: "Read the instruction files, skills and memory again.",
    async run(_args, { session, cwd }) {
      const problems = new Set<string>();
      await options.rereadFrame?.().catch((error: unknown) => problems.add(messageOf(error)));
      const where = siteOf(options, cwd, (problem) => problems.add(problem));
      const prompt = await render(session, draft(session, where), findSkills(session, where));
      const changed = prompt.system !== session.state.system;
      const setup = { type: "setup" as const, system: prompt.system, tools: session.tools.map(specOf) };
      await session.append([...entriesOf(session, prompt), ...(changed ? [setup] : [])]);
      await announceFolders(where, session, foldersInContext(session));
      const files = loadedFiles(session.state);
      const lines = files.map(({ path, tokens }) => `  ${path}  ${tokens} tokens`);
      const head = files.length > 0 ? "Loaded:" : "There are no instruction files, skills or memories to load.";
      return { text: [head, ...lines, ...problems].join("\n"), data: { changed, files, problems: [...problems] } };
    },
  });

  function onSwitched(session: SessionContext): void {
    const waiting = pendingOf(session);
    if (waiting) waiting.skills = "changed";
  }

  const hasMemory = (settings.workspace_dir ?? options.dataDir) !== undefined;
  const feature: Feature = {
    tools: [...skillTools({ siteOf: site, hasSkills, onSwitched }), ...(hasMemory ? [memoryTool(memory)] : [])],
    commands: [reload, skillCommand(options), ...memoryCommands(memory)],
    aroundCall({ effects, context }, run) {
      const waiting = pendingOf(context.session);
      for (const path of pathsOf(effects, context.cwd)) waiting?.paths.add(path);
      return run();
    },
    async beforeRequest({ session }) {
      const waiting = pendingOf(session);
      if (!waiting || (!waiting.skills && waiting.paths.size === 0)) return;
      pending.set(session, { paths: new Set() });
      const where = site(session);
      const skills = waiting.skills === "changed" ? findSkills(session, where) : waiting.skills;
      if (skills) await announceSkills(session, skills, promptRecord(session.state)?.skills ?? {});
      await announceFolders(where, session, waiting.paths);
    },
  };

  async function beforeCompaction(session: SessionContext, signal: AbortSignal): Promise<void> {
    await dropOutdatedNotes(session);
    if (!settings.memory_flush_enabled || !hasMemory || isDryRun(options, session) || session.info.kind !== "main")
      return;
    try {
      await (await import("./memory/flush.ts")).flushMemory(memory, session, signal);
    } catch (error) {
      if (signal.aborted || hasCode(error, "journal")) throw error;
      warn(session, messageOf(error));
    }
  }

  return { feature, system, beforeCompaction, skillCommands: (cwd) => skillInvocations(options, cwd) };
}
