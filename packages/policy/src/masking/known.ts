import type { Span } from "./shapes.ts";

export interface MaskOptions {
  /** Variables whose names say that they hold a credential are read from it, once. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Asked at each use, since a login or a refresh adds to them. */
  secrets?(): readonly string[];
}

/** The values to mask wherever they stand. */
export interface Known {
  values(): readonly string[];
  learn(value: string): void;
}

/** Shorter values turn up in ordinary text by chance. */
const MIN_LENGTH = 8;
const MIN_FRAGMENT = 4;
const MAX_LEARNED = 64;

const SECRET_NAME = /(^|_)((API|ACCESS)?KEY|PASS|PAT|CREDENTIALS?)$|(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|_PWD)$/i;
const OPEN_NAME = /(SYNC_TOKEN|(PUBLIC|PUBLISHABLE|CACHE|SORT|PRIMARY)_KEY)$/i;
/** Paths, and the stock values of development databases, which are also everyday words. */
const OPEN_VALUE = /^(~?\/[\w.-]+\/[\w./-]*\.\w+|password|postgres|changeme|disabled|required|undefined)$/i;
const URL_PASSWORD = /^[\w+]+:\/\/[^\s/:@]*:([^\s/@]+)@/;

/** How Cambium's tools and most programs mark the place where they shortened something. */
const CUT = /…+|\.{3,}|\n\[[^\n]{0,200}\]\n/g;

export function createKnown({ env = {}, secrets }: MaskOptions): Known {
  const learned = new Set<string>();
  let inEnvironment: string[] | undefined;
  let given: readonly string[] = [];
  let all: string[] | undefined;
  return {
    values() {
      const now = secrets?.() ?? [];
      if (all && now.length === given.length && now.every((secret, at) => secret === given[at])) return all;
      given = [...now];
      inEnvironment ??= Object.entries(env).flatMap(([name, value = ""]) => credentialsIn(name, value.trim()));
      const spelt = [...given, ...inEnvironment, ...learned].flatMap(spellings);
      all = [...new Set(spelt)].filter(({ length }) => length >= MIN_LENGTH);
      return all;
    },
    learn(value) {
      if (learned.has(value) || value.length < MIN_LENGTH || !/\d/.test(value) || !/[a-z]/i.test(value)) return;
      learned.add(value);
      // A file of test fixtures must not slow down all that follows.
      if (learned.size > MAX_LEARNED) learned.delete(learned.values().next().value ?? "");
      all = undefined;
    },
  };
}

function credentialsIn(name: string, value: string): string[] {
  const named = SECRET_NAME.test(name) && !OPEN_NAME.test(name);
  const credential = named ? value : URL_PASSWORD.exec(value)?.[1];
  return credential && !OPEN_VALUE.test(credential) ? [credential] : [];
}

function spellings(secret: string): string[] {
  const lines = secret.includes("\n") ? secret.split(/\r?\n/).filter((line) => /^\S{32,}$/.test(line)) : [];
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed()), ...lines];
}

/** Every known value from `from` on, and a long start of one that the text ends in. */
export function knownSpans(text: string, from: number, values: readonly string[]): Span[] {
  const spans: Span[] = [];
  for (const value of values) {
    for (let at = text.indexOf(value, from); at !== -1; at = text.indexOf(value, at + 1))
      spans.push([at, at + value.length]);
  }
  const start = startOfPartial(text, from, text.length, values);
  return text.length - start >= MIN_LENGTH ? [...spans, [start, text.length]] : spans;
}

/** What is left of known values on either side of a place where the text was shortened. */
export function fragmentSpans(text: string, from: number, values: readonly string[]): Span[] {
  if (values.length === 0) return [];
  return [...text.slice(from).matchAll(CUT)].flatMap((cut) => {
    const [before, after] = [from + cut.index, from + cut.index + cut[0].length];
    const sides: Span[] = [
      [startOfPartial(text, from, before, values), before],
      [after, endOfRemainder(text, after, values)],
    ];
    return sides.filter(([start, end]) => end - start >= MIN_FRAGMENT);
  });
}

/** The earliest place from which the text up to `end` is the start of a value but not all of it. Otherwise `end`. */
export function startOfPartial(text: string, from: number, end: number, values: readonly string[]): number {
  let earliest = end;
  for (const value of values) {
    const first = value.charCodeAt(0);
    for (let at = Math.max(from, end - value.length + 1); at < earliest; at++) {
      if (text.charCodeAt(at) === first && value.startsWith(text.slice(at, end))) earliest = at;
    }
  }
  return earliest;
}

function endOfRemainder(text: string, start: number, values: readonly string[]): number {
  const opening = text.slice(start, start + MIN_FRAGMENT);
  let latest = start;
  for (const value of opening.length < MIN_FRAGMENT ? [] : values) {
    for (let at = value.indexOf(opening); at !== -1; at = value.indexOf(opening, at + 1)) {
      if (text.startsWith(value.slice(at), start)) latest = Math.max(latest, start + value.length - at);
    }
  }
  return latest;
}
