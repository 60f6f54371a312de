import { type Effect, type SessionContext, topOf } from "@cambium/protocol";
import { createSandboxes, type Sandboxes } from "./confinement.ts";
import type { Court } from "./court.ts";
import { partsOf } from "./effects.ts";
import { createGrants, type Grants } from "./grants.ts";
import { type Hearing, hear, hearConfined } from "./hearing.ts";
import { factOf } from "./lineage.ts";
import { APPROVAL_MODES, type ApprovalMode } from "./mode.ts";
import type { PolicyOptions } from "./options.ts";
import type { Part } from "./part.ts";
import { type Places, placesOf } from "./places.ts";
import { entriesOf, parseRule, type Rule, toolNamed } from "./rules.ts";

/** `{ mode }`, appended when a person changes the mode. */
export const APPROVAL_MODE = "approval_mode";

/** A bot has a directory for each of its chats. */
const KEPT_PLACES = 200;

/** Where a call is made. Without a session, only the configuration and the saved grants count. */
export interface Venue {
  cwd: string;
  door?: string | undefined;
  session?: SessionContext | undefined;
}

export interface Case extends Venue {
  name: string;
  effects: readonly Effect[] | undefined;
  /** A person typed it, so plan mode, which holds the model back, does not apply. */
  typed?: boolean;
  vouched?: boolean | undefined;
}

/** The mode, rules and grants in force, and what they make of a call. Hearing a call changes nothing. */
export interface Authority {
  grants: Grants;
  sandboxes: Sandboxes;
  places(cwd: string): Places;
  rules(venue: Venue): Rule[];
  mode(venue: Omit<Venue, "cwd">): ApprovalMode;
  setMode(session: SessionContext, mode: ApprovalMode): Promise<void>;
  isPlanning(session: SessionContext): boolean;
  hear(call: Case): Promise<Hearing & { parts: Part[]; noSandbox?: string }>;
}

export function createAuthority(options: PolicyOptions, isPlanning: Authority["isPlanning"]): Authority {
  const { settings } = options;
  const configured = entriesOf(settings.permissions).map(([text, verdict]) => parseRule(text, verdict, "permissions"));
  const dangerous = settings.dangerous_tools.map(toolNamed);
  const grants = createGrants(options.dirs?.data);
  const sandboxes = createSandboxes(options);
  const knownPlaces = new Map<string, Places>();

  function places(cwd: string): Places {
    const known = knownPlaces.get(cwd) ?? placesOf(cwd, options);
    knownPlaces.delete(cwd);
    knownPlaces.set(cwd, known);
    for (const oldest of knownPlaces.keys().take(Math.max(0, knownPlaces.size - KEPT_PLACES)))
      knownPlaces.delete(oldest);
    return known;
  }

  function rules({ cwd, session }: Venue): Rule[] {
    return [...configured, ...grants.rules(places(cwd).project, session)];
  }

  function defaultMode(door: string | undefined): ApprovalMode {
    return options.view || (!options.canAsk && door === "pipe") ? "sandbox" : "ask";
  }

  function mode({ session, door }: Omit<Venue, "cwd">): ApprovalMode {
    const top = session && topOf(session);
    const fact = top && factOf(top, APPROVAL_MODE);
    // A resumed session keeps the mode that was chosen in it, unless a flag or a file has since named another.
    const resumed = fact?.over === (settings.approval_mode ?? null) && APPROVAL_MODES.find((one) => one === fact.mode);
    return resumed || settings.approval_mode || defaultMode(door);
  }

  function courtFor(call: Case): Court {
    const { session } = call;
    const tool = toolNamed(call.name);
    const here = places(call.cwd);
    const planning = !call.typed && session !== undefined && isPlanning(session);
    const chosen = mode(call);
    const court = {
      tool,
      // A role stands in for approval, but not for the person whom `dangerous_tools` asks for.
      mode: call.vouched && chosen !== "deny" ? (dangerous.includes(tool) ? "ask" : "allow") : chosen,
      planning,
      dangerous: dangerous.includes(tool),
      rules: rules(call),
      places: here,
      roots: here.roots,
    };
    if (session?.info.kind !== "monitor") return court;
    // A monitor reads the project and nothing else, and its model may not be one that personal text can go to.
    return { ...court, mode: "deny", places: { ...here, denied: [...here.denied, ...here.personal] } };
  }

  return {
    grants,
    sandboxes,
    places,
    rules,
    mode,
    isPlanning,
    async setMode(session, next) {
      const data = { mode: next, over: settings.approval_mode ?? null };
      await topOf(session).append([{ type: "fact", kind: APPROVAL_MODE, data }], { sync: true });
    },
    async hear(call) {
      const court = courtFor(call);
      const parts = await partsOf(call.name, call.effects, court.places);
      if (court.mode !== "sandbox") {
        // By choosing `ask`, a clone must not get the commands that the user's rules allow out of the sandbox.
        const held = options.view || (options.untrustedMode && defaultMode(call.door) === "sandbox");
        const kept = held && parts.some((part) => part.byProgram);
        const confinement = kept ? await sandboxes.confinement(court.places, court.rules, call.session) : undefined;
        return { ...hear(parts, court), parts, sandbox: confinement?.bounds.sandbox };
      }
      // Reading and editing the project needs no sandbox, so it does not wait for one to be found.
      const plain = parts.some((part) => part.byProgram) ? undefined : hear(parts, court);
      if (plain?.verdict === "allow") return { ...plain, parts };
      const confinement = await sandboxes.confinement(court.places, court.rules, call.session);
      if (confinement) return { ...hearConfined(parts, call.effects ?? [], court, confinement), parts };
      return { ...hear(parts, { ...court, mode: "edits" }), parts, noSandbox: await sandboxes.absence() };
    },
  };
}
