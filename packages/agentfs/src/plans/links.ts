import { lstatSync } from "node:fs";
import { CambiumError } from "@cambium/protocol";

/** An agent can write in its `context/`, and a link there would have this program read or write a file for it. */
export function refuseLinks(paths: readonly string[]): void {
  const link = paths.find((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
  if (link)
    throw new CambiumError("config", `${link} is a link, which a plan never follows. Put the file itself there.`);
}
