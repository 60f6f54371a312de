import { draftPrompt, type Frame, renderPrompt } from "./prompt.ts";
import { type SiteOptions, siteOf } from "./site.ts";
import { chatSkills } from "./skills/switches.ts";

/** The prompt that a new session in a folder would have, with a model of unknown window, and its two loaded parts. */
export function previewPrompt(
  options: SiteOptions,
  cwd: string,
  frame: Frame,
  onProblem?: (problem: string) => void,
): { system: string; rules: string; skills: string } {
  const site = siteOf(options, cwd, onProblem);
  const { system, record } = renderPrompt(draftPrompt(site, frame), {
    skills: chatSkills(site),
    window: null,
    started: Date.now(),
    tools: [],
  });
  return { system, rules: system.slice(...record.spans.rules), skills: system.slice(...record.spans.skills) };
}
