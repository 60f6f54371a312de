export type Paint = (text: string) => string;

function sgr(on: number, off: number): Paint {
  const [open, close] = [`\x1b[${on}m`, `\x1b[${off}m`];
  return (text) => (text === "" ? "" : open + text.replaceAll(close, close + open) + close);
}

// Only the terminal's own palette, and never its black, white or a background: these suit light and dark themes alike.
export const bold = sgr(1, 22);
export const dim = sgr(2, 22);
export const italic = sgr(3, 23);
export const underline = sgr(4, 24);
export const inverse = sgr(7, 27);
export const struck = sgr(9, 29);
export const red = sgr(31, 39);
export const green = sgr(32, 39);
export const yellow = sgr(33, 39);
export const blue = sgr(34, 39);
export const magenta = sgr(35, 39);
export const cyan = sgr(36, 39);
export const plain: Paint = (text) => text;

export type Environment = Readonly<Record<string, string | undefined>>;

/** `FORCE_COLOR` outranks `NO_COLOR`, as it does in Node itself. */
export function wantsColour(env: Environment, isTTY: boolean): boolean {
  if (env.FORCE_COLOR !== undefined) return env.FORCE_COLOR !== "0" && env.FORCE_COLOR !== "false";
  return !env.NO_COLOR && isTTY && env.TERM !== "dumb";
}
