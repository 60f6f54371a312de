import { join } from "node:path";
import { type Bounds, CambiumError, isWithin, type SessionContext, topOf } from "@cambium/protocol";
import { isCredentialAnywhere } from "./credentials.ts";
import type { PolicyOptions } from "./options.ts";
import type { PathPattern } from "./paths.ts";
import { isAllowed, type Places } from "./places.ts";
import { DIRECTORY, NETWORK } from "./rule-match.ts";
import type { Rule } from "./rules.ts";

export interface Confinement {
  bounds: Required<Bounds>;
  /** The project's roots and the granted directories. */
  roots: string[];
  network: boolean;
}

export interface Sandboxes {
  /** Why there is no sandbox here, if there is none. */
  absence(): Promise<string | undefined>;
  /** The sandbox that the settings and grants describe. */
  confinement(
    places: Places,
    rules: readonly Rule[],
    session: SessionContext | undefined,
  ): Promise<Confinement | undefined>;
}

const NO_SCRATCH = "This session was given no directory for the sandbox's home.";

/** The patterns that one mount can stand for. */
function wholeTrees(patterns: readonly PathPattern[]): string[] {
  return patterns.flatMap(({ base, glob = "**" }) => (glob === "**" ? [base] : []));
}

export function createSandboxes({ env, dirs, scratch, settings, view }: PolicyOptions): Sandboxes {
  // Each conversation has a private home and temp of its own.
  const bySession = new WeakMap<SessionContext | Places, Map<string, Confinement>>();
  return {
    async absence() {
      if (!scratch) return NO_SCRATCH;
      const detection = await (await import("./sandbox/index.ts")).detectSandbox(env);
      return detection.backend ? undefined : detection.reason;
    },
    async confinement(places, rules, session) {
      const top = session && topOf(session);
      const known = bySession.get(top ?? places) ?? new Map<string, Confinement>();
      bySession.set(top ?? places, known);
      const granted = (tool: string, verdict: Rule["verdict"]): Rule[] =>
        rules.filter((rule) => rule.tool === tool && rule.verdict === verdict);
      const pathsOf = (some: Rule[]): PathPattern[] =>
        some.flatMap(({ pattern, verdict }) =>
          pattern ? (verdict === "allow" ? places.pattern(pattern) : places.restriction(pattern)) : [],
        );
      const network =
        (settings.sandbox.network || granted(NETWORK, "allow").length > 0) && granted(NETWORK, "deny").length === 0;
      const withheld = pathsOf(granted(DIRECTORY, "deny"));
      const directories = [...settings.sandbox.writable.map(places.pattern), ...pathsOf(granted(DIRECTORY, "allow"))]
        .filter(({ base, glob = "**" }) => glob === "**" && !withheld.some(({ covers }) => covers(base)))
        .map(({ base }) => base);
      const key = JSON.stringify([places.project, directories, network]);
      if (known.has(key)) return known.get(key);

      const { createSandbox, detectSandbox } = await import("./sandbox/index.ts");
      const { backend } = await detectSandbox(env);
      if (view && (backend?.kind !== "bubblewrap" || !scratch))
        throw new CambiumError("config", "A session with a view of its own runs programs only under bubblewrap.");
      if (!backend || !scratch) return undefined;
      const roots = [...places.roots, ...(view ? [] : directories)];
      // A mount cannot tell a read that was announced from one that was not, so personal paths are left out too.
      const unseen = [...places.denied, ...places.personal, ...places.deniedByRule.read];
      // A skill's scripts have to be seen to be run.
      const skillsIn = (folders: readonly string[]): string[] =>
        folders
          .map((folder) => join(folder, "skills"))
          .filter((path) => !unseen.some(({ covers }) => covers(path)) && isAllowed(places, path, false));
      const agentHomes = dirs
        ? [
            env.CLAUDE_CONFIG_DIR || join(places.home, ".claude"),
            env.CODEX_HOME || join(places.home, ".codex"),
            join(places.home, ".agents"),
            join(places.home, ".cursor"),
          ]
        : [];
      const bounds = createSandbox({
        backend,
        env,
        project: places.project,
        directory: () => scratch(top),
        ...(view
          ? { view }
          : {
              writable: roots.slice(1),
              readable: [...settings.sandbox.readable, ...skillsIn(agentHomes)],
              exempt: skillsIn(places.own),
            }),
        variables: settings.sandbox.variables,
        network,
        frozen: wholeTrees(places.deniedByRule.write),
        hidden: [...wholeTrees(unseen), ...places.credentials, ...places.own],
        hides: (path) =>
          isCredentialAnywhere(path) ||
          unseen.some(({ covers }) => covers(path)) ||
          (places.own.includes(places.project) && places.isCredential({ written: path, real: path })) ||
          (roots.some((root) => isWithin(root, path)) && !isAllowed(places, path, true)),
      });
      known.set(key, { bounds, roots, network });
      return known.get(key);
    },
  };
}
