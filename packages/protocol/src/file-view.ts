export interface ViewMount {
  /** On the host, with links resolved. */
  source: string;
  /** Where the session sees it. */
  target: string;
  mode: "ro" | "rw";
  /** A folder that Cambium keeps for the session, such as its home: no project, and none of Cambium's secrets. */
  kept?: boolean;
}

/** A file system made of mounts, which a session has in place of the host's, for file tools and programs alike. */
export interface FileView {
  mounts: readonly ViewMount[];
  /** Files and folders of the host that commands see read-only under their own names, as they see the system's. */
  programs?: readonly string[];
  /** Where relative paths start, in the view. */
  cwd: string;
  /** Set for every program. `HOME` is also what `~` means. */
  env: Readonly<Record<string, string>> & { HOME: string };
  /** The host's path for one in the view. It throws for a path that no mount covers, or lets be written. */
  resolve(path: string, access?: "read" | "write"): string;
  /** The view's name for a path of the host, if it has one. */
  show(path: string): string | undefined;
}
