import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { type Bounds, isWithin, type Launch } from "@cambium/protocol";
import { realPath } from "../paths.ts";
import { withBubblewrap } from "./bubblewrap.ts";
import type { Backend } from "./detect.ts";
import { cleanEnvironment } from "./environment.ts";
import { createIndexSubstitute } from "./git-index.ts";
import { type Access, accessOf, type Grants, grantTo, layOut, makePrivatePlaces, type Rules } from "./layout.ts";
import { createLoopback, type Loopback } from "./loopback.ts";
import { between, insideAny } from "./paths.ts";
import { withSeatbelt } from "./seatbelt.ts";
import { createSurvey } from "./survey.ts";

export interface SandboxOptions extends Grants {
  /** Paths in the project or in a writable directory that stay read-only where they exist. */
  frozen?: readonly string[];
  backend: Backend;
  /** Hides by pattern. Programs lose what it matches in the project, its repository and the grants. */
  hides?: (path: string) => boolean;
  /** Environment variables to keep, besides the usual harmless ones. */
  variables?: readonly string[];
}

/** The bounds for programs and file tools alike. It looks at the disk when first used and remembers, so keep it. */
export function createSandbox(options: SandboxOptions): Required<Bounds> {
  const {
    backend,
    project,
    writable,
    readable,
    hidden,
    hides = () => false,
    network = false,
    variables = [],
    frozen = [],
  } = options;
  const layout = once(() => layOut(options));
  const places = once(() => makePrivatePlaces(options.directory()));
  const survey = once(() => createSurvey(layout().documents, hides));
  // A view brings its own home and temp.
  const privateRules = once(
    (): Rules =>
      options.view
        ? new Map()
        : new Map([
            [places().directory, "read"],
            [places().temp, "write"],
          ]),
  );
  const substituteIndex = once(() => {
    const { repository } = layout();
    return repository ? createIndexSubstitute(repository, places().directory) : () => undefined;
  });
  let loopback: Loopback | undefined;

  function access(path: string): Access {
    const real = realPath(resolve(path));
    const { rules, roots, documents } = layout();
    const granted = accessOf(rules, real);
    if (granted === "none") return accessOf(privateRules(), real);
    const isHidden = (each: string): boolean =>
      insideAny(each, documents) && !roots.some((root) => isWithin(each, root)) && hides(each);
    return [...between("/", real), real].some(isHidden) ? "none" : granted;
  }

  function readOnly(): string[] {
    const denied = frozen.map((path) => realPath(path)).filter((path) => !layout().roots.includes(path));
    return [...survey().repositories(), ...denied];
  }

  function confine(launch: Launch): Launch {
    const rules = new Map([...layout().rules, ...privateRules()]);
    for (const path of [launch.argv[0], ...(launch.reads ?? [])]) grantTo(rules, layout(), path);
    for (const path of survey()
      .hidden()
      .map((each) => realPath(each))) {
      // A link with a hidden name hides its target, but must not take the system or the project away.
      if (insideAny(path, layout().documents) && !layout().documents.includes(path)) rules.set(path, "none");
    }
    // After the hidden paths, since a read-only mount within one would show it again.
    for (const path of readOnly()) if (accessOf(rules, path) === "write") rules.set(path, "read");
    const cleaned = { ...launch, env: cleanEnvironment(launch, { variables, network }) };
    const confinement = { program: backend.program, layout: layout(), rules, places: places(), network };
    if (backend.kind === "seatbelt") return withSeatbelt(cleaned, confinement);
    if (launch.serves && !network) loopback ??= createLoopback(backend.program);
    const index = substituteIndex()([...rules.keys()].filter((path) => rules.get(path) === "none"));
    const visible = index && accessOf(rules, index.at) === "read";
    return withBubblewrap(cleaned, confinement, { loopback, index: visible ? index : undefined });
  }

  const identity = JSON.stringify([project, writable, readable, hidden, frozen, network, variables, options.view]);
  return {
    canRead: (path) => access(path) !== "none",
    canWrite: (path) => access(path) === "write" && !insideAny(realPath(resolve(path)), readOnly()),
    sandbox: { id: `${backend.kind}-${createHash("sha256").update(identity).digest("hex").slice(0, 12)}`, confine },
  };
}

function once<T extends object>(make: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= make();
    return value;
  };
}
