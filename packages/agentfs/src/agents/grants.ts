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

/** What a `policy` file allows its agent. */
export interface Grants {
  /** Names of tools on the agent's path. `*` is all of them but `agent.update`, which must be named. */
  tools: string[];
  /** `write` includes `read`. */
  shared: { space: string; access: "read" | "write" }[];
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
  const grants: Grants = { tools: [], shared: [] };
  for (const { text, line } of linesOf(content)) {
    const [, subject, kind, name = "", access] = /^allow\s+(\S+)\s+(\w+):(\S+)\s+(\w+)(?:\s+#.*)?$/.exec(text) ?? [];
    if (kind === "tool" && access === "execute" && (name === "*" || isName(name))) {
      if (subject === label) grants.tools.push(name);
    } else if (kind === "shared" && (access === "read" || access === "write") && isName(name)) {
      if (subject !== label) continue;
      const earlier = grants.shared.find(({ space }) => space === name);
      if (!earlier) grants.shared.push({ space: name, access });
      else if (access === "write") earlier.access = access;
    } else {
      throw new CambiumError(
        "config",
        `${path}:${line}: expected "allow ${label} tool:NAME execute" or "allow ${label} shared:SPACE read|write".`,
      );
    }
  }
  return grants;
}

export function formatGrants({ tools, shared }: Grants, label: string): string {
  return [
    ...tools.map((tool) => `allow ${label} tool:${tool} execute\n`),
    ...shared.map(({ space, access }) => `allow ${label} shared:${space} ${access}\n`),
  ].join("");
}
