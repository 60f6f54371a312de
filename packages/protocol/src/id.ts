export function randomId(bytes = 10): string {
  // Not imported, so that a command which makes no id does not spend milliseconds on loading it.
  return process.getBuiltinModule("node:crypto").randomBytes(bytes).toString("hex");
}
