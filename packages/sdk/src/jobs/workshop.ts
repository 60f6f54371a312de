import { basename, dirname, join, relative, resolve } from "node:path";
import { createBudget, type OwnedSession } from "@cambium/core";
import type { JobSpec, Standing } from "@cambium/jobs";
import { checkoutOf, type Link, openLink, requireJob, runAttempt, type Workshop } from "@cambium/jobs/worker";
import { fileLocks } from "@cambium/journal";
import { APPROVAL_MODE, type ApprovalMode, PERSONAL_DATA, PLAN_MODE, SESSION_GRANTS } from "@cambium/policy";
import type { EntryBody, Feature, Journal, SessionContext } from "@cambium/protocol";
import type { SavedVariables } from "@cambium/tools/js";
import { changesOf } from "@cambium/tools/undo";
import { createHost, type Host } from "../host.ts";
import { type HostOptions, journalOf } from "../services.ts";
import type { Config } from "../settings.ts";
import type { Surroundings } from "../surroundings.ts";
import { isSelected } from "../tool-filter.ts";
import { runner } from "../wiring/shell.ts";
import type { Brief } from "./launch.ts";

const READING = ["read_file", "grep_files", "list_files", "recall"];

/** A worker's process from its first message to its end. */
export async function runWorker(brief: Brief): Promise<void> {
  const journal = await journalOf(brief);
  const job = await requireJob(journal, brief.id);
  const link = openLink(process, createBudget(job.spec.limits));
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const)
    process.on(signal, () => link.halt({ by: "person", sender: signal }));
  const closers: (() => Promise<void>)[] = [];
  try {
    const tools = job.spec.tools.filter((name) => brief.tools.includes(name));
    await runAttempt(workshopOf(brief, journal, link, closers), { ...job, spec: { ...job.spec, tools } });
  } finally {
    await Promise.all(closers.map((close) => close()));
    await journal.close();
  }
}

