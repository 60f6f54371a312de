import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync } from "node:fs";

const OPTIONS = { env: { PATH: "/usr/bin:/bin" }, cwd: "/", encoding: "utf8", timeout: 10_000 } as const;
const descriptors = new FinalizationRegistry<number[]>((open) => {
  for (const fd of open) closeSync(fd);
});

export interface Loopback {
  /** Put before bubblewrap, in place of its own `--unshare-net`. */
  enter: [program: string, ...args: string[]] | undefined;
}

/**
 * A network of nothing but 127.0.0.1 that a sandbox's programs share, so that a command can reach the server that
 * an earlier one started. Two descriptors keep it alive. Where it cannot be made, each program has its own.
 */
export function createLoopback(bubblewrap: string): Loopback {
  const loopback: Loopback = { enter: undefined };
  const nsenter = ["/usr/bin/nsenter", "/bin/nsenter"].find((path) => existsSync(path));
  if (!nsenter) return loopback;
  const plain = ["--unshare-user", "--ro-bind", "/", "/"];
  const founder = spawnSync(
    bubblewrap,
    [...plain, "--unshare-net", "--dev-bind", "/dev/null", "/dev/null", "/bin/sh", "-c", "sleep 30 >&- 2>&- & echo $!"],
    OPTIONS,
  );
  const pid = Number(founder.stdout);
  if (founder.status !== 0 || !(pid > 1)) return loopback;

  const open: number[] = [];
  descriptors.register(loopback, open);
  try {
    const flags = ["user", "net"].map((kind) => {
      open.push(openSync(`/proc/${pid}/ns/${kind}`, "r"));
      return `--${kind}=/proc/${process.pid}/fd/${open.at(-1)}`;
    });
    process.kill(pid, "SIGKILL");
    const args = [...flags, "--preserve-credentials", "--"];
    if (spawnSync(nsenter, [...args, bubblewrap, ...plain, "/bin/sh", "-c", ":"], OPTIONS).status === 0) {
      loopback.enter = [nsenter, ...args];
    }
  } catch {
    // The kernel hides these namespaces from us; the founder ends by itself.
  }
  return loopback;
}
