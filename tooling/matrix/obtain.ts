import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const UNPACKED = join(import.meta.dirname, "../../.cache/synapse");

/** How to run a Python that can import Synapse. */
export interface Python {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** The machine's own Synapse, or else Debian's, unpacked into `.cache` with nothing installed. */
export function obtainSynapse(): Python {
  if (succeeds("python3", "-c", "import synapse.app")) {
    return { program: run("python3", "-c", "import sys; print(sys.executable)").trim(), args: [], env: {} };
  }
  if (!existsSync(UNPACKED)) unpackFromDebian();
  // The packages are newer than the host's C library, so they run under their own loader.
  const libraries = join(UNPACKED, "usr/lib", `${process.arch === "arm64" ? "aarch64" : "x86_64"}-linux-gnu`);
  const loader = readdirSync(libraries).find((name) => name.startsWith("ld-linux"));
  if (!loader) throw new Error(`${libraries} holds no loader. Delete ${UNPACKED} and try again.`);
  return {
    program: join(libraries, loader),
    args: ["--library-path", libraries, join(UNPACKED, "usr/bin/python3")],
    env: { PYTHONHOME: join(UNPACKED, "usr") },
  };
}

/** Synapse is only in Debian's unstable suite. A private apt state keeps that suite away from the host. */
function unpackFromDebian(): void {
  const work = `${UNPACKED}-${process.pid}`;
  const inWork = (path: string): string => join(work, path);
  const options = Object.entries({
    "Dir::State::lists": inWork("lists"),
    "Dir::State::status": inWork("status"),
    "Dir::Cache": inWork("cache"),
    "Dir::Etc::sourcelist": inWork("unstable.list"),
    "Dir::Etc::sourceparts": inWork("none"),
    "Acquire::Retries": "3",
  }).flatMap(([name, value]) => ["-o", `${name}=${value}`]);
  try {
    for (const folder of ["lists/partial", "cache/archives/partial", "none", "root"]) {
      mkdirSync(inWork(folder), { recursive: true });
    }
    writeFileSync(inWork("status"), "");
    const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
    writeFileSync(inWork("unstable.list"), `deb [signed-by=${keyring}] ${debianMirror()} sid main\n`);
    console.error("Fetching Synapse from Debian, once.");
    run("apt-get", ...options, "-qq", "update");
    const wanted = ["matrix-synapse", "ca-certificates"];
    run("apt-get", ...options, "-qq", "--download-only", "--no-install-recommends", "install", ...wanted);
    for (const name of readdirSync(inWork("cache/archives"))) {
      if (name.endsWith(".deb")) run("dpkg-deb", "--extract", inWork(`cache/archives/${name}`), inWork("root"));
    }
    renameSync(inWork("root"), UNPACKED);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** Whichever mirror the machine uses. This needs no earlier `apt-get update`. */
function debianMirror(): string {
  const sources = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)");
  const mirror = sources.split("\n").find((address) => /\/debian\/?$/.test(address));
  if (!mirror) throw new Error("apt has no Debian mirror among its sources.");
  return mirror;
}

function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });
}

function succeeds(program: string, ...args: string[]): boolean {
  try {
    run(program, ...args);
    return true;
  } catch {
    return false;
  }
}
