import { scan } from "./arguments.ts";
import { type Behaviour, each, type Invocation, mentioned, type Program, using } from "./behaviour.ts";

// A delimiter inside brackets does not end a pattern in every sed, so such patterns are not read.
const REGEX = String.raw`(?:\\[^\n]|\[[^\]/|#\n]*\]|[^\\[\n%])*`;
const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|[+~]\d+|/${REGEX.replace("%", "/")}/I?)`;
const SUBSTITUTION = ["/", "|", "#"]
  .map(
    (mark) => String.raw`s[${mark}]${REGEX.replace("%", mark)}[${mark}](?:\\[^\n]|[^\\\n${mark}])*[${mark}][gpiI\d]*`,
  )
  .join("|");

const MAX_SCRIPT = 2_000;

/** One sed command that only prints: no `w`, `r` or `e`. */
const SED_STEP = new RegExp(
  String.raw`[\s;]*(?:${ADDRESS}(?: *, *${ADDRESS})?)? *!? *(?:\{|(?:[pPdDnNgGhHxlqQ=}]|${SUBSTITUTION})(?= *(?:[;}\n]|$)))[\s;]*`,
  "gy",
);

function sed({ args }: Invocation): Behaviour {
  const { operands, has, values, known } = scan(args, "e expression f file l line-length");
  // BSD sed takes the backup suffix as a word of its own.
  if (has("i I") && operands[0]?.text === "") operands.shift();
  const scripts = has("e expression f file") ? values("e expression") : operands.splice(0, 1);
  const inPlace = has("i I in-place");
  const onlyPrints =
    scripts.length > 0 &&
    scripts.every(({ text }) => text.length <= MAX_SCRIPT && text.replace(/ +/g, " ").replace(SED_STEP, "") === "");
  return {
    readOnly: known && onlyPrints && !inPlace && !has("f file"),
    uses: [...using(inPlace ? "write" : "read", operands), ...using("read", values("f file"))],
  };
}

function awk({ args }: Invocation): Behaviour {
  const { operands, has, values, known } = scan(args, "F v f file i include");
  const program = has("f file") ? undefined : operands.shift();
  const plainOptions = args.every(({ text }) => !text.startsWith("-") || /^-[Fv]/.test(text));
  const source = program?.text.replaceAll("||", "") ?? "@";
  const escapes = /system|getline|ARGV|ENVIRON|SYMTAB|[|@]|print.*>/s.test(source);
  const inPlace = values("i include").some(({ text }) => text === "inplace");
  return {
    readOnly: known && plainOptions && !escapes,
    uses: [...using(inPlace ? "write" : "read", operands), ...mentioned(values("f file"))],
  };
}

export const EDITORS: [string, Program][] = [...each("sed gsed", sed), ...each("awk gawk mawk nawk", awk)];
