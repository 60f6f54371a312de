const MAX_LENGTH = 1000;
const MAX_STARS = 5;
const MAX_GROUPS = 8;

/** Why a glob is not matched, if it is not. Matching backtracks, and past these limits one name can take hours. */
export function globFault(glob: string): string | undefined {
  if (glob.length > MAX_LENGTH) return "is longer than 1,000 characters";
  if (count(glob, /\{/g) > MAX_GROUPS) return `has more than ${MAX_GROUPS} groups in braces`;
  const worst = starriest(glob);
  if (count(worst, /\*\*+/g) > MAX_STARS) return `has more than ${MAX_STARS} ** wildcards`;
  if (worst.split("/").some((name) => count(name, /\*+/g) > MAX_STARS))
    return `has more than ${MAX_STARS} wildcards in one name`;
  return undefined;
}

/** The glob with each group replaced by the choice that has the most wildcards. */
function starriest(glob: string): string {
  const simpler = glob.replace(/\{([^{}]*)\}/g, (_, choices: string) =>
    choices.split(",").reduce((most, each) => (count(each, /\*/g) > count(most, /\*/g) ? each : most)),
  );
  return simpler === glob ? glob : starriest(simpler);
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
