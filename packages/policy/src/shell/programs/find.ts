import type { Word } from "../word.ts";
import { type Behaviour, HERE, type Inner, type Invocation, UNKNOWN, using } from "./behaviour.ts";
import { deletionFlags } from "./writers.ts";

const NARROWING = /^-(i?name|i?path|i?wholename|i?regex|newer|[amc](time|min)|size|empty)$/;
const TAKES_VALUE = /^-(i?name|i?path|i?wholename|i?regex|printf)$/;

export function find(invocation: Invocation): Behaviour {
  const rest = [...invocation.args];
  const options: string[] = [];
  while (/^-([HLPEXdsx-]|O\d)$/.test(rest[0]?.text ?? "")) options.push(rest.shift()?.text ?? "");
  const end = rest.findIndex(({ text }) => /^[-(!]/.test(text));
  const named = rest.splice(0, end < 0 ? rest.length : end);
  const roots = named.length > 0 ? named : [HERE];

  const runs: Inner[] = [];
  const names: Word[] = [];
  const outputs: Word[] = [];
  for (let word = rest.shift(); word; word = rest.shift()) {
    options.push(word.text);
    if (word.text === "-name") names.push(...rest.splice(0, 1));
    else if (TAKES_VALUE.test(word.text)) rest.shift();
    else if (/^-(fprint[f0]?|fls)$/.test(word.text)) outputs.push(...rest.splice(0, 1));
    else if (/^-(exec|ok)(dir)?$/.test(word.text)) {
      const stop = rest.findIndex(({ text }, at) => text === ";" || (text === "+" && rest[at - 1]?.text === "{}"));
      const byName = names.some(isByProduct) && !options.some((option) => /^(!|,|-not|-or?)$/.test(option));
      const found = roots.map((root) => ({ ...root, tree: true, named: byName }));
      const words = rest.splice(0, stop < 0 ? rest.length : stop).flatMap((one) => filledIn(one, found));
      runs.push({ words, directory: word.text.endsWith("dir") ? UNKNOWN : undefined });
    }
  }

  const deletes = options.includes("-delete");
  const strays = options.some((option) => /^-(L|f|follow|files0-from)$/.test(option));
  return {
    readOnly: invocation.args.every(({ known }) => known) && !deletes && !strays && outputs.length === 0,
    uses: [...using("list", roots), ...using("write", outputs), ...(deletes ? using("write", roots) : [])],
    flags: deletes && !options.some((option) => NARROWING.test(option)) ? deletionFlags(roots, invocation) : [],
    runs,
  };
}

function isByProduct({ text }: Word): boolean {
  return /^(__pycache__|node_modules|\.\w+_cache|\*\.(pyc|egg-info))$/.test(text);
}

function filledIn(word: Word, found: Word[]): Word[] {
  if (word.text === "{}") return found;
  return [word.text.includes("{}") ? { text: word.text, known: false } : word];
}
