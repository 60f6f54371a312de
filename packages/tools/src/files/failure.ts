import { CambiumError, errnoOf } from "@cambium/protocol";

const CAUSES: Record<string, string> = {
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EROFS: "its file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  ENOTDIR: "part of the path is a file, not a directory",
  ELOOP: "its symbolic links form a loop",
  ENAMETOOLONG: "the name is too long",
};

export function failure(message: string): CambiumError {
  return new CambiumError("failed", message);
}

/** Runs file operations, and puts what the operating system refuses into plain words. */
export async function explained<T>(verb: string, path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const cause = CAUSES[errnoOf(error)];
    throw cause ? new CambiumError("failed", `Cannot ${verb} ${path}: ${cause}.`, { cause: error }) : error;
  }
}
