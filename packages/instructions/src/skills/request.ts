import { CambiumError } from "@cambium/protocol";

const ACTIONS = ["list", "install", "remove", "test", "enable", "disable", "reset"] as const;

export interface SkillRequest {
  action: (typeof ACTIONS)[number];
  /** A path, a URL, an id or a name. */
  target: string;
  force: boolean;
}

export function skillRequest(word: string | undefined, target: string, force: boolean): SkillRequest {
  const action = ACTIONS.find((one) => one === (word || "list"));
  if (!action)
    throw new CambiumError("config", `"${word}" is not something to do with a skill. Use ${ACTIONS.join(", ")}.`);
  if (action !== "list" && target === "")
    throw new CambiumError(
      "config",
      `Name ${action === "install" ? "a path or a git URL" : "the skill"} to ${action}.`,
    );
  return { action, target, force };
}

/** A git URL, with the folder in the repository that follows a `#`. `undefined` for a path. */
export function gitSource(source: string): { url: string; folder: string } | undefined {
  const [, url, folder = ""] =
    /^((?:(?:https?|ssh|git|file):\/\/|\w[\w.-]*@[\w.-]+:)[^#\s]+)(?:#(.*))?$/.exec(source) ?? [];
  return url === undefined ? undefined : { url, folder };
}