function workshopOf(brief: Brief, journal: Journal, link: Link, closers: (() => Promise<void>)[]): Workshop {
  const { values } = brief.config;
  const dataDir = brief.dirs?.data ?? "";
  let doer: SessionContext | undefined;

  /** Before each request and each call, the session takes on the conversation's standing and its limits. */
  async function hostFor(
    surroundings: Surroundings,
    options: HostOptions,
    under: (parents: Standing) => Standing,
  ): Promise<Host> {
    async function keepUp(session: SessionContext): Promise<void> {
      if (session.parent) return keepUp(session.parent);
      const { mode, planning, dryRun } = under(await link.check());
      const now = host.policy.status(session);
      const over = surroundings.config.values.approval_mode ?? null;
      const facts: EntryBody[] = [];
      if (now.mode !== mode) facts.push({ type: "fact", kind: APPROVAL_MODE, data: { mode, over } });
      if (now.planning !== planning) facts.push({ type: "fact", kind: PLAN_MODE, data: { on: planning } });
      if ((session.state.settings.dryRun ?? values.dry_run) !== dryRun)
        facts.push({ type: "settings", change: { dryRun } });
      if (facts.length > 0) await session.append(facts);
    }
    const host = await createHost(surroundings, {
      ...options,
      journal,
      budget: link.budget,
      plan: brief.standing.planning,
      features: [...(options.features ?? []), { beforeRequest: ({ session }) => keepUp(session) }],
      guard(usual) {
        const gate = options.guard?.(usual) ?? usual;
        return {
          ...gate,
          async decide(request) {
            if (request.call) await keepUp(request.session);
            return gate.decide(request);
          },
        };
      },
    });
    closers.push(host.close);
    await host.access.select({ flags: brief.options.model, saved: brief.model });
    return host;
  }

  return {
    journal,
    link,
    settings: values.jobs,
    lock: brief.options.holdsCheckout ? undefined : (file) => fileLocks(dirname(file))(basename(file)),
    lockFolder: join(dataDir, "locks"),
    scratch() {
      const keeper = runner(surroundingsAt(brief, brief.cwd, {}), () => []);
      closers.push(keeper.close);
      return keeper.scratch();
    },

    async openDoer(spec, feature, initial) {
      let saved: SavedVariables | Error | undefined;
      const surroundings = surroundingsAt(brief, spec.cwd, {
        ...limitsOf(spec, values),
        // An agent's policy chooses its tools.
        tools: spec.agent ? values.tools : spec.tools,
        approval_timeout_sec: spec.approvalTimeoutSec ?? values.approval_timeout_sec,
        approval_mode: brief.standing.mode as ApprovalMode,
        context_edit: { ...values.context_edit, ...spec.contextEdit, retain_turns: 0 },
        undo: { ...values.undo, snapshots: values.undo.snapshots || spec.review },
      });
      function onIncomplete(outcome: typeof saved): void {
        saved = outcome;
      }
      const paths = pathsOf(brief, spec, spec.cwd);
      const agents = spec.agent && (await (await import("../plans/seat.ts")).seatOf(surroundings, spec.agent));
      const features = [feature, ...narrowing(spec, feature), ...(agents?.features ?? [])];
      const options = { ...brief.options, ...agents, paths, features, js: { variables: { initial, onIncomplete } } };
      const host = await hostFor(surroundings, options, (standing) => standing);
      const session = await host.open({ key: spec.id, asSaved: true });
      const { context } = session;
      doer = context;
      // A continuation shares the history of the last attempt, and must not share what was allowed in it.
      if (context.state.facts[SESSION_GRANTS]) await context.append([{ type: "fact", kind: SESSION_GRANTS, data: {} }]);
      await session.start();
      const withholds = (path: string): boolean => host.policy.withholds(path, spec.cwd);
      return Object.assign(session, {
        variables() {
          if (saved instanceof Error) throw saved;
          return saved;
        },
        stopPrograms: host.runner.close,
        changes: () => changesOf(context, { dataDir, env: process.env }, withholds),
        withholds,
        async obstacle() {
          const { mode, planning, dryRun } = await link.check();
          if (dryRun) return "dry run is on";
          if (planning || mode === "deny") return planning ? "plan mode is on" : "the approval mode is deny";
          return host.policy.sandboxAbsence();
        },
      });
    },

    async openReviewer(spec, { cwd, canRun, system, feature }): Promise<OwnedSession> {
      const { provider, model, max_turns } = values.jobs.reviewer;
      const surroundings = surroundingsAt(brief, cwd, {
        ...limitsOf(spec, values),
        max_turns,
        tools: spec.tools.filter((name) => READING.includes(name) || (canRun && name === "bash")),
        approval_mode: "deny",
        sandbox: { ...values.sandbox, writable: [] },
        undo: { ...values.undo, snapshots: false },
        mcp_servers: {},
        mcp_config_path: undefined,
      });
      surroundings.config.mcpFile = undefined;
      // In a dry run it could neither read nor give its verdict, so there it only loses its shell.
      const under = ({ mode, planning, dryRun }: Standing): Standing => ({
        mode: canRun && mode !== "deny" && !dryRun ? "sandbox" : "deny",
        planning,
        dryRun: false,
      });
      const host = await hostFor(
        surroundings,
        { system, paths: pathsOf(brief, spec, cwd), features: [feature, ...narrowing(spec, feature)] },
        under,
      );
      const chosen = await host.access.select({ flags: { provider, model }, saved: spec.model });
      const { id } = await journal.create({ kind: "review", cwd, parent: { session: spec.id, call: null } });
      const personal = doer?.state.facts[PERSONAL_DATA];
      const owner = await journal.own(id);
      await owner.append([
        { type: "settings", change: { model: chosen, cwd } },
        ...(personal ? [{ type: "fact" as const, kind: PERSONAL_DATA, data: personal }] : []),
      ]);
      await owner.release();
      const session = await host.open({ key: id, asSaved: true });
      await session.start();
      return session;
    },
  };
}

/** The `tools` setting would leave it the tools that have no group, such as those of MCP servers. */
function narrowing({ only }: JobSpec, own: Feature): Feature[] {
  if (!only) return [];
  const kept = [...only, "recall", "edit_context", ...(own.tools ?? []).map(({ name }) => name)];
  return [{ offers: (tool) => isSelected(tool, kept) }];
}

/** The link keeps the limits. A cost limit is named here too, so that a model without a price is refused. */
function limitsOf({ limits }: JobSpec, values: Config): Partial<Config> {
  return { max_turns: limits.max_turns, max_cost: limits.max_cost ?? values.max_cost };
}

/** Paths mean what they mean to the program, also where `cwd` is in a worktree or a copy of the project. */
function pathsOf(brief: Brief, spec: JobSpec, cwd: string): HostOptions["paths"] {
  const of = checkoutOf(spec.project) ?? spec.project;
  const at = resolve(cwd, relative(spec.cwd, checkoutOf(spec.cwd) ?? spec.cwd));
  return { anchors: [brief.cwd, spec.project], allowedFrom: brief.cwd, twin: at === of ? undefined : { of, at } };
}

/** The program's configuration, for a session in `cwd`. */
function surroundingsAt(brief: Brief, cwd: string, changes: Partial<Config>): Surroundings {
  const config: Surroundings["config"] = {
    ...brief.config,
    // A worker's stderr is read as the reason that it failed.
    values: { ...brief.config.values, ...changes, trace: false },
    watched: () => [],
    reload: async () => config,
  };
  return { cwd, env: process.env, dirs: brief.dirs, config };
}
