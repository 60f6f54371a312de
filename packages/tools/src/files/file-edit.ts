import { createHash } from "node:crypto";
import type { BlobId, Label } from "@cambium/protocol";

/** The kind of the fact that is committed before every write. */
export const FILE_EDIT = "file_edit";

/** What undoing a write takes. The write may still have failed, in which case the file matches `before`. */
export type FileEdit = {
  /** Absolute, with links resolved. */
  path: string;
  /** `null` for a slash command. */
  call: Label | null;
  /** The earlier bytes; `null` when the write created the file. */
  before: BlobId | null;
  /** The SHA-256 of the new bytes. */
  after: string;
  /** The earlier permission bits. */
  mode: number | null;
  /** The directories that the write made, outermost first. */
  createdDirs: string[];
};

export function sha256(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
