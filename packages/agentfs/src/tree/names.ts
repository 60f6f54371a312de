import { CambiumError } from "@cambium/protocol";

const NAME = /^[A-Za-z0-9][\w.+-]{0,63}$/;

/** Whether a name can be one file in the tree, and cannot be taken for another object's socket or controls. */
export function isName(name: string): boolean {
  return NAME.test(name) && !/\.(d|sock)$/.test(name);
}

export function checkName(kind: string, name: string): string {
  if (kind === "session" && name === "index")
    throw new CambiumError(
      "config",
      'A session cannot be called "index", which lists the others. Choose another name.',
    );
  if (isName(name)) return name;
  throw new CambiumError(
    "config",
    `${JSON.stringify(name.slice(0, 80))} is not a valid ${kind} name. Use up to 64 letters, digits and "._+-", ` +
      'starting with a letter or digit, without a slash, and not ending in ".d" or ".sock".',
  );
}
