import { readlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { CambiumError, type FileView, isWithin, type ViewMount } from "@cambium/protocol";
import { realPath } from "../paths.ts";
import { between, entryAt, insideAny } from "./paths.ts";

const MAX_LINKS = 40;
/** The sandbox needs these for itself, or its programs do. */
const RESERVED = /^\/(proc|dev|sys)(\/|$)|^\/(usr|s?bin|lib(32|64)?|etc)?$/;

/** Of two mounts with one target, the later counts. A source that is missing is an error, not an empty folder. */
export function createFileView(wanted: Pick<FileView, "mounts" | "cwd" | "env">): FileView {
  const byTarget = new Map(wanted.mounts.map((mount) => [mount.target, mount]));
  const mounts = [...byTarget.values()].map(checked).sort((a, b) => b.target.length - a.target.length);
  for (const { source } of byTarget.values()) refuseOwnLinks(source, mounts);
  const { cwd, env } = wanted;
  const mountOf = (path: string): ViewMount | undefined => mounts.find(({ target }) => isWithin(target, path));

  function onHost(path: string): string | undefined {
    const mount = mountOf(path);
    return mount && join(mount.source, relative(mount.target, path));
  }

  /** A link means what it means inside the sandbox, so it is followed here and not by the host's kernel. */
  function follow(path: string): string {
    const steps = path.split("/");
    let [at, links] = ["/", 0];
    for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
      const next = join(at, step);
      const file = onHost(next);
      if (file === undefined || !entryAt(file)?.isSymbolicLink()) at = next;
      else if (++links > MAX_LINKS) throw new CambiumError("failed", `${path} leads through too many links.`);
      else {
        const target = readlinkSync(file);
        if (target.startsWith("/")) at = "/";
        steps.unshift(...target.split("/"));
      }
    }
    return at;
  }

  const view: FileView = {
    mounts,
    cwd,
    env,
    resolve(path, access = "read") {
      const seen = follow(resolve(cwd, path.replace(/^~(?=$|\/)/, env.HOME)));
      const mount = mountOf(seen);
      if (!mount) {
        const targets = mounts.map(({ target }) => target).sort();
        throw new CambiumError("not_found", `${path} is outside what this agent sees: ${targets.join(", ")}.`);
      }
      const within = relative(mount.target, seen);
      const guarded = !mount.kept && /(^|\/)\.git(\/|$)|^\.cambium(\/|$)/.test(within);
      if (access === "write" && (mount.mode === "ro" || guarded))
        throw new CambiumError("failed", `${path} is read-only for this agent.`);
      return join(mount.source, within);
    },
    show(path) {
      const names = mounts
        .filter(({ source }) => isWithin(source, path))
        .map(({ source, target }) => join(target, relative(source, path)))
        .filter((name) => onHost(name) === path);
      return names.find((name) => isWithin(cwd, name)) ?? names[0];
    },
  };

  for (const { target } of mounts) {
    const outer = mountOf(dirname(target));
    if (outer?.mode === "ro" && !entryAt(join(outer.source, relative(outer.target, target))))
      throw new CambiumError("config", `Cannot mount at ${target}: ${outer.target} is read-only and has no such path.`);
  }
  if (!entryAt(view.resolve(cwd))?.isDirectory())
    throw new CambiumError("not_found", `The agent cannot start in ${cwd}, which is not a directory. Change --cwd.`);
  return view;
}

/** A link where the session can write may be of its own making, and would have it shown any folder of the host. */
function refuseOwnLinks(source: string, mounts: readonly ViewMount[]): void {
  const writable = mounts.flatMap(({ source, mode }) => (mode === "rw" ? [source] : []));
  const link = [...between("/", source), source].find(
    (step) => entryAt(step)?.isSymbolicLink() && insideAny(realPath(dirname(step)), writable),
  );
  if (link)
    throw new CambiumError(
      "config",
      `Cannot mount ${source}: ${link} is a link in a folder that the agent can write. Name the folder itself.`,
    );
}

function checked(mount: ViewMount): ViewMount {
  const source = realPath(mount.source);
  if (!entryAt(source)) throw new CambiumError("config", `Cannot mount ${mount.source}: it does not exist.`);
  if (RESERVED.test(mount.target))
    throw new CambiumError("config", `Cannot mount at ${mount.target}, which programs need. Choose another target.`);
  return { ...mount, source };
}
