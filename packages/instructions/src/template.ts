const VARIABLE = /\{\{\s*(\w+)\s*\}\}/g;
const DEFAULT_ORDER = ["agent_instructions", "rules", "skills", "runtime_contract"] as const;

export interface Variables {
  agent: string;
  /** The session's start, so that the prompt does not change with the clock. */
  current_time_unix: string;
  agent_instructions: string;
  rules: string;
  skills: string;
  tool_injection: string;
  /** Always empty: history travels as messages. */
  history_messages: "";
  runtime_contract: string;
}

/** Fills the template in one pass, so braces in a value stay text. A name that is no variable stays as written. */
export function fillTemplate(
  template: string | undefined,
  variables: Variables,
  onUnknown: (name: string) => void,
): string {
  if (template === undefined) return DEFAULT_ORDER.flatMap((name) => variables[name] || []).join("\n\n");
  return template
    .replace(VARIABLE, (written, name: string) => {
      if (Object.hasOwn(variables, name)) return variables[name as keyof Variables];
      onUnknown(name);
      return written;
    })
    .trim();
}
