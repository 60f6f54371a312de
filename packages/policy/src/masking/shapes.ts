/** Half-open offsets into a text. */
export type Span = readonly [start: number, end: number];

/** A credential that is recognised by what stands before it. `before` must look back no further than `LOOK_BACK`. */
interface Shape {
  before: string;
  character: string;
  min: number;
  max: number;
  after?: string;
  accepts(value: string, label: string | undefined): boolean;
}

export const LOOK_BACK = 160;

const QUOTE = "[\"'`]";
const LABEL =
  "(?:api|access|secret|private|auth)[_-]?key|secret|password|passwd|passphrase|(?:[a-z][_-]?)?token(?<!(?:sync|next|page)[_-]?token)";
const VENDOR = "sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza|syt_|gsk_|tvly-";

/** A variable, a template, a placeholder, a path or an address stands for a credential and is none itself. */
const EXPRESSION = /^[$<%{[]|\$[{(]|\{\{|^[A-Z]+(_[A-Z\d]+)+$|^(\.{0,2}|~)\/[\w./-]+$|:\/\/|^(.)\3+$/;

const hasDigit = (value: string): boolean => /\d/.test(value);

const SHAPES: readonly Shape[] = [
  {
    before: String.raw`(${LABEL})\\?${QUOTE}?\]?[ \t]{0,8}(?:[:=]|:=|=>|<-|: ?str(?:ing)? ?=)[ \t]{0,8}\\?${QUOTE}`,
    character: "[^\\s\"'`\\\\…]",
    min: 8,
    max: 2000,
    after: String.raw`\\?${QUOTE}|…|$`,
    // In a parser, a token is a word.
    accepts: (value, label) => !EXPRESSION.test(value) && (hasDigit(value) || label?.toLowerCase() !== "token"),
  },
  { before: String.raw`(?<![\w-])(?:${VENDOR})`, character: String.raw`[\w-]`, min: 16, max: 400, accepts: hasDigit },
  { before: String.raw`\b(?:Bearer|Basic) `, character: String.raw`[\w.~+/=-]`, min: 16, max: 4000, accepts: hasDigit },
  {
    before: String.raw`://[^\s/:@]{0,100}:`,
    character: "[^\\s/@\"'`]",
    min: 4,
    max: 200,
    after: "@",
    accepts: (value) => !EXPRESSION.test(value),
  },
  {
    before: "-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----",
    character: String.raw`[\s\\A-Z\d+/=]`,
    min: 40,
    max: 8000,
    accepts: (value) => /[A-Za-z\d+/]{40}/.test(value),
  },
];

const PATTERNS = SHAPES.map(({ before, character, min, max, after = "", accepts }) => ({
  whole: new RegExp(`(?<=${before})${character}{${min},${max}}(?=${after})`, "gi"),
  open: new RegExp(String.raw`(?<=${before})${character}{1,${max}}\\?$`, "gi"),
  accepts,
}));

/** Spares most texts the patterns above, which must look behind every character. */
const CUE = new RegExp(`key|secret|pass|token|bearer|basic|://|${VENDOR}`, "i");

/** Every credential-shaped value that starts at `from` or later. */
export function shapedSpans(text: string, from: number): Span[] {
  if (!CUE.test(text)) return [];
  const spans: Span[] = [];
  for (const { whole, accepts } of PATTERNS) {
    whole.lastIndex = from;
    for (let match = whole.exec(text); match; match = whole.exec(text)) {
      if (accepts(match[0], match[1])) spans.push([match.index, whole.lastIndex]);
      // Each position is judged by itself, so the outcome does not depend on where a stream was split.
      whole.lastIndex = match.index + 1;
    }
  }
  return spans;
}

/** Where a value starts that more text could yet make, or keep, credential-shaped. Otherwise the text's length. */
export function openShape(text: string, from: number): number {
  if (!CUE.test(text)) return text.length;
  return PATTERNS.reduce((earliest, { open }) => {
    open.lastIndex = from;
    return Math.min(earliest, open.exec(text)?.index ?? earliest);
  }, text.length);
}

const LABEL_AT_END = new RegExp(`(?:${LABEL})$`, "i");

/** Whether a field of an object is what `name = "value"` would be in text. */
export function isCredentialField(name: string, value: string): boolean {
  if (!LABEL_AT_END.test(name)) return false;
  const start = name.length + 2;
  return shapedSpans(`${name}="${value}"`, start).some((span) => span[0] === start);
}
