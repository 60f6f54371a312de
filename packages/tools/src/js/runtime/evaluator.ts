import { AsyncLocalStorage } from "node:async_hooks";
import { Console } from "node:console";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import { CELL_PREFIX, type CellSource, explain, explainSyntax } from "./explain.ts";
import type { Cell, Outcome, Setup } from "./messages.ts";
import { createModules, type Modules } from "./modules.ts";
import { type Rewritten, RUNTIME, rewrite } from "./rewrite.ts";
import { createScope } from "./scope.ts";
import { clip, describeVariables, printWithin, summarise } from "./summary.ts";
import { type Compiled, toJavaScript } from "./typescript.ts";

export interface Evaluator {
  readonly console: Console;
  /** Never rejects. */
  run(cell: Cell): Promise<Outcome>;
  /** Abandons the run in progress, which goes no further than its next `await`, and says what is left. */
  interrupt(): Outcome;
  explain(error: unknown): string;
  close(): void;
}

interface Attempt {
  cell: Cell;
  abandoned: boolean;
  /** Names that this run brought into being. */
  created: string[];
  settle(outcome: Outcome): void;
}

/** A value printed whole, where handles are off, still has to fit in memory and in the journal. */
const MAX_PRINTED = 2_000_000;

/** Runs cells against one set of variables. `shared` is given inside a host, and holds the host's objects. */
export function createEvaluator(
  setup: Setup,
  print: (text: string) => void,
  shared?: Record<string, unknown>,
): Evaluator {
  const { cwd, libpath, limits } = setup;
  let printed = false;
  const write = (text: string): void => {
    printed = true;
    print(text);
  };
  const sink = { write } as unknown as NodeJS.WritableStream;
  const console = new Console({ stdout: sink, ignoreErrors: false, colorMode: false, inspectOptions: { depth: 4 } });
  const modules = createModules(cwd, libpath);
  const sources = new Map<string, CellSource>();
  const attempts = new AsyncLocalStorage<Attempt>();
  let current: Attempt | undefined;

  const given = {
    console,
    require: modules.require,
    __dirname: cwd,
    setTimeout: abandonable(setTimeout, attempts),
    setInterval: abandonable(setInterval, attempts),
    ...(limits.enabled && { workspace: (): string => describeVariables(scope.names(), scope.get, limits) }),
  };
  const scope = createScope(Object.keys(given), shared);
  const runtime = {
    shadows: scope.shadows,
    set: scope.set,
    import: modules.import,
    bindings: (specifier: string, names: string[]) => importBindings(modules, specifier, names),
    meta: { url: pathToFileURL(modules.filename).href, filename: modules.filename, dirname: cwd },
    named: (value: unknown, name: string) => Object.defineProperty(value, "name", { value: name }),
    async resume(awaited: unknown): Promise<unknown> {
      const attempt = attempts.getStore();
      try {
        return await awaited;
      } finally {
        if (attempt?.abandoned) await new Promise(() => {});
      }
    },
  };

  function compile({ label, code }: Cell, { source, typed, mentioned }: Rewritten): () => Promise<unknown> {
    const shadowed = shared || Object.keys(scope.shadows).some((name) => mentioned.has(name));
    const build = (compiled: Compiled): (() => Promise<unknown>) => {
      const body = `${shadowed ? `with (${RUNTIME}.shadows) ` : ""}return ${compiled.code.trimStart()}`;
      const made = compileFunction(body, [RUNTIME, ...Object.keys(given)], { filename: CELL_PREFIX + label });
      sources.set(label, { lines: code.split("\n"), lineOf: compiled.lineOf });
      return made(runtime, ...Object.values(given));
    };
    try {
      // The compiler takes a while to load, and most code has no types.
      if (!typed) return build({ code: source, lineOf: (line) => line });
    } catch {
      // It may have TypeScript's modifiers, such as `private`, and no types.
    }
    return build(toJavaScript(source));
  }

  async function evaluate(attempt: Attempt): Promise<Outcome> {
    const { cell } = attempt;
    if (cell.carry) {
      const { restoreVariables, saveVariables } = await import("./carry.ts");
      if (cell.carry === "restore") restoreVariables(scope, cell.code);
      return { ok: true, text: cell.carry === "save" ? saveVariables(scope) : "" };
    }
    let start: () => Promise<unknown>;
    let rewritten: Rewritten;
    printed = false;
    try {
      rewritten = rewrite(cell.code);
      scope.refresh();
      // Inside a host, assigning to an undeclared name would otherwise create a global of the host's.
      const strays = shared ? [...rewritten.assigned].filter((name) => !(name in globalThis)) : [];
      attempt.created = [...rewritten.declared, ...strays].filter((name) => !scope.has(name));
      for (const name of attempt.created) scope.set(name, undefined);
      start = compile(cell, rewritten);
    } catch (error) {
      return { ok: false, text: explainSyntax(error, cell.code) };
    }
    try {
      // Started from a promise, so that stack traces do not begin with the frames of whatever called this.
      const value = await runtime.resume(Promise.resolve().then(start));
      if (value instanceof Error) return { ok: true, text: explain(value, cwd, sources) };
      if (value !== undefined) return { ok: true, text: present(value, cell) };
      const { declared, valued } = rewritten;
      if (!cell.lasting || !limits.enabled || declared.length === 0) return { ok: true, text: "" };
      const nothing = valued && !printed ? " The last expression is undefined." : "";
      return { ok: true, text: `Defined ${listed(declared)}.${nothing}` };
    } catch (error) {
      return { ok: false, text: explain(error, cwd, sources) };
    }
  }

  function present(value: unknown, { label, room, lasting }: Cell): string {
    if (!lasting || !limits.enabled || !limits.capture_results) {
      return (
        printWithin(value, MAX_PRINTED) ?? `Too large to print: ${summarise(value, limits.max_object_summary_chars)}`
      );
    }
    const length = Math.min(limits.max_result_size, limits.budget_chars, room);
    const whole = printWithin(value, length);
    if (whole !== undefined) return whole;
    scope.set(`$${label}`, value);
    const lead = `Large value, kept as $${label}: `;
    return lead + summarise(value, Math.min(limits.max_object_summary_chars, limits.budget_chars - lead.length));
  }

  /** A declaration that was never reached should not look as if it had been. */
  function dropUnassigned({ created }: Attempt): void {
    for (const name of created) if (scope.get(name) === undefined) scope.remove(name);
  }

  function listed(names: readonly string[]): string {
    return clip([...new Set(names)].join(", "), Math.min(limits.max_object_summary_chars, limits.budget_chars - 50));
  }

  return {
    console,
    run: (cell) =>
      new Promise((settle) => {
        const attempt: Attempt = { cell, abandoned: false, created: [], settle };
        current = attempt;
        attempts
          .run(attempt, evaluate, attempt)
          .catch(() => ({ ok: false, text: "The code threw something that cannot be printed." }))
          .then((outcome) => {
            if (attempt.abandoned) return;
            if (!outcome.ok) dropUnassigned(attempt);
            settle(outcome);
          });
      }),
    interrupt() {
      if (current) dropUnassigned(current);
      const names = limits.enabled ? scope.names() : [];
      const kept = `The workspace keeps what was assigned so far${names.length > 0 ? `: ${listed(names)}` : ""}.`;
      const outcome = { ok: false, text: current?.cell.lasting ? kept : "", interrupted: true };
      if (current) current.abandoned = true;
      current?.settle(outcome);
      return outcome;
    },
    explain: (error) => explain(error, cwd, sources),
    close: modules.close,
  };
}

