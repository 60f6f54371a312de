// A name holds no slash or dot, which is what tells a command from a message that starts with a path.
const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{M}\p{N}_:-]*|\?`;
// Unicode classes take a millisecond each to compile, which a start with plain names and a plain message is spared.
let wholeName: RegExp | undefined;
let lineStart: RegExp | undefined;

export function isCommandName(name: string): boolean {
  if (/^(?:[a-z][\w:-]*|\?)$/.test(name)) return true;
  wholeName ??= new RegExp(`^(?:${NAME})$`, "u");
  return wholeName.test(name);
}

/** The name, in lower case and without its slash, and the trimmed rest. `undefined` for an ordinary message. */
export function parseCommandLine(text: string): { name: string; args: string } | undefined {
  if (!/^\s*\//.test(text)) return undefined;
  lineStart ??= new RegExp(String.raw`^\s*/(${NAME})(?=\s|$)`, "u");
  const [start, name] = lineStart.exec(text) ?? [];
  if (start === undefined || name === undefined) return undefined;
  return { name: name.toLowerCase(), args: text.slice(start.length).trim() };
}

/** Whether a door should submit this text as a command. `/usr/bin/x is broken` is a message. */
export function isCommandLine(text: string): boolean {
  return parseCommandLine(text) !== undefined;
}
