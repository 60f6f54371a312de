import type { Plugin } from "rolldown";

/**
 * better-sqlite3's thirteen scripts are bundled, and look for their addon in the installed package. Scripts and addon
 * must be of one version, so the manifests pin it.
 */
export function sqliteAddon(): Plugin {
  return {
    name: "sqlite-addon",
    transform: {
      filter: { id: /node_modules[\\/]better-sqlite3[\\/]lib[\\/]binding\.js$/ },
      handler: (code) =>
        `let lib; const libFolder = () => (lib ??= path.dirname(require.resolve("better-sqlite3")));` +
        code.replaceAll("__dirname", "libFolder()"),
    },
  };
}
