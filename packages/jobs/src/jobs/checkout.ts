import { hash } from "node:crypto";
import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Journal } from "@cambium/protocol";
import { hasWorker } from "./control.ts";
import type { Job } from "./job.ts";
import { readJobs } from "./ledger.ts";

/** Takes the operating system's lock on a file and returns its release, or `undefined` when another holds it. */
export type Lock = (file: string) => (() => void) | undefined;

const RETRY_MS = 50;

/** The top of the git checkout around a directory, if there is one. */
export function checkoutOf(directory: string): string | undefined {
  if (existsSync(join(directory, ".git"))) return directory;
  return dirname(directory) === directory ? undefined : checkoutOf(dirname(directory));
}

/** In the git directory, where programs with different data folders meet too. Without one, in `fallback`. */
export function lockFileOf(cwd: string, fallback: string): string {
  const top = checkoutOf(cwd);
  try {
    const entry = join(top ?? cwd, ".git");
    const linked = statSync(entry).isFile() && /^gitdir: (.+)$/m.exec(readFileSync(entry, "utf8"))?.[1]?.trim();
    const gitDir = linked ? resolve(dirname(entry), linked) : entry;
    accessSync(join(gitDir, "HEAD"));
    accessSync(gitDir, constants.W_OK);
    return join(gitDir, "cambium-checkout");
  } catch {
    return join(fallback, `checkout-${hash("sha256", top ?? cwd).slice(0, 20)}`);
  }
}

/** Waits for the checkout, behind the conversation's earlier jobs. Resolves to `undefined` when `signal` aborts. */
export async function takeCheckout(
  journal: Journal,
  job: Job,
  take: () => ReturnType<Lock>,
  signal: AbortSignal,
): Promise<ReturnType<Lock>> {
  const isAhead = ({ state, createdAt, spec }: Job): boolean =>
    state === "queued" && !spec.external && createdAt < job.createdAt && spec.cwd === job.spec.cwd;
  for (const earlier of (await readJobs(journal, { parent: job.parent, limit: 30 })).filter(isAhead)) {
    while (!signal.aborted && (await hasWorker(journal, earlier))) await delay(RETRY_MS);
  }
  for (; !signal.aborted; await delay(RETRY_MS)) {
    const release = take();
    if (release) return release;
  }
  return undefined;
}
