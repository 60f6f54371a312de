import { type Log, messageOf } from "@cambium/protocol";
import type { Host } from "../host.ts";
import { jobsOf } from "../wiring/jobs.ts";

export interface Wanted {
  name: string;
  revision: string | undefined;
  build(): Promise<Host>;
}

/** Keeps one host for each name. One that a new revision has superseded is closed once nothing uses it. */
export interface HostPool {
  /** Those that have been built and are still open, oldest first. */
  readonly list: readonly Host[];
  get(wanted: Wanted): Promise<Host>;
  /** The host stays open until `release`, which is to be called once. */
  lease(wanted: Wanted): { building: Promise<Host>; release(): void };
  close(): Promise<void>;
}

interface Made {
  building: Promise<Host>;
  host?: Host;
  revision: string | undefined;
  /** The sessions that are open on it, or about to be. */
  users: number;
}

export function createHostPool(log: Log): HostPool {
  const made = new Map<string, Made>();
  const superseded = new Set<Made>();
  const closing = new Set<Promise<void>>();
  const list: Host[] = [];

  function madeFor({ name, revision, build }: Wanted): Made {
    const known = made.get(name);
    if (known && known.revision === revision) return known;
    if (known) superseded.add(known);
    const next: Made = { building: build(), revision, users: 0 };
    made.set(name, next);
    next.building.then(
      (host) => {
        next.host = host;
        list.push(host);
      },
      () => (made.get(name) === next ? made.delete(name) : superseded.delete(next)),
    );
    return next;
  }

  /** An old host would keep its MCP servers running. */
  function closeSuperseded(): void {
    for (const old of superseded) {
      const { host, users } = old;
      if (!host || users > 0 || jobsOf(host)?.active) continue;
      superseded.delete(old);
      list.splice(list.indexOf(host), 1);
      const done = host
        .close()
        .catch((error: unknown) => log.warn({ error: messageOf(error) }, "An outdated host did not close well."))
        .finally(() => closing.delete(done));
      closing.add(done);
    }
  }

  return {
    list,
    get: (wanted) => madeFor(wanted).building,
    lease(wanted) {
      const leased = madeFor(wanted);
      leased.users += 1;
      closeSuperseded();
      return {
        building: leased.building,
        release() {
          leased.users -= 1;
          closeSuperseded();
        },
      };
    },
    async close() {
      await Promise.allSettled([...made.values(), ...superseded].map(({ building }) => building));
      superseded.clear();
      await Promise.all([...closing, ...list.map((host) => host.close())]);
    },
  };
}
