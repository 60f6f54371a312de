import { type Bounds, defineCommand, type Feature, type Gate, type SessionContext } from "@cambium/protocol";
import { createAuthority, type Venue } from "./authority.ts";
import type { Explanation } from "./explain.ts";
import { createGate } from "./gate.ts";
import type { ApprovalMode } from "./mode.ts";
import type { PolicyOptions } from "./options.ts";
import { covering } from "./places.ts";
import { createPlanMode } from "./plan.ts";
import { NETWORK } from "./rule-match.ts";
import { parseRule } from "./rules.ts";
import { createSupervisors, type Supervisors } from "./supervision.ts";
import { tasksCommand, updateTasks } from "./tasks.ts";

export interface Policy {
  gate: Required<Gate>;
  /** Plan mode, the task list and `/permissions`. */
  feature: Feature;
  /** What a status line shows. A door changes the mode by submitting `/permissions mode next`, or a mode's name. */
  status(session: SessionContext, door?: string): { mode: ApprovalMode; planning: boolean };
  /** Says which rule decides a call, such as `git push` or `write_file docs/a.md`, without making it. */
  explain(call: string, venue: Venue): Promise<Explanation>;
  /** Whether a file, its links resolved, is denied, personal or a credential, and so must stay out of a prompt. */
  withholds(path: string, cwd: string): boolean;
  /** The sandbox that a turn's commands run in: none outside `sandbox` mode, or where the machine has none. */
  sandboxOf(session: SessionContext): Promise<Bounds["sandbox"]>;
  /** A sandbox around `directory` whatever the mode, if the machine has one. `online` adds the network to its grants. */
  sandboxAt(session: SessionContext, directory: string, online: boolean): Promise<Bounds["sandbox"]>;
  /** Puts a conversation under the monitor, for a run that nobody attends. */
  supervise: Supervisors["supervise"];
  /** Why there is no sandbox on this machine, or `undefined` when there is one. */
  sandboxAbsence(): Promise<string | undefined>;
}

export function createPolicy(options: PolicyOptions): Policy {
  const plan = createPlanMode(options);
  const authority = createAuthority(options, plan.isOn);
  const supervisors = createSupervisors(options);
  const { beforeCall, ...gate } = createGate(authority, options, supervisors);

  const permissions = defineCommand({
    name: "permissions",
    usage: "[mode|allow|grant|revoke|explain …]",
    description: [
      "Show or change the approval mode, rules and sandbox grants.",
      "mode NAME                ask, edits, review, sandbox, allow or deny",
      "allow RULE [--session]   such as bash(npm test*), for this project",
      "grant network | directory DIR | command PATTERN [--session]   widens the sandbox",
      "revoke RULE | all",
      "explain CALL             such as: git push, or write_file docs/a.md",
    ].join("\n"),
    immediate: true,
    effects: (args) => (/^(mode)?$/i.test(args) ? [] : [{ kind: "consent", reason: "Only an operator can do that." }]),
    run: async (args, context) => (await import("./permissions-command.ts")).runPermissions(authority, args, context),
  });

  return {
    gate,
    feature: {
      ...plan.feature,
      tools: [...(plan.feature.tools ?? []), updateTasks],
      commands: [...(plan.feature.commands ?? []), permissions, tasksCommand],
      async aroundCall({ context }, run) {
        await beforeCall(context.session, context.call);
        return run();
      },
    },
    status: (session, door) => ({ mode: authority.mode({ session, door }), planning: plan.isOn(session) }),
    explain: async (call, venue) => (await import("./explain.ts")).explain(authority, call, venue),
    withholds(path, cwd) {
      const { isCredential, denied, deniedByRule, personal } = authority.places(cwd);
      const location = { written: path, real: path };
      return isCredential(location) || covering([...denied, ...deniedByRule.read, ...personal], location) !== undefined;
    },
    async sandboxOf(session) {
      const { settings, turn } = session.state;
      const venue = { session, cwd: settings.cwd, door: turn?.origin.door };
      if (authority.mode(venue) !== "sandbox") return undefined;
      const { sandboxes, places, rules } = authority;
      return (await sandboxes.confinement(places(venue.cwd), rules(venue), session))?.bounds.sandbox;
    },
    async sandboxAt(session, cwd, online) {
      const { sandboxes, places, rules } = authority;
      const network = online ? [parseRule(NETWORK, "allow", "session")] : [];
      return (await sandboxes.confinement(places(cwd), [...rules({ session, cwd }), ...network], session))?.bounds
        .sandbox;
    },
    supervise: supervisors.supervise,
    sandboxAbsence: authority.sandboxes.absence,
  };
}
