import { CambiumError, type Launch } from "@cambium/protocol";
import type { Substitute } from "./git-index.ts";
import type { Confinement } from "./layout.ts";
import type { Loopback } from "./loopback.ts";
import { type Mount, planMounts } from "./mounts.ts";
import { entryAt } from "./paths.ts";
import { holdPlace } from "./placeholders.ts";

export const ISOLATION = [
  ...["--unshare-user-try", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
  ...["--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1"],
];

/** With its own init, bubblewrap returns while stragglers are still being killed. With this one, it waits for them. */
const INIT = ["/bin/sh", "-c", '"$@"; exit', "sandbox"];

export function withBubblewrap(
  launch: Launch,
  { program, layout, rules, places, network }: Confinement,
  { loopback, index }: { loopback: Loopback | undefined; index: Substitute | undefined },
): Launch {
  const { view } = layout;
  const indexAt = index && (view ? view.show(index.at) : index.at);
  const link = layout.guarded.find((path) => entryAt(path)?.isSymbolicLink());
  if (link) {
    throw new CambiumError(
      "failed",
      `The sandbox cannot keep ${link} read-only, because it is a symbolic link. Replace the link, or ask to run unsandboxed.`,
    );
  }
  const placeholders = layout.guarded.flatMap(holdPlace);
  const standIns = layout.guarded.filter((path) => placeholders.includes(path)).map((path) => [path, "none"] as const);
  const { mounts, home } = planMounts(layout, new Map([...rules, ...standIns]), places);

  // bubblewrap itself runs outside, so it must not load libraries from a folder that commands can write.
  const variables = Object.entries({ ...launch.env, ...view?.env, HOME: home, TMPDIR: view ? "/tmp" : places.temp });
  const forLoader = ([name]: [string, string]): boolean => name.startsWith("LD_");
  const empty = mounts.filter(([, { kind }]) => kind === "empty").map(([at]) => at);
  const isRoot = ([at]: [string, Mount]): boolean => at === "/";
  const args = [
    ...ISOLATION,
    ...(network || loopback?.enter ? [] : ["--unshare-net"]),
    ...mounts.filter(isRoot).flatMap(mountArguments),
    ...["--proc", "/proc", "--dev", "/dev"],
    // Root may change kernel settings without any capability, and bubblewrap leaves them open.
    ...["--ro-bind", "/proc/sys", "/proc/sys"],
    ...mounts.filter((mount) => !isRoot(mount)).flatMap(mountArguments),
    ...(index && indexAt ? ["--ro-bind", index.from, indexAt] : []),
    // Last, because the mount points inside them had to be made first.
    ...(mounts.some(isRoot) ? empty : [...empty, "/"]).flatMap((at) => ["--remount-ro", at]),
    ...variables.filter(forLoader).flatMap((variable) => ["--setenv", ...variable]),
    ...["--chdir", view ? (view.show(launch.cwd) ?? view.cwd) : launch.cwd],
  ];
  const argv = [program, ...args, "--", ...INIT, ...launch.argv] as const;
  return {
    argv: loopback?.enter ? [...loopback.enter, ...argv] : argv,
    cwd: "/",
    env: Object.fromEntries(variables.filter((variable) => !forLoader(variable))),
    placeholders,
  };
}

function mountArguments([at, mount]: [string, Mount]): string[] {
  switch (mount.kind) {
    case "write":
    case "private":
      return ["--bind", mount.from, at];
    case "read":
      return ["--ro-bind", mount.from, at];
    case "link":
      return ["--symlink", mount.to, at];
    case "empty":
      return ["--tmpfs", at];
    case "unreadable":
      // The mount forbids devices, so opening it fails; and loaders of `.env` pass over what is not a regular file.
      return ["--ro-bind", "/dev/null", at];
  }
}
