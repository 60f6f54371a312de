import { join } from "node:path";
import type { Launch } from "@cambium/protocol";
import type { Access, Confinement } from "./layout.ts";
import { between, entryAt, insideAny } from "./paths.ts";

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/autofs_nowait"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.logd"))`;

/** Addresses and name resolution, but not the host's other Unix sockets. */
const NETWORK = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup
  (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.networkd"))`;

const VERDICTS: Record<Access, string[]> = {
  write: ["allow file-read* file-write*"],
  read: ["allow file-read*", "deny file-write*"],
  none: ["deny file-read* file-write*"],
};

/** Toolchains that look for themselves under HOME, which Seatbelt cannot remap. */
const FOUND_BY_HOME = {
  RUSTUP_HOME: ".rustup",
  CARGO_HOME: ".cargo",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  VOLTA_HOME: ".volta",
};

/** Untested: the profile is checked for its shape, and has not been run on macOS. */
export function withSeatbelt(launch: Launch, { program, layout, rules, places, network }: Confinement): Launch {
  // Paths go in as parameters, so no character in one can be read as part of the profile.
  const paths: string[] = [];
  const parameter = (path: string): string => `(param "P${paths.push(path) - 1}")`;
  // The last rule that matches wins, so the deepest come last.
  const all = [...rules, [places.home, "write"] as const].sort(([a], [b]) => a.length - b.length);
  const lines = all.flatMap(([path, access]) => {
    const filter = `(subpath ${parameter(path)})`;
    return VERDICTS[access].map((verdict) => `(${verdict} ${filter})`);
  });
  // A rule follows a name, so renaming a directory above a protected path would lift it.
  const above = all.flatMap(([path, access]) => (access === "write" ? [] : between("/", path)));
  for (const path of new Set(above.filter((each) => insideAny(each, layout.roots)))) {
    lines.push(`(deny file-write-unlink (literal ${parameter(path)}))`);
  }

  const { home } = layout;
  const toolchains = Object.entries(FOUND_BY_HOME).flatMap(([name, folder]) =>
    home && entryAt(join(home, folder)) ? [[name, join(home, folder)]] : [],
  );
  const profile = [BASE, ...(network ? [NETWORK] : []), ...lines].join("\n");
  return {
    argv: [program, "-p", profile, ...paths.map((path, index) => `-DP${index}=${path}`), "--", ...launch.argv],
    cwd: launch.cwd,
    env: { ...Object.fromEntries(toolchains), ...launch.env, HOME: places.home, TMPDIR: places.temp },
  };
}
