import * as fs from "node:fs";
import { join } from "node:path";
import { CambiumError, decodeTextFile, errnoOf } from "@cambium/protocol";
import { MAX_TEXT_BYTES } from "./files.ts";

const { O_APPEND, O_CREAT, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants;

/**
 * A folder that an agent can write in. At any moment it may put a link in the place of a file or folder there, which
 * would have this program read or write elsewhere for it. So nothing is checked first: each step is opened unfollowed.
 */
export interface GuardedFolder {
  path: string;
  /** Runs `work` on a name for the folder that stays true meanwhile. `work` must follow no link in it. */
  hold<Result>(work: (folder: string) => Result): Result;
  /** Makes it, and the folders above it, where they are missing. */
  make(): void;
  /** `undefined` when the file or the folder is missing. */
  read(name: string): string | undefined;
  /** Replaces a file in one step. */
  write(name: string, content: string | Uint8Array): void;
  append(name: string, text: string): void;
  /** Has `make` build a folder in `base`, which must then be out of every agent's reach, and moves that in. */
  publish(name: string, make: (draft: string) => void): void;
}

/** The folder that `steps` lead to from `base`, which no agent can replace. */
export function guarded(base: string, ...steps: string[]): GuardedFolder {
  const path = join(base, ...steps);

  function descend<Result>(folder: string, depth: number, create: boolean, work: (folder: string) => Result): Result {
    const step = steps[depth];
    if (step === undefined) return work(folder);
    const [next, shown] = [join(folder, step), join(base, ...steps.slice(0, depth + 1))];
    if (create) ignoring("EEXIST", () => fs.mkdirSync(next, 0o700));
    return opened(next, shown, O_RDONLY | O_DIRECTORY, (descriptor) =>
      // Node has no `openat`, but this is one. Where there is no /proc, there are no running agents either.
      descend(process.platform === "linux" ? `/proc/self/fd/${descriptor}` : next, depth + 1, create, work),
    );
  }

  const hold: GuardedFolder["hold"] = (work) => descend(base, 0, false, work);

  function withFile<Result>(name: string, flags: number, work: (descriptor: number, size: number) => Result): Result {
    return hold((folder) =>
      // Without O_NONBLOCK, a named pipe would hold this program up for ever.
      opened(join(folder, name), join(path, name), flags | O_NONBLOCK, (descriptor) => {
        const stats = fs.fstatSync(descriptor);
        if (!stats.isFile()) throw new CambiumError("config", `${join(path, name)} is not a file. Remove it.`);
        return work(descriptor, stats.size);
      }),
    );
  }

  function write(name: string, content: string | Uint8Array): void {
    hold((folder) => {
      const draft = join(folder, `.draft.${crypto.randomUUID()}`);
      try {
        fs.writeFileSync(draft, content, { mode: 0o600, flag: "wx" });
        fs.renameSync(draft, join(folder, name));
      } finally {
        ignoring("ENOENT", () => fs.unlinkSync(draft));
      }
    });
  }

  function publish(name: string, make: (draft: string) => void): void {
    const draft = join(base, `.draft.${crypto.randomUUID()}`);
    try {
      make(draft);
      descend(base, 0, true, (folder) => fs.renameSync(draft, join(folder, name)));
    } finally {
      fs.rmSync(draft, { force: true, recursive: true });
    }
  }

  return {
    path,
    hold,
    make: () => descend(base, 0, true, () => {}),
    read: (name) =>
      ignoring("ENOENT", () =>
        withFile(name, O_RDONLY, (descriptor, size) => {
          if (size <= MAX_TEXT_BYTES) return decodeTextFile(fs.readFileSync(descriptor));
          throw new CambiumError("config", `Cannot read ${join(path, name)}: it is larger than 1 MiB.`);
        }),
      ),
    write,
    append: (name, text) =>
      withFile(name, O_WRONLY | O_APPEND | O_CREAT, (descriptor) => fs.appendFileSync(descriptor, text)),
    publish,
  };
}

function opened<Result>(path: string, shown: string, flags: number, work: (descriptor: number) => Result): Result {
  let descriptor: number;
  try {
    descriptor = fs.openSync(path, flags | O_NOFOLLOW, 0o600);
  } catch (error) {
    if (!["ELOOP", "ENOTDIR", "ENXIO"].includes(errnoOf(error))) throw error;
    const kind = flags & O_DIRECTORY ? "folder" : "file";
    throw new CambiumError(
      "config",
      `${shown} is a link, or is no ${kind}. Agents can write there, so no link is followed. Put the ${kind} itself there.`,
    );
  }
  try {
    return work(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function ignoring<Result>(errno: string, work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (errnoOf(error) === errno) return undefined;
    throw error;
  }
}
