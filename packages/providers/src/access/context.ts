import { basename, join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { createDirectory, type Directory } from "./directory.ts";
import type { Router } from "./route/router.ts";
import { createSecretStore, type SecretStore } from "./secret-store.ts";
import { type AccessOptions, given } from "./settings.ts";
import { readUserFile } from "./user-file.ts";

/** The options, with what the user's files add to them. */
export interface Context extends AccessOptions {
  directory: Directory;
  store: SecretStore | undefined;
  /** The `model` setting as the user, or a project that they trust, wrote it. */
  trustedModel: string | undefined;
}

export async function loadContext(options: AccessOptions): Promise<Context> {
  const { path, text } = readBesideConfig(options, "providers_file", "providers.json");
  return {
    ...options,
    directory: await createDirectory(path, text),
    store: options.dirs && createSecretStore(options.dirs.data),
    trustedModel: given(options.replacedModel ? await options.replacedModel() : options.settings.model),
  };
}

/** The route table, if the user keeps one. */
export async function loadRouter(options: AccessOptions): Promise<Router | undefined> {
  const { path, text } = readBesideConfig(options, "route_file", "route");
  if (!path || !text) return undefined;
  const { createRouter } = await import("./route/router.ts");
  const program = options.program ?? basename(process.argv[1] ?? process.argv0).replace(/\.[cm]?[jt]s$/, "");
  return createRouter(text, { path, program, home: options.env.HOME });
}

function readBesideConfig(
  { settings, dirs }: AccessOptions,
  key: "providers_file" | "route_file",
  name: string,
): { path: string | undefined; text: string | undefined } {
  const named = given(settings[key]);
  const path = named ?? (dirs && join(dirs.config, name));
  const text = path && readUserFile(path);
  if (named && text === undefined) {
    throw new CambiumError("config", `${key} names ${named}, which does not exist. Create it or remove the key.`);
  }
  return { path, text };
}
