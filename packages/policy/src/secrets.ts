import type { Json } from "@cambium/protocol";
import type { PolicyOptions } from "./options.ts";

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)$/i;

/** Shorter values turn up in ordinary text by chance. */
const MIN_LENGTH = 8;

const SHAPES = [
  /\b(sk-[\w-]{20}|gh[pousr]_\w{20}|github_pat_\w{20}|glpat-[\w-]{20}|xox[abprs]-[\w-]{10}|AKIA[A-Z\d]{16}|AIza[\w-]{30}|syt_\w{20})/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----/,
  /\b(Bearer|Basic) (?=[a-z]{0,40}[\d=])[\w.~+/=-]{16}/i,
  /:\/\/[^\s/:@]{1,100}:[^\s/@$]{4,200}@/,
  /(api[_-]?key|token|secret|password)["']?\s{0,4}[:=]\s{0,4}["'][^\s"'$]{8,200}["']/i,
];

/** Whether a call's arguments hold a known credential, or something shaped like one. */
export function holdsCredential(input: Json, { env, secrets }: PolicyOptions): boolean {
  const named = Object.entries(env).flatMap(([name, value]) => (value && SECRET_NAME.test(name) ? [value] : []));
  const known = [...named, ...(secrets?.() ?? [])].filter((value) => value.length >= MIN_LENGTH);
  return stringsIn(input).some(
    (text) => known.some((value) => text.includes(value)) || SHAPES.some((shape) => shape.test(text)),
  );
}

function stringsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
