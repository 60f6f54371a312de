import { existsSync } from "node:fs";
import { basename } from "node:path";
import { isWithin } from "@cambium/protocol";
import { type Court, describe, type Ruling, rootOf, shown } from "./court.ts";
import { isCredentialAnywhere } from "./credentials.ts";
import type { Flag, Part, Touch } from "./part.ts";
import { covering, isAllowed, isProtected, type Places } from "./places.ts";
import { DEFAULT_DENIED_PATHS } from "./settings.ts";
import { entriesIn, findBelow, heldBy } from "./tree.ts";

export function refusePath(touch: Touch, part: Part, { places, side, tool }: Court): Ruling | undefined {
  const { how, real, recursive } = touch;
  const refuse = (by: string, why: string): Ruling => ({
    verdict: "deny",
    by,
    reason: `${describe(part, places)} is refused: ${shown(touch.written, places)} ${why}.`,
  });
  const denied = covering(places.denied, touch);
  if (denied) return refuse(`denied_paths ${denied.text}`, `is under ${denied.text} in denied_paths`);

  const mayBeNoPath = how === "program" || (how === "name" && !existsSync(real));
  // `/undo` and `/rewind` name the whole project, but only put back what calls have changed.
  const passing = how === "read" || how === "name" || (tool.startsWith("/") && real === places.project);
  if (!mayBeNoPath && !isAllowed(places, real, passing)) {
    return refuse("allowed_paths", "is outside allowed_paths");
  }

  const changes = how === "write" || how === "program" || (how === "name" && !part.readOnly);
  if (changes && (covering(places.personal, touch) || (recursive && heldBy(touch, places.personal)))) {
    return refuse("personal_paths", "is personal, so it may be read but never written or run");
  }

  // The sandbox hides denied paths and the file tools leave them out, but nothing stops a bare `grep -r`.
  if (side === "inside" || !(how === "search" || how === "list" || recursive)) return undefined;
  const watched = places.denied.filter(({ text }) => how !== "list" || !DEFAULT_DENIED_PATHS.includes(text));
  const held = heldBy(touch, watched);
  const instead = recursive ? "" : ", or use grep_files or list_files";
  if (held)
    return refuse(`denied_paths ${held.text}`, `holds ${held.text} from denied_paths. Name narrower paths${instead}`);
  const rule = heldBy(touch, places.deniedByRule[how === "write" ? "write" : "read"]);
  return rule && refuse(`rule ${rule.text}`, `holds what the rule ${rule.text} denies. Name narrower paths${instead}`);
}

/** The first personal path that a call would read. */
export function personalPathOf(parts: readonly Part[], { personal }: Places): string | undefined {
  const reaches = (touch: Touch): unknown =>
    covering(personal, touch) ?? ((touch.how === "search" || touch.how === "list") && heldBy(touch, personal));
  return personal.length > 0 ? parts.flatMap((part) => part.touches).find(reaches)?.real : undefined;
}

export function isCredential(touch: Touch, places: Places): boolean {
  if (!places.isCredential(touch)) return false;
  // That `.env` exists is no secret: `ls -a` says as much.
  if (touch.unopened) return entriesIn(touch.real).length > 0 || !isWithin(places.project, touch.real);
  // An unknown program's `user.key` is a file only if there is one.
  return touch.how !== "name" || existsSync(touch.real);
}

export function pathFlags(part: Part, court: Court): Flag[] {
  // A program cannot leave a view, so nobody could approve such a write: the mounts refuse it.
  if (court.places.view && part.byProgram) return [];
  return part.touches.flatMap(({ how, real }): Flag[] => {
    if (how !== "write") return [];
    const root = rootOf(real, court);
    if (root ? !isProtected(root, real) : isSandboxTemp(real, part, court)) return [];
    const where = root ? "into .git or .cambium" : "outside the project";
    const does = part.kind === "write" ? `goes ${where}` : `writes ${where} (${shown(real, court.places)})`;
    return [{ kind: "writes elsewhere", does, leaves: true }];
  });
}

/** Inside the sandbox `/tmp` is a directory of its own, which the file tools reach by its real path. */
function isSandboxTemp(path: string, part: Part, { side, reach, places }: Court): boolean {
  if (!part.byProgram) return reach?.canWrite(path) === true;
  return side === "inside" && isWithin("/tmp", path) && !isWithin(places.home, path);
}

export function onlyReadsProject(part: Part, court: Court): boolean {
  if (!part.readOnly || part.kind === "host") return false;
  return part.touches.every(({ real }) => rootOf(real, court)) && searchedCredential(part, court) === undefined;
}

/** A credential that a recursive search of the project would open without naming it. The sandbox has none. */
export function searchedCredential(part: Part, court: Court): string | undefined {
  if (court.side === "inside") return undefined;
  const { own, credentials } = court.places;
  for (const { how, real, opens } of part.touches) {
    if (how !== "search" || !rootOf(real, court)) continue;
    const secret = (path: string): boolean => isCredentialAnywhere(path) && (opens?.(basename(path)) ?? true);
    const [found] = findBelow(real, (path) => secret(path) || own.includes(path) || credentials.includes(path));
    if (found) return found;
  }
  return undefined;
}
