import { mkdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { CambiumError, type FileView, isWithin } from "@cambium/protocol";
import { realPath } from "../paths.ts";
import { accessOf, type Layout, type PrivatePlaces, type Rules } from "./layout.ts";
import { between, entryAt, insideAny } from "./paths.ts";
import { SYSTEM } from "./toolchains.ts";

export type Mount =
  /** `private` is writable too, but shows a folder of the sandbox's own in place of the host's. */
  | { kind: "write" | "read" | "private"; from: string }
  | { kind: "link"; to: string }
  | { kind: "empty" | "unreadable" };

export interface MountPlan {
  /** By where they appear, outermost first. */
  mounts: [at: string, mount: Mount][];
  /** The value for HOME. */
  home: string;
}

type Mounts = Map<string, Mount>;

/** The file system that a program sees. What no mount covers is not there. */
export function planMounts(layout: Layout, rules: Rules, places: PrivatePlaces): MountPlan {
  const mounts: Mounts = new Map();
  for (const [path, access] of rules) {
    const entry = entryAt(path);
    const inherited = path === "/" ? "none" : accessOf(rules, dirname(path));
    if (!entry || entry.isSymbolicLink() || access === inherited) continue;
    mounts.set(
      path,
      access === "none" ? { kind: entry.isDirectory() ? "empty" : "unreadable" } : { kind: access, from: path },
    );
  }

  if (layout.view) return { mounts: sorted(inView(mounts, layout, rules, layout.view)), home: layout.view.env.HOME };

  // The private home takes the real one's name, so that toolchains find themselves under it.
  const isFree = (path: string): boolean => accessOf(rules, path) === "none";
  const home = layout.home && !["/", "/tmp"].includes(layout.home) && isFree(layout.home) ? layout.home : places.home;
  mounts.set(home, { kind: "private", from: places.home });
  for (const temp of ["/tmp", "/var/tmp"]) if (isFree(temp)) mounts.set(temp, { kind: "private", from: places.temp });

  addAliases(mounts, layout, rules);
  // Otherwise a write to `../file` would seem to work, and land in the private home or temp.
  const parent = dirname(layout.project);
  if (!mounts.has(parent) && enclosing(mounts, parent)?.[1].kind === "private") mounts.set(parent, { kind: "empty" });
  for (const at of sorted(mounts).map(([path]) => path)) pinWayTo(mounts, at);
  return { mounts: sorted(mounts), home };
}

/** Moves each source to its target, along with what is hidden or read-only within it. The system stays in place. */
function inView(planned: Mounts, layout: Layout, rules: Rules, view: FileView): Mounts {
  const sources = view.mounts.map(({ source }) => source);
  const isSystem = (path: string): boolean => insideAny(path, SYSTEM);
  const mounts: Mounts = new Map([...planned].filter(([at]) => isSystem(at) || !insideAny(at, sources)));
  addAliases(mounts, layout, rules);
  for (const [at, { kind }] of mounts) {
    // A toolchain may lie under the host's /tmp, but nothing of the host may show through a granted folder.
    const covered = view.mounts.some(({ target }) => isWithin(target, at) && (target !== "/tmp" || at === target));
    if (covered || kind === "write") mounts.delete(at);
  }
  for (const { source, target, mode } of view.mounts.toReversed()) {
    // A source inside a writable one can be replaced by a command, and binding a link would show where that leads.
    if (realPath(source) !== source)
      throw new CambiumError("failed", `The sandbox cannot mount ${target}, because its folder has become a link.`);
    for (const at of mounts.keys()) if (target !== "/tmp" && isWithin(target, at)) mounts.delete(at);
    const access = accessOf(rules, source);
    const kind = mode === "rw" && access === "write" ? "write" : "read";
    mounts.set(target, access === "none" ? { kind: "empty" } : { kind, from: source });
    for (const [at, mount] of planned) {
      if (mount.kind !== "write" && at !== source && isWithin(source, at))
        mounts.set(join(target, relative(source, at)), mount);
    }
  }
  for (const at of sorted(mounts).map(([path]) => path)) pinWayTo(mounts, at);
  return mounts;
}

function addAliases(mounts: Mounts, { aliases }: Layout, rules: Rules): void {
  const real = [...mounts];
  const shown: string[] = [];
  for (const [alias, target] of [...aliases].sort(([a], [b]) => a.length - b.length)) {
    const access = accessOf(rules, target);
    // A link inside something that is mounted is there already.
    if (access === "none" || accessOf(rules, alias) !== "none" || insideAny(alias, shown) || !entryAt(target)) continue;
    shown.push(alias);
    if (dirname(alias) === "/" && !real.some(([at]) => isWithin(alias, at)))
      mounts.set(alias, { kind: "link", to: target });
    else {
      mounts.set(alias, { kind: access, from: target });
      for (const [at, mount] of real) if (isWithin(target, at)) mounts.set(join(alias, relative(target, at)), mount);
    }
  }
}

/**
 * A mount point cannot be renamed, but the directories above it can, and the next program would find what was
 * covered lying open under its new name. So they become mount points too.
 */
function pinWayTo(mounts: Mounts, at: string): void {
  const [root, outer] = enclosing(mounts, at) ?? [];
  if (root === undefined || (outer?.kind !== "write" && outer?.kind !== "private")) return;
  const onHost = (path: string): string => join(outer.from, relative(root, path));
  for (const step of between(root, at)) {
    if (outer.kind === "private") removeLink(onHost(step));
    // Binding a link would show whatever a command has pointed it at.
    else if (entryAt(onHost(step))?.isSymbolicLink())
      throw new CambiumError("failed", `The sandbox cannot mount ${at}, because ${step} is a symbolic link.`);
    mkdirSync(onHost(step), { recursive: true });
    mounts.set(step, { kind: outer.kind, from: onHost(step) });
  }
  if (outer.kind === "private") removeLink(onHost(at));
}

/** A link that an earlier program left where a mount is now due would send that mount elsewhere. */
function removeLink(path: string): void {
  if (entryAt(path)?.isSymbolicLink()) rmSync(path);
}

function enclosing(mounts: Mounts, path: string): [string, Mount] | undefined {
  if (path === "/") return undefined;
  const parent = dirname(path);
  const mount = mounts.get(parent);
  return mount ? [parent, mount] : enclosing(mounts, parent);
}

function sorted(mounts: Mounts): [string, Mount][] {
  return [...mounts].sort(([a], [b]) => a.length - b.length);
}
