import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { waitFor } from "@cambium/testkit";
import { stage } from "./start.ts";

export const call = (name, args = {}) => ({ calls: [{ name, arguments: args }] });
/** For a test that needs no snapshot, each of which costs a few runs of git. */
export const NO_GIT = { git: false, config: { undo: { snapshots: false } } };
export const HANG = { text: "Late.", fault: { type: "hang" } };

/** Answers each request from the list of whoever sent it: `talker`, `reviewer`, or the doer whose task has that word. */
export function cast(parts) {
  const seen = Object.fromEntries(Object.keys(parts).map((name) => [name, []]));
  const roleOf = ({ tools, text }) => {
    const names = tools.map((tool) => tool.name ?? tool);
    if (names.includes("delegate")) return "talker";
    if (parts.auto && text.includes("Goal: ")) return "auto";
    if (names.includes("verdict")) return "reviewer";
    return Object.keys(parts).find((name) => text.includes(`The task:\n${name}`));
  };
  const script = (request) => {
    const role = roleOf(request);
    const step = parts[role][seen[role].length];
    seen[role].push(request);
    return typeof step === "function" ? step(request) : step;
  };
  return { script, seen };
}

export async function jobStage(parts, project = {}) {
  const { script, seen } = cast(parts);
  const staged = await stage(script, project);
  const jobs = async () => JSON.parse((await staged.run(["jobs", "list", "--all", "--output", "json"])).stdout);
  return { ...staged, seen, jobs, reached: (role, count = 1) => waitFor(() => seen[role].length >= count) };
}

/** The processes of this test alone: those that work in its own temporary project. */
export function processesIn(scratch, pattern = /./) {
  return readdirSync("/proc")
    .filter((pid) => {
      try {
        return (
          readlinkSync(`/proc/${pid}/cwd`) === scratch.project &&
          pattern.test(readFileSync(`/proc/${pid}/cmdline`, "utf8"))
        );
      } catch {
        return false;
      }
    })
    .map(Number);
}
