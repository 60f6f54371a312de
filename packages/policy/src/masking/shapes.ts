/** Half-open offsets into a text. */
export type Span = readonly [start: number, end: number];

/** A credential that is recognised by what stands before it. `before` must look back no further than `LOOK_BACK`. */
interface Shape {
  /** What `before` ends in. Only there is it tried, which is far quicker than looking behind every character. */
  cue: string;
  before: string;
  character: string;
  min: number;
  max: number;
  after?: string;
  accepts(value: string, label: string | undefined): boolean;
}

export const LOOK_BACK = 160;
const LONGEST_CUE = 16;

const QUOTE = "[\"'`]";
const LABEL =
  "(?:api|access|secret|private|auth)[_-]?key|secret|password|passwd|passphrase|(?:[a-z][_-]?)?token(?<!(?:sync|next|page)[_-]?token)";
const VENDOR = "sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza|syt_|gsk_|tvly-";

/** A variable, a template, a placeholder, a path or an address stands for a credential and is none itself. */
const EXPRESSION = /^[$<%{[]|\$[{(]|\{\{|^[A-Z]+(_[A-Z\d]+)+$|^(\.{0,2}|~)\/[\w./-]+$|:\/\/|^(.)\3+$/;

const hasDigit = (value: string): boolean => /\d/.test(value);

const SHAPES: readonly Shape[] = [
  {
    cue: QUOTE,
    before: String.raw`(${LABEL})\\?${QUOTE}?\]?[ \t]{0,8}(?:[:=]|:=|=>|<-|: ?str(?:ing)? ?=)[ \t]{0,8}\\?${QUOTE}`,
    character: "[^\\s\"'`\\\\…]",
    min: 8,
    max: 2000,
    after: String.raw`\\?${QUOTE}|\u2026|$`,
    // In a parser, a token is a word.
    accepts: (value, label) => !EXPRESSION.test(value) && (hasDigit(value) || label?.toLowerCase() !== "token"),
  },
  // As `env` or a `.env` file shows it. In code, an unquoted value after a lower-case name is a variable.
  {
    cue: "(?:key|secret|passw(?:or)?d|token)=",
    before: `(${LABEL})=`,
    character: String.raw`[\w+/=@!.~-]`,
    min: 8,
    max: 2000,
    after: String.raw`[\s"\\\u2026]|$`,
    accepts: (value, label) => label === label?.toUpperCase() && hasDigit(value) && !EXPRESSION.test(value),
  },
  {
    cue: VENDOR,
    before: String.raw`(?<![\w-])(?:${VENDOR})`,
    character: String.raw`[\w-]`,
    min: 16,
    max: 400,
    accepts: hasDigit,
  },
  {
    cue: "Bearer |Basic ",
    before: String.raw`\b(?:Bearer|Basic) `,
    character: String.raw`[\w.~+/=-]`,
    min: 16,
    max: 4000,
    accepts: hasDigit,
  },
  {
    cue: ":",
    before: String.raw`://[^\s/:@]{0,100}:`,
    character: "[^\\s/@\"'`]",
    min: 4,
    max: 200,
    after: "@",
    accepts: (value) => !EXPRESSION.test(value),
  },
  {
    cue: "KEY-----",
    before: "-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----",
    character: String.raw`[\s\\A-Z\d+/=]`,
    min: 40,
    max: 8000,
    accepts: (value) => /[A-Za-z\d+/]{40}/.test(value),
  },
];

const PATTERNS = SHAPES.map(({ cue, before, character, min, max, after = "", accepts }) => ({
  cue: new RegExp(cue, "gi"),
  whole: new RegExp(`(?<=${before})${character}{${min},${max}}(?=${after})`, "yi"),
  open: new RegExp(String.raw`(?<=${before})${character}{1,${max}}\\?$`, "yi"),
  accepts,
}));

/** Each place is judged by itself, so the outcome does not depend on where a stream was split. */
function matchesAfter(cue: RegExp, pattern: RegExp, text: string, from: number): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (cue.lastIndex = Math.max(0, from - LONGEST_CUE); cue.test(text); ) {
    pattern.lastIndex = cue.lastIndex;
    const match = cue.lastIndex >= from && pattern.exec(text);
    if (match) matches.push(match);
  }
  return matches;
}

/** Every credential-shaped value that starts at `from` or later. */
export function shapedSpans(text: string, from: number): Span[] {
  return PATTERNS.flatMap(({ cue, whole, accepts }) =>
    matchesAfter(cue, whole, text, from)
      .filter(([value, label]) => accepts(value, label))
      .map((match): Span => [match.index, match.index + match[0].length]),
  );
}

/** Where a value starts that more text could yet make, or keep, credential-shaped. Otherwise the text's length. */
export function openShape(text: string, from: number): number {
  return Math.min(...PATTERNS.map(({ cue, open }) => matchesAfter(cue, open, text, from)[0]?.index ?? text.length));
}

const LABEL_AT_END = new RegExp(`(?:${LABEL})$`, "i");

/** Whether a field of an object is what `name = "value"` would be in text. */
export function isCredentialField(name: string, value: string): boolean {
  if (!LABEL_AT_END.test(name)) return false;
  const start = name.length + 2;
  return shapedSpans(`${name}="${value}"`, start).some((span) => span[0] === start);
}
