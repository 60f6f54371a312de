import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ISOLATION } from "./bubblewrap.ts";

export interface Backend {
  kind: "bubblewrap" | "seatbelt";
  program: string;
}

export type Detection = { backend: Backend } | { backend: undefined; reason: string };

const PROBE_TIMEOUT_MS = 10_000;
const detections = new Map<string, Promise<Detection>>();

/** Finds the system's sandbox and tries it once, since being installed does not mean that the kernel allows it. */
export function detectSandbox(
  env: Readonly<Record<string, string | undefined>>,
  platform: NodeJS.Platform = process.platform,
): Promise<Detection> {
  const key = `${platform}:${env.PATH}`;
  const detection = detections.get(key) ?? detect(env.PATH ?? "/usr/bin:/bin", platform);
  detections.set(key, detection);
  return detection;
}

async function detect(path: string, platform: NodeJS.Platform): Promise<Detection> {
  if (platform === "darwin") {
    const backend: Backend = { kind: "seatbelt", program: "/usr/bin/sandbox-exec" };
    return probe(backend, ["-p", "(version 1)(allow default)"], "It cannot run inside another sandbox.");
  }
  if (platform !== "linux") return { backend: undefined, reason: "There is a sandbox only on Linux and macOS." };

  // `npm start` and virtual environments put a project's own folders first on PATH, where a command could plant one.
  const folders = path.split(":").filter((folder) => folder.startsWith("/") && !folder.includes("/node_modules/"));
  const program = [...folders.filter((folder) => /^(\/usr)?\/bin$/.test(folder)), ...folders]
    .map((folder) => join(folder, "bwrap"))
    .find((candidate) => existsSync(candidate));
  if (!program) {
    return {
      backend: undefined,
      reason: 'bubblewrap is not installed. Install it with "apt-get install bubblewrap" or the like.',
    };
  }
  return probe(
    { kind: "bubblewrap", program },
    [...ISOLATION, "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"],
    "It needs user namespaces, which containers and AppArmor often forbid.",
  );
}

function probe(backend: Backend, args: string[], advice: string): Promise<Detection> {
  return new Promise((resolve) => {
    const options = { env: {}, cwd: "/", timeout: PROBE_TIMEOUT_MS };
    execFile(backend.program, [...args, "/bin/sh", "-c", ":"], options, (error, _stdout, stderr) => {
      if (!error) return resolve({ backend });
      const cause = stderr.trim().split("\n")[0] || `error ${error.code ?? error.signal}`;
      resolve({ backend: undefined, reason: `${backend.program} does not work here (${cause}). ${advice}` });
    });
  });
}
