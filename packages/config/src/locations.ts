import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { homeOf, resolvePath } from "@cambium/protocol";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where the user's configuration and Cambium's data are. */
export interface Dirs {
  config: string;
  data: string;
}

export function homeDirs(env: Environment): Dirs {
  if (env.CAMBIUM_HOME) {
    const home = resolvePath(process.cwd(), env.CAMBIUM_HOME);
    return { config: home, data: home };
  }
  // The XDG specification says to ignore a relative path.
  const base = (value: string | undefined, fallback: string): string =>
    value && isAbsolute(value) ? value : join(homeOf(env), fallback);
  return {
    config: join(base(env.XDG_CONFIG_HOME, ".config"), "cambium"),
    data: join(base(env.XDG_DATA_HOME, ".local/share"), "cambium"),
  };
}

/** The configuration files in a folder. Only the first is read. */
export function configFilesIn(folder: string): string[] {
  return ["config.json", "config.yaml", "config.yml"]
    .map((name) => join(folder, name))
    .filter((file) => existsSync(file));
}

/** A directory and those above it, up to its repository's root. Outside a repository, the directory alone. */
export function projectFolders(cwd: string): string[] {
  const folders = [resolve(cwd)];
  for (let folder = resolve(cwd); !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [resolve(cwd)];
    folders.push(dirname(folder));
  }
  return folders;
}

/** The nearest of the project's folders with a `.cambium` configuration. */
export function projectRoot(cwd: string, dirs: Dirs): string | undefined {
  return projectFolders(cwd).find(
    (folder) => join(folder, ".cambium") !== dirs.config && configFilesIn(join(folder, ".cambium")).length > 0,
  );
}
