import {
  type Decision,
  type Gate,
  type GateRequest,
  hasCode,
  messageOf,
  type SessionContext,
  topOf,
} from "@cambium/protocol";
import type { Authority } from "./authority.ts";
import { boundsOf, NOTHING } from "./bounds.ts";
import type { Hearing } from "./hearing.ts";
import { CREDENTIAL_PATH } from "./judge.ts";
import { personalPathOf } from "./judge-paths.ts";
import type { Mask } from "./masking/mask.ts";
import type { PolicyOptions } from "./options.ts";
import type { Part } from "./part.ts";
import { markPersonal } from "./personal.ts";
import { type Supervisors, supervisedVerdict } from "./supervision.ts";

type Outcome = Omit<Decision, "bounds">;

export interface PolicyGate extends Required<Gate> {
  /** Records what follows from a call having been approved, which `decide` cannot know yet. */
  beforeCall(session: SessionContext, call: string): Promise<void>;
}

export function createGate(authority: Authority, options: PolicyOptions, supervisors: Supervisors): PolicyGate {
  let mask: Mask | undefined;
  const warned = new WeakSet<SessionContext>();
  const awaited = new WeakMap<SessionContext, { call: string | undefined; approved(): Promise<void> }>();

  async function settle(
    request: GateRequest,
    { verdict, by, reason, hint, remember, rulings }: Hearing,
    typed: boolean,
  ): Promise<Outcome> {
    if (verdict === "deny") return { verdict, by, reason, hint };
    const consent = request.effects?.find((effect) => effect.kind === "consent");
    if (consent) return { verdict: "ask", by: "consent", reason: consent.reason };
    if (verdict === "allow") return { verdict, by, reason };

    // The preview of a write to a credential file shows what the file holds.
    const previewsSecret = by === CREDENTIAL_PATH && request.effects?.some(({ kind }) => kind === "write");
    mask ??= (await import("./masking/mask.ts")).createMask(options);
    const localOnly = previewsSecret || mask.holdsCredential(request.arguments) || undefined;
    const individual = rulings.some((ruling) => ruling.by === CREDENTIAL_PATH) || undefined;
    const question: Outcome = { verdict: "ask", by, reason, hint, remember, localOnly, individual };
    if (verdict === "ask" || localOnly || typed) return question;

    const ruling = await (await import("./monitor.ts")).consultMonitor(request, options);
    if (ruling.verdict === "pass")
      return { ...question, reason: `${reason} The monitor passed it on. ${ruling.reason}` };
    const approved = ruling.verdict === "approve";
    return {
      verdict: approved ? "allow" : "deny",
      by: "monitor",
      reason: `The monitor ${approved ? "approved" : "refused"} it. ${ruling.reason}`,
    };
  }

  return {
    async decide(request) {
      const { name, effects, origin, session, vouched } = request;
      const typed = name.startsWith("/") && origin.role === "admin";
      const hearing = await authority.hear({
        name,
        effects,
        session,
        typed,
        vouched,
        door: origin.door,
        cwd: session.state.settings.cwd,
      });
      const { parts, court, sandbox, noSandbox } = hearing;
      // A slash command is no part of a run, whoever types it.
      const supervisor = request.call === undefined ? undefined : supervisors.of(session);
      const outcome = await settle(
        request,
        supervisor ? { ...hearing, ...supervisedVerdict(hearing, supervisor) } : hearing,
        typed,
      );
      if (supervisor && outcome.verdict === "ask") {
        supervisor.onBlocked(`${name} needs a person. ${outcome.reason}`);
        return { ...outcome, verdict: "deny", bounds: NOTHING };
      }
      if (outcome.verdict === "deny") return { ...outcome, bounds: NOTHING };

      if (noSandbox && parts.some((part) => part.byProgram)) {
        if (outcome.verdict === "ask") outcome.reason += " There is no sandbox to run it in.";
        const text = `There is no sandbox here, so commands need approval instead. ${noSandbox}`;
        if (!warned.has(topOf(session))) topOf(session).emit({ type: "notice", level: "warning", text });
        warned.add(topOf(session));
      }

      // The sandbox holds no personal path.
      const personal = sandbox ? undefined : personalPathOf(parts, court.places);
      const hosts = newHostsOf(hearing);
      const approved = async (): Promise<void> => {
        if (personal) await markPersonal(session, personal);
        if (hosts.length > 0)
          await authority.grants.add({ project: court.places.project, session }, "session", "answered", hosts);
      };
      if (outcome.verdict === "allow" || typed) await approved();
      else awaited.set(session, { call: request.call, approved });
      return { ...outcome, bounds: { ...boundsOf(parts, court), ...(sandbox && { sandbox }) } };
    },

    async remember({ session }, { remember = [] }, scope) {
      const { project } = authority.places(session.state.settings.cwd);
      try {
        await authority.grants.add({ project, session }, scope, "answered", remember);
      } catch (error) {
        if (hasCode(error, "journal")) throw error;
        session.emit({
          type: "notice",
          level: "warning",
          text: `${messageOf(error)} The answer holds for this session.`,
        });
        await authority.grants.add({ project, session }, "session", "answered", remember);
      }
    },

    async beforeCall(session, call) {
      const waiting = awaited.get(session);
      if (waiting?.call === call) await waiting.approved();
    },
  };
}

/** Only the first request to a host needs approval, unless a rule asks for every one. */
function newHostsOf({ parts, rulings, court }: Hearing & { parts: Part[] }): string[] {
  return rulings.flatMap(
    ({ by, remember }, at) => (parts[at]?.kind === "host" && by === `${court.mode} mode` && remember) || [],
  );
}
