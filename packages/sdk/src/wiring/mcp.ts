import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseConfig, projectFolders, readMcpFile, trustWarnings } from "@cambium/config";
import { agentHomes } from "@cambium/instructions";
import { createMcp, importServers, type Mcp, mcpSettings, type Shelf, type Sources } from "@cambium/mcp";
import { type Feature, setting } from "@cambium/protocol";
import * as z from "zod";
import type { Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

export const settings = {
  ...mcpSettings,
  port: setting(z.int().min(0).max(65_535).default(7850), {
    description: "Where cambium serve --port listens when it is given no number.",
    project: "never",
  }),
  serve_token: setting(z.string().min(16).or(z.string().startsWith("$")).optional(), {
    description: "The token of cambium serve --port. Without it, each run makes one and prints it.",
    project: "never",
    secret: true,
  }),
};

const clients = new WeakMap<Services["runner"], Mcp>();
const signIn = (): Promise<typeof import("@cambium/providers/sign-in")> => import("@cambium/providers/sign-in");

/** A host's MCP client, for its status and for a reload. */
export function mcpOf({ runner }: Pick<Services, "runner">): Mcp | undefined {
  return clients.get(runner);
}

export async function features(services: Services): Promise<Feature[]> {
  const { config, cwd, env, dirs, runner, options } = services;
  const mcp = await createMcp({
    sources: await sourcesOf(services, config),
    reread: async () => sourcesOf(services, await config.reload()),
    env,
    // A server is the user's own program: the gate judges the calls to it, and no sandbox confines it.
    exec: runner.exec({ cwd, bounds: { canRead: () => true, canWrite: () => true } }),
    eager: options.canAsk,
    catalogues: dirs && shelfIn(join(dirs.data, "mcp")),
    signIns: dirs && shelfIn(join(dirs.data, "secrets", "mcp")),
    browser: {
      listen: async (state, redirectUri) => (await signIn()).listenForCallback(state, redirectUri),
      open: (url) => void signIn().then(({ showInBrowser }) => showInBrowser(url)),
    },
    onSecret: (secret) => void (config.secrets.includes(secret) || config.secrets.push(secret)),
  });
  clients.set(runner, mcp);
  return [mcp.feature];
}

async function sourcesOf(
  { cwd, env, options, config: started }: Services,
  config: Surroundings["config"],
): Promise<Sources> {
  const { values, mcpFile, project, withheld, sources } = config;
  const workspace = started.values.workspace_dir;
  // A bot's workspace is its user's own, and only an admin can write this file there.
  const inWorkspace = options.guests && workspace ? [join(workspace, ".mcp.json")] : [];
  const own = values.mcp_config_path ?? inWorkspace.find(existsSync);
  const fromProject = project !== undefined && sources.get("mcp_servers") === project.file;
  const waiting = new Map([...withheld].filter(([key]) => key === "mcp_servers"));
  return {
    settings: values,
    cwd: fromProject ? project.root : cwd,
    file: own ? await readMcpFile(own, () => true) : mcpFile,
    imported: await importServers({
      agents: options.importServers && values.mcp_enabled ? values.mcp_import : [],
      env,
      homes: agentHomes(env),
      folders: [cwd, ...projectFolders(cwd).slice(1)],
      trusted: project?.trusted === true,
      parseJson: (text) => parseConfig("mcp.json", text),
    }),
    withheld: trustWarnings({ project, withheld: waiting, mcpFile }),
    watched: [...config.watched(), ...(values.mcp_config_path ? [values.mcp_config_path] : inWorkspace)],
  };
}

function shelfIn(folder: string): Shelf {
  return {
    read(key) {
      try {
        return readFileSync(join(folder, key), "utf8");
      } catch {
        return undefined;
      }
    },
    write: async (key, text) => (await signIn()).writePrivateFile(join(folder, key), text),
    lock: async (key, work) => (await signIn()).withFileLock(join(folder, `${key}.lock`), work),
  };
}
