// Makes this platform's archive, which needs no Node or npm, from the tarball in dist/.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { nodePackage } from "../../apps/cli/bin/relaunch.mjs";
import { command } from "./command.ts";
import { DIST, PROGRAMS, ROOT } from "./packages.ts";

const windows = process.platform === "win32";
const name = `cambium-${PROGRAMS.version}-${windows ? "win" : process.platform}-${process.arch}`;
const archive = join(DIST, `${name}.${windows ? "zip" : "tar.gz"}`);

/** The archive's Node stays off the PATH, so that commands in the user's project get the user's own. */
function launcher(program: string): string {
  const node = `node_modules/${nodePackage()}/bin/node`;
  const script = `node_modules/cambium/bin/${program}.js`;
  if (windows) return `@"%~dp0../${node}.exe" "%~dp0../${script}" %*\r\n`.replaceAll("/", "\\");
  return `#!/bin/sh\nroot=$(dirname "$(readlink -f "$0")")/..\nexec "$root/${node}" "$root/${script}" "$@"\n`;
}

async function assemble(staging: string): Promise<void> {
  const folder = join(staging, name);
  const flags = ["--ignore-scripts", "--no-bin-links", "--no-save", "--no-audit", "--prefer-offline"];
  await command(["npm", "install", "--prefix", staging, ...flags, PROGRAMS.tarball], staging);
  if (!existsSync(join(staging, "node_modules", nodePackage()))) {
    throw new Error(`npm did not install ${nodePackage()}, so the archive would have no Node.`);
  }
  mkdirSync(join(folder, "bin"), { recursive: true });
  renameSync(join(staging, "node_modules"), join(folder, "node_modules"));
  // It records where each package came from on this machine.
  rmSync(join(folder, "node_modules/.package-lock.json"), { force: true });
  // A quarter of the whole, and only for compiling addons.
  rmSync(join(folder, "node_modules", nodePackage(), "include"), { recursive: true, force: true });
  for (const file of ["LICENSE", "README.md"]) cpSync(join(folder, "node_modules/cambium", file), join(folder, file));
  for (const program of ["cambium", "cambium-bot"]) {
    writeFileSync(join(folder, "bin", windows ? `${program}.cmd` : program), launcher(program), { mode: 0o755 });
  }
  // An archive often ends up where its users cannot write, and its Node is known, so it brings its bytecode.
  const node = join(folder, "node_modules", nodePackage(), "bin", windows ? "node.exe" : "node");
  execFileSync(node, [join(folder, "node_modules/cambium/dist/precompile.js")], { env: {}, stdio: "inherit" });
  // Unpacked by root, the files would belong to whoever has the builder's user id there.
  const owner = process.platform === "darwin" ? ["--uid=0", "--gid=0"] : ["--owner=0", "--group=0"];
  // Git's tar, which may come first on the PATH, writes no zip.
  const tar = windows ? [join(process.env.SystemRoot ?? "", "System32", "tar.exe"), "-acf"] : ["tar", ...owner, "-czf"];
  await command([...tar, archive, name], staging);
}

if (!existsSync(PROGRAMS.tarball)) {
  console.error(`${relative(ROOT, PROGRAMS.tarball)} is missing. Run "npm run pack" first.`);
  process.exit(1);
}
const staging = mkdtempSync(join(tmpdir(), "cambium-archive-"));
await assemble(staging).finally(() => rmSync(staging, { recursive: true, force: true }));
console.log(relative(ROOT, archive));
