// A name holds no slash or dot, which is what tells a command from a message that starts with a path.
const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{M}\p{N}_:-]*|\?`;
const WHOLE_NAME = new RegExp(`^(?:${NAME})$`, "u");
const LINE_START = new RegExp(String.raw`^\s*/(${NAME})(?=\s|$)`, "u");

export function isCommandName(name: string): boolean {
  return WHOLE_NAME.test(name);
}

/** The name, in lower case and without its slash, and the trimmed rest. `undefined` for an ordinary message. */
export function parseCommandLine(text: string): { name: string; args: string } | undefined {
  const [start, name] = LINE_START.exec(text) ?? [];
  if (start === undefined || name === undefined) return undefined;
  return { name: name.toLowerCase(), args: text.slice(start.length).trim() };
}

/** Whether a door should submit this text as a command. `/usr/bin/x is broken` is a message. */
export function isCommandLine(text: string): boolean {
  return LINE_START.test(text);
}
