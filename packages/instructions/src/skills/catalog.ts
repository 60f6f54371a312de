import { shortened } from "@cambium/protocol";
import type { Skill } from "./skill.ts";
import type { ChatSkill } from "./switches.ts";

const UNKNOWN_WINDOW_BUDGET = 8000;
const SHORTEST_DESCRIPTION = 32;
const HEADER = "Skills. When one fits the task, load it first with skill_instructions:";

/** In bytes: 2% of the window, at the four bytes to a token that all estimates use. */
export function catalogBudget(window: number | null): number {
  return window === null ? UNKNOWN_WINDOW_BUDGET : Math.floor(window * 0.02) * 4;
}

/** The skills' metadata within the budget. Paths go first, then descriptions get shorter, and only then skills go. */
export function renderCatalog(skills: readonly Skill[], budget: number, header: string = HEADER): string {
  if (skills.length === 0) return "";
  const fits = (text: string): boolean => text.length <= budget && Buffer.byteLength(text) <= budget;
  const render = (shown: readonly Skill[], length: number, paths = false): string => {
    const omitted = skills.length - shown.length;
    const warning =
      omitted > 0 ? [`Warning: ${omitted} more did not fit. skill_instructions finds them by keyword.`] : [];
    return [header, ...shown.map((skill) => lineOf(skill, length, paths)), ...warning].join("\n");
  };
  const whole = render(skills, Number.POSITIVE_INFINITY, true);
  if (fits(whole)) return whole;
  if (fits(render(skills, SHORTEST_DESCRIPTION))) {
    const longest = skills.reduce((most, { description }) => Math.max(most, description.length), 0);
    return render(
      skills,
      largest(SHORTEST_DESCRIPTION, longest, (length) => fits(render(skills, length))),
    );
  }
  // The project's skills are the likeliest to be needed here, so they are the last to go.
  const ranked = skills.toSorted((a, b) => Number(b.id.startsWith("project")) - Number(a.id.startsWith("project")));
  const first = (count: number): string => render(ranked.slice(0, count), SHORTEST_DESCRIPTION);
  return first(largest(0, skills.length, (count) => fits(first(count))));
}

function lineOf({ id, name, description, path, seen }: Skill, length: number, withPath: boolean): string {
  const label = id.endsWith(`:${name}`) || id.endsWith(`/${name}`) ? id : `${id} (${name})`;
  return `- ${label}: ${shortened(description, length)}${withPath ? ` [${seen?.path ?? path}]` : ""}`;
}

/** The largest number up to `high` that passes, or else `low`. */
function largest(low: number, high: number, passes: (value: number) => boolean): number {
  if (low >= high) return low;
  const middle = Math.ceil((low + high) / 2);
  return passes(middle) ? largest(middle, high, passes) : largest(low, middle - 1, passes);
}

export function renderBody({ id, body, ...skill }: Skill): string {
  const folder = skill.seen?.folder ?? skill.folder;
  const text = body().replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => folder);
  return `<skill id=${JSON.stringify(id)} folder=${JSON.stringify(folder)}>\n${text}\n</skill>`;
}

/** The metadata of the listed skills, then the whole of those that are on. */
export function renderSkills(
  skills: readonly ChatSkill[],
  budget: number,
  header?: string,
): { catalog: string; text: string } {
  const catalog = renderCatalog(
    skills.filter(({ state }) => state === "listed"),
    budget,
    header,
  );
  const bodies = skills.filter(({ state }) => state === "on").map(renderBody);
  return { catalog, text: [...(catalog ? [catalog] : []), ...bodies].join("\n\n") };
}
