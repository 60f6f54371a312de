import { sliced, type Word } from "../word.ts";

/** Option names are given without dashes, separated by spaces: `"o output"`. */
export interface Arguments {
  operands: Word[];
  has(names: string): boolean;
  values(names: string): Word[];
  /** The values of `--name=value` options that were not declared, which may be paths. */
  strays: Word[];
  /** No argument is left to run time, where it could turn out to be an option. */
  known: boolean;
}

interface Option {
  name: string;
  long: boolean;
  value?: Word | undefined;
}

/** GNU programs take any prefix of a long option: `--out` is `--output`. */
function isNamed({ name, long }: Option, names: string): boolean {
  return names.split(" ").some((one) => (long ? one.length > 1 && one.startsWith(name) : one === name));
}

/** Reads arguments as getopt does. With `leading`, options end at the first operand, as they do for a wrapper. */
export function scan(args: readonly Word[], valued = "", leading = false): Arguments {
  const options: Option[] = [];
  const operands: Word[] = [];
  const strays: Word[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word; word = rest.shift()) {
    const { text } = word;
    if (text === "--") operands.push(...rest.splice(0));
    else if (!text.startsWith("-") || text === "-") operands.push(word, ...(leading ? rest.splice(0) : []));
    else if (text.startsWith("--")) {
      const [name = ""] = text.slice(2).split("=");
      const option: Option = { name, long: true };
      if (text.includes("=")) option.value = sliced(word, name.length + 3);
      else if (valued.split(" ").includes(name)) option.value = rest.shift();
      if (option.value && !isNamed(option, valued)) strays.push(option.value);
      options.push(option);
    } else {
      for (let at = 1; at < text.length; at++) {
        const option: Option = { name: text.charAt(at), long: false };
        options.push(option);
        if (!isNamed(option, valued)) continue;
        option.value = at + 1 < text.length ? sliced(word, at + 1) : rest.shift();
        break;
      }
    }
  }
  return {
    operands,
    strays,
    known: args.every((word) => word.known),
    has: (names) => options.some((option) => isNamed(option, names)),
    values: (names) => options.flatMap((option) => (option.value && isNamed(option, names) ? [option.value] : [])),
  };
}
