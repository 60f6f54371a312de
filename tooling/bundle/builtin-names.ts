import { isBuiltin } from "node:module";
import type { Plugin } from "rolldown";

const PREFIX = "\0builtin:";

/**
 * Importing a built-in module reads every one of its exports, and many are getters that load more of Node: `node:util`
 * loads a diff library, `node:http` all of undici. Here each importer gets a module of its own, from which the bundler
 * drops the names that it does not use.
 */
export function builtinNames(): Plugin {
  return {
    name: "builtin-names",
    resolveId: {
      filter: { id: /^node:/ },
      handler: (id, importer, { kind }) =>
        kind === "import-statement" && isBuiltin(id) ? `${PREFIX}${id}?${importer}.names.js` : null,
    },
    load: {
      filter: { id: new RegExp(`^${PREFIX}`) },
      handler(id) {
        const builtin = id.slice(PREFIX.length, id.indexOf("?"));
        const whole = `globalThis.process.getBuiltinModule(${JSON.stringify(builtin)})`;
        const names = Object.keys(process.getBuiltinModule(builtin) ?? {}).filter((name) => name !== "default");
        const code = [
          `export default /* @__PURE__ */ ${whole};`,
          ...names.map(
            (name) => `const $${name} = /* @__PURE__ */ (() => ${whole}.${name})(); export { $${name} as ${name} };`,
          ),
        ];
        return { code: code.join("\n"), moduleSideEffects: false };
      },
    },
  };
}
