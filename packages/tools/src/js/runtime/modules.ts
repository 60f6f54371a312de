import { readFileSync, statSync } from "node:fs";
import { createRequire, type LoadHookSync, type ResolveHookSync, registerHooks } from "node:module";
import { dirname, isAbsolute, join, resolve as resolvePath } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { compileFunction, constants } from "node:vm";
import { memberLibraries } from "./members.ts";
import { toJavaScript, withoutTypeImports, withoutWarnings } from "./typescript.ts";

export const VERSION_QUERY = "cambium";

const MODULE_SYNTAX = /^\s*(import|export)[\s{*"']/m;

type Namespace = Record<string, unknown>;

/** The project's modules, as workspace code sees them. */
export interface Modules {
  /** The file that the code is taken to be in. */
  readonly filename: string;
  readonly require: NodeJS.Require;
  import(specifier: string): Promise<Namespace>;
  close(): void;
}

// These mirror Node's module cache, which all workspaces inside one host share.
/** Each project file that was loaded, as it was then. */
const stamps = new Map<string, string>();
/** The source of each file that exists only to be required, by its path. */
const wrappers = new Map<string, string>();
let version = 0;

/**
 * Node never forgets an ES module, so once any loaded file of the project has changed, all of them are loaded under
 * a new URL. Packages and modules that workspace code did not reach, such as a host's own, are left alone.
 */
export function createModules(cwd: string, libpath: readonly string[]): Modules {
  const filename = join(cwd, "[workspace]");
  const base = pathToFileURL(filename).href;
  const nodeRequire = createRequire(filename);
  const nodeImport = compileFunction("return import(specifier)", ["specifier"], {
    filename,
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  });

  const isOurs = (url = ""): boolean => url === base || (url.startsWith("file:") && stamps.has(fileURLToPath(url)));

  function forgetIfEdited(): void {
    if (stamps.entries().every(([path, stamp]) => stamp === stampOf(path))) return;
    for (const path of stamps.keys()) {
      delete nodeRequire.cache[path];
      stamps.set(path, stampOf(path));
    }
    version++;
  }

  const resolve: ResolveHookSync = (specifier, context, next) => {
    if (wrappers.has(specifier)) return { url: pathToFileURL(specifier).href, format: "module", shortCircuit: true };
    if (!isOurs(context.parentURL)) return next(specifier, context);
    // The project's own files must not find what they would miss when they run for real.
    const libraries = (): string[] => [...libpath, ...(context.parentURL === base ? memberLibraries(cwd) : [])];
    const found = firstThatWorks(attempts(spellings(specifier), libraries, context, next));
    if (!found.url.startsWith("file:")) return found;
    const json = found.url.endsWith(".json") && { importAttributes: { type: "json" } };
    if (found.url.includes("/node_modules/")) return { ...found, ...json };
    const path = fileURLToPath(found.url);
    if (!stamps.has(path)) stamps.set(path, stampOf(path));
    const url = new URL(found.url);
    url.searchParams.set(VERSION_QUERY, String(version));
    return { ...found, ...json, url: url.href };
  };

  const load: LoadHookSync = (url, context, next) => {
    const wrapper = url.startsWith("file:") && wrappers.get(fileURLToPath(url));
    if (wrapper) return { format: "module", source: wrapper, shortCircuit: true };
    if (!isOurs(url) || !/\.m?ts(\?|$)/.test(url)) return next(url, context);
    const { code } = toJavaScript(readFileSync(new URL(url), "utf8"));
    const commonJs = !MODULE_SYNTAX.test(code) && /\b(module\.exports|exports\.|require\()/.test(code);
    return commonJs
      ? { format: "commonjs", source: code, shortCircuit: true }
      : { format: "module", source: withoutTypeImports(code), shortCircuit: true };
  };

  /** `require` caches an ES module by its path alone, so each version is reached through a file of its own. */
  function requireCurrent(specifier: string): unknown {
    const wanted = isAbsolute(specifier) || specifier.startsWith(".") ? resolvePath(cwd, specifier) : undefined;
    const path = wanted && spellings(wanted).find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
    if (!path || !/\.m?[jt]s$/.test(path) || !MODULE_SYNTAX.test(readFileSync(path, "utf8")))
      return nodeRequire(specifier);
    const wrapper = `${path}.${version}.mjs`;
    const source = `import * as all from ${JSON.stringify(pathToFileURL(path))}; const value = all["module.exports"] ?? all;`;
    wrappers.set(wrapper, `${source} export { value as "module.exports" };`);
    stamps.set(wrapper, stampOf(wrapper));
    return nodeRequire(wrapper);
  }

  // Hooks slow down every import in the process, so they wait until code imports something.
  let hooks: { deregister(): void } | undefined;
  function prepared<Result>(action: () => Result): Result {
    hooks ??= registerHooks({ resolve, load });
    forgetIfEdited();
    return withoutWarnings(action);
  }

  return {
    filename,
    require: Object.assign((specifier: string) => prepared(() => requireCurrent(specifier)), nodeRequire),
    import: async (specifier) => prepared(() => nodeImport(String(specifier))),
    close: () => hooks?.deregister(),
  };
}

/** A relative import as TypeScript and bundlers read it: the extension may be missing, or be that of the output. */
function spellings(specifier: string): string[] {
  if (!isAbsolute(specifier) && !/^(\.\.?(\/|$)|file:)/.test(specifier)) return [specifier];
  const endings = [".ts", ".js", ".mts", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];
  return [specifier, specifier.replace(/\.([cm]?)js$/, ".$1ts"), ...endings.map((ending) => specifier + ending)];
}

type Attempt = () => ReturnType<ResolveHookSync>;

function* attempts(
  specifiers: readonly string[],
  libraries: () => readonly string[],
  context: Parameters<ResolveHookSync>[1],
  next: Parameters<ResolveHookSync>[2],
): Generator<Attempt> {
  for (const specifier of specifiers) yield () => next(specifier, context);
  const [name = ""] = specifiers;
  for (const folder of specifiers.length === 1 ? libraries() : []) {
    const beside = join(dirname(folder), "[library]");
    const usual = folder.endsWith("node_modules");
    // A package that can only be imported is invisible to `require.resolve`.
    if (usual) yield () => next(name, { ...context, parentURL: pathToFileURL(beside).href });
    yield () => ({
      url: pathToFileURL(createRequire(beside).resolve(usual ? name : join(folder, name))).href,
      shortCircuit: true,
    });
  }
}

function firstThatWorks(attempts: Iterable<Attempt>): ReturnType<Attempt> {
  const errors: unknown[] = [];
  for (const attempt of attempts) {
    try {
      return attempt();
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors[0];
}

function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeNs}`;
}
