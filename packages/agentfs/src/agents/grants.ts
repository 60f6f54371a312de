import { isAbsolute, normalize } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { linesOf } from "../tree/files.ts";
import { isName } from "../tree/names.ts";

export interface Mount {
  /** On the host. */
  source: string;
  /** In the sandbox. */
  target: string;
  mode: "ro" | "rw";
}

/** `write` includes `read`. */
export type Access = "read" | "write";

/** In place of a tool's or a space's name. */
export const EVERY = "*";

/** What a `policy` file allows its agent. */
export interface Grants {
  /** Names of tools on the agent's path. `*` is all of them but `agent.update`, which must be named. */
  tools: string[];
  shared: { space: string; access: Access }[];
  /** Folders of the host within which its children may have mounts, besides its own mounts. */
  mountable: { source: string; access: Access }[];
}

export function allows(held: Access | undefined, wanted: Access): boolean {
  return held === "write" || held === wanted;
}

export function accessTo({ shared }: Pick<Grants, "shared">, name: string): Access | undefined {
  const grants = shared.filter(({ space }) => space === name || space === EVERY);
  return grants.some(({ access }) => access === "write") ? "write" : grants[0]?.access;
}

export function checkMount(source = "", target = "", mode = "", where = "--mount"): Mount {
  const valid = (path: string): boolean => isAbsolute(path) && !/\p{Cc}/u.test(path);
  const tidy = (path: string): string => normalize(path).replace(/(?<=.)\/$/, "");
  if (valid(source) && valid(target) && tidy(target) !== "/" && (mode === "ro" || mode === "rw"))
    return { source: tidy(source), target: tidy(target), mode };
  throw new CambiumError(
    "config",
    `${where}: expected SOURCE TARGET ro|rw, with two absolute paths and a target other than /, as in "/srv/docs /docs ro".`,
  );
}

/** A line is `SOURCE TARGET ro|rw`, parted by tabs, or by spaces where no path has any. */
export function parseMounts(content: string | undefined, path: string): Mount[] {
  return linesOf(content).map(({ text, line }) => {
    const [source, target, ...mode] = text.split(text.includes("\t") ? /\t+/ : / +/);
    return checkMount(source, target, mode.join(" "), `${path}:${line}`);
  });
}

export function formatMounts(mounts: readonly Mount[]): string {
  return mounts.map(({ source, target, mode }) => `${source}\t${target}\t${mode}\n`).join("");
}

/** A rule for another label grants nothing, so that several agents can link to one file. */
export function parseGrants(content: string | undefined, path: string, label: string): Grants {
  const grants: Grants = { tools: [], shared: [], mountable: [] };
  for (const { text, line } of linesOf(content)) {
    const [, subject, kind, name = "", access] =
      /^allow\s+(\S+)\s+(\w+):(\S+(?: +[^\s#]\S*)*?)\s+(\w+)(?:\s+#.*)?$/.exec(text) ?? [];
    if (kind === "tool" && access === "execute" && (name === EVERY || isName(name))) {
      if (subject === label) grants.tools.push(name);
    } else if (kind === "mount" && (access === "read" || access === "write") && isAbsolute(name)) {
      if (subject === label) grants.mountable.push({ source: normalize(name), access });
    } else if (kind === "shared" && (access === "read" || access === "write") && (name === EVERY || isName(name))) {
      if (subject !== label) continue;
      const earlier = grants.shared.find(({ space }) => space === name);
      if (!earlier) grants.shared.push({ space: name, access });
      else if (access === "write") earlier.access = access;
    } else {
      throw new CambiumError(
        "config",
        `${path}:${line}: expected "allow ${label} tool:NAME execute", "allow ${label} shared:SPACE read|write" or "allow ${label} mount:/DIR read|write".`,
      );
    }
  }
  return grants;
}

export function formatGrants({ tools, shared, mountable }: Grants, label: string): string {
  return [
    ...tools.map((tool) => `allow ${label} tool:${tool} execute\n`),
    ...shared.map(({ space, access }) => `allow ${label} shared:${space} ${access}\n`),
    ...mountable.map(({ source, access }) => `allow ${label} mount:${source} ${access}\n`),
  ].join("");
}
