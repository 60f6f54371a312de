import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { type Finding, failureOf } from "@cambium/commands";
import { projectFolders } from "@cambium/config";
import { shellWord, typedAt } from "@cambium/protocol";
import { journalFile } from "../journal-file.ts";
import { journalOf } from "../services.ts";
import type { Patient } from "./patient.ts";

const LITTLE_SPACE = 100 * 1024 * 1024;

export async function checkConfiguration({ services: { config }, broken }: Patient): Promise<Finding | Finding[]> {
  if (broken) return failureOf(broken);
  const { userFile, project, warnings, withheld } = config;
  const files = [userFile, project?.file].filter((file) => file !== undefined);
  const findings: Finding[] = [
    {
      status: "ok",
      text: files.length > 0 ? `Read ${files.join(" and ")}.` : "There is no file, so the defaults hold.",
    },
    ...warnings.map((warning): Finding => ({ ...failureOf(warning, "Correct or remove it."), status: "warn" })),
  ];
  if (withheld.size === 0) return findings;
  const text = `${project?.file} is not trusted, so ${[...withheld.keys()].join(", ")} did not take full effect.`;
  return [...findings, { status: "warn", text, fix: 'Run "cambium trust" to review it.' }];
}

export async function checkGit({ services: { env }, venue: { cwd, door } }: Patient): Promise<Finding> {
  // From the root, and with no relative folder to search, so that no program of the project's can be the one that runs.
  const PATH = (env.PATH ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && !folder.includes("/node_modules/"))
    .join(":");
  const found = await promisify(execFile)("git", ["--version"], { env: { PATH }, cwd: "/", timeout: 10_000 }).catch(
    () => undefined,
  );
  if (!found)
    return {
      status: "warn",
      text: typedAt(door, "git was not found. /diff, /review, snapshots and the git tools need it."),
      fix: "Install git and put it on PATH.",
    };
  const version = found.stdout.trim();
  const top = projectFolders(cwd).find((folder) => existsSync(join(folder, ".git")));
  if (top) return { status: "ok", text: `${version}, with the repository ${top}.` };
  return {
    status: "warn",
    text: `${version}, but ${cwd} is in no repository.`,
    fix: typedAt(door, 'Run "git init" to use /diff, /review and the git tools.'),
  };
}

export async function checkSandbox({ services: { policy, config } }: Patient): Promise<Finding> {
  const absence = await policy.sandboxAbsence();
  if (absence === undefined) return { status: "ok", text: "Commands can run in the sandbox." };
  const status = config.values.approval_mode === "sandbox" ? "fail" : "warn";
  const finding = failureOf(absence, "Use another approval mode, or allow commands by rule.");
  return { ...finding, status, text: `There is none, so commands need approval. ${finding.text}` };
}

export async function checkData({ services, venue }: Patient, opensJournal = !venue.session): Promise<Finding> {
  const file = journalFile(services);
  if (!file) return { status: "ok", text: "This session keeps nothing in a data folder." };
  const folder = dirname(file);
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!isWritableFolder(nearest))
    return {
      status: "fail",
      text: `${nearest} is not a folder that you can write to.`,
      fix: "Correct that, or set CAMBIUM_HOME to another folder.",
    };
  if (nearest !== folder) return { status: "ok", text: `${folder} will be made at the first run.` };

  if (opensJournal && existsSync(file)) {
    const journal = await journalOf(services);
    await journal.list({ limit: 1 }).finally(() => journal.close());
  }
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < LITTLE_SPACE)
    return {
      status: "warn",
      text: `The disk of ${folder} has less than 100 MiB free.`,
      fix: "Free some space: a turn stops when it cannot be saved.",
    };
  if (process.platform !== "win32" && (statSync(folder).mode & 0o077) !== 0)
    return {
      status: "warn",
      text: `Other users can look into ${folder}.`,
      fix: `Run: chmod 700 ${shellWord(folder)}`,
    };
  return { status: "ok", text: `${folder} is private and writable.` };
}

export async function checkCommands({ commands }: Patient): Promise<Finding[]> {
  return commands.skipped().map(({ file, problem }) => ({
    status: "warn",
    text: `${file} is no command: ${problem}.`,
    fix: "Correct, rename or remove the file.",
  }));
}

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