/** A timer function whose timers end with the run that set them, if that is interrupted. */
function abandonable(schedule: typeof setInterval, attempts: AsyncLocalStorage<Attempt>): typeof setInterval {
  return new Proxy(schedule, {
    apply(_target, _this, [callback, ...rest]) {
      const attempt = attempts.getStore();
      const guarded = (...given: unknown[]): unknown =>
        attempt?.abandoned ? clearTimeout(timer) : callback.apply(timer, given);
      const timer: NodeJS.Timeout = Reflect.apply(schedule, undefined, [
        typeof callback === "function" ? guarded : callback,
        ...rest,
      ]);
      return timer;
    },
  });
}

/** What an `import` statement binds, in order. `*` stands for the whole module. */
async function importBindings(modules: Modules, specifier: string, names: readonly string[]): Promise<unknown[]> {
  const namespace = await modules.import(specifier);
  // Node finds only some of a CommonJS module's names by itself.
  const commonJs: Record<string, unknown> = Object(namespace["module.exports"]);
  return names.map((name) => {
    if (name === "*") return namespace;
    if (name in namespace) return namespace[name];
    if (name in commonJs) return commonJs[name];
    const known = clip(Object.keys({ ...namespace, ...commonJs }).join(", "), 500) || "nothing";
    throw new SyntaxError(
      `"${specifier}" has no export "${name}" (for a type, use "import type"). It exports ${known}.`,
    );
  });
}
