import { resolve } from "node:path";
import {
  type Bounds,
  type Chat,
  type Decision,
  type Effect,
  type Gate,
  type GateRequest,
  messageOf,
  type SessionContext,
} from "@cambium/protocol";
import { forbidden, forbiddenProgram, type PermissionOptions } from "./permissions.ts";
import { adminReach, normalReach, type Reach, type ReachOptions } from "./reach.ts";
import { SUPERVISED_CHANNEL, standingOf } from "./standing.ts";

export interface GuardOptions extends PermissionOptions, ReachOptions {
  workspace: string;
  chatOf(session: SessionContext): Chat | undefined;
  folderOf(chat: Chat): string;
  /** Reads a line as the `bash` of an admin chat will, and throws if it cannot. */
  parseCommand(line: string): { argv: readonly [string, ...string[]]; directory: string | undefined; quoted: string };
  /** The sandbox for an allowed call whose files are under `root`, if it is to have one. */
  sandboxFor(request: GateRequest, root: string): Promise<Bounds["sandbox"]>;
}

const NOTHING: Bounds = { canRead: () => false, canWrite: () => false };

/** Puts the roles in front of the gate. They can only refuse: what they allow still has to pass its restrictions. */
export function guardByRole(gate: Gate, options: GuardOptions): Gate {
  async function decide(request: GateRequest): Promise<Decision> {
    const { session, origin } = request;
    const chat = options.chatOf(session);
    const standing = standingOf(origin, chat);
    if (standing === "operator") {
      const decision = await gate.decide(request);
      return origin.door === SUPERVISED_CHANNEL ? decision : unasked(decision, request);
    }

    const by = `${standing} role`;
    const refuse = (reason: string): Decision => ({ verdict: "deny", by, reason, bounds: NOTHING });
    if (!chat) return refuse("This conversation belongs to no chat.");
    const refusal = forbidden(request, standing, chat, options);
    if (refusal) return refuse(refusal);
    const reach =
      standing === "admin"
        ? adminReach(options.workspace, options)
        : normalReach(options.folderOf(chat), session, options);
    const judged = request.effects?.map((effect) => judge(effect, request, reach, options));
    const beyond = judged?.find((outcome) => typeof outcome === "string");
    if (beyond) return refuse(beyond);

    const effects = judged?.filter((outcome) => typeof outcome !== "string");
    const decision = unasked(await gate.decide({ ...request, effects, vouched: true }), request);
    if (decision.verdict === "deny") return decision;
    const { bounds } = decision;
    return {
      ...decision,
      by: decision.by === "allow mode" ? by : decision.by,
      bounds: {
        canRead: (path) => !reach.read(path) && bounds.canRead(path),
        canWrite: (path) => !reach.write(path) && bounds.canWrite(path),
        sandbox: (await options.sandboxFor(request, reach.root)) ?? bounds.sandbox,
      },
    };
  }
  return { ...gate, decide };
}

/** The effect as it will really happen, or the reason why it may not. */
function judge(effect: Effect, request: GateRequest, reach: Reach, options: GuardOptions): Effect | string {
  const { name, origin, session } = request;
  switch (effect.kind) {
    case "read":
    case "write":
      return reach[effect.kind](effect.path) ?? effect;
    case "consent":
      return origin.role === "admin" ? effect : effect.reason;
    case "code":
      return `${name} runs code, which only an operator in a Matrix room can do.`;
    case "command": {
      if (name !== "bash") return `${name} needs a shell, which only an operator in a Matrix room has.`;
      if (!options.settings.allow_shell) return "The shell is off. Whoever runs the bot can set allow_shell.";
      try {
        const { argv, directory = ".", quoted } = options.parseCommand(effect.command);
        const cwd = resolve(session.state.settings.cwd, directory);
        return (
          forbiddenProgram(argv[0], options.settings) ?? reach.read(cwd) ?? { kind: "command", command: quoted, cwd }
        );
      } catch (error) {
        return messageOf(error);
      }
    }
    default:
      return effect;
  }
}

/** A slash command keeps its question only for consent, which the admin who typed it has given. */
function unasked(decision: Decision, { call }: GateRequest): Decision {
  if (decision.verdict !== "ask" || (call === undefined && decision.by === "consent")) return decision;
  const reason = `${decision.reason} Nobody can be asked in this turn.`;
  return { verdict: "deny", by: decision.by, reason, bounds: NOTHING };
}
