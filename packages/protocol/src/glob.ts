const MAX_LENGTH = 1000;
const MAX_GLOBSTARS = 4;
/** Each wildcard after the first in a name multiplies the work by that name's length. */
const MAX_FURTHER_STARS = 2;
const MAX_GROUPS = 8;

/** Why a glob is not matched, if it is not. Matching backtracks, and past these limits one name can take hours. */
export function globFault(glob: string): string | undefined {
  if (glob.length > MAX_LENGTH) return "is longer than 1,000 characters";
  if (count(glob, /\{/g) > MAX_GROUPS) return `has more than ${MAX_GROUPS} groups in braces`;
  const worst = starriest(glob);
  if (count(worst, /\*\*+/g) > MAX_GLOBSTARS) return `has more than ${MAX_GLOBSTARS} ** wildcards`;
  const further = worst.split("/").reduce((sum, name) => sum + Math.max(0, count(name, /\*+/g) - 1), 0);
  if (further > MAX_FURTHER_STARS) return `has too many wildcards: ${MAX_FURTHER_STARS} may follow the first in a name`;
  if (/[*+]\([^)]*[*?]/.test(glob)) return "repeats a group that holds a wildcard";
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
