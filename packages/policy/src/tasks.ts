import { CambiumError, type Command, defineCommand, defineTool, type SessionState, type Tool } from "@cambium/protocol";
import * as z from "zod";

/** The fact that holds the list, as `Task[]`. */
const TASKS = "tasks";

const MAX_TASKS = 50;
const MAX_TEXT = 300;

const task = z.object({ text: z.string(), status: z.enum(["pending", "in_progress", "done"]) });

export type Task = z.output<typeof task>;

const MARKS: Record<Task["status"], string> = { pending: "[ ]", in_progress: "[>]", done: "[x]" };

export function tasksOf({ facts }: Pick<SessionState, "facts">): Task[] {
  return z.array(task).safeParse(facts[TASKS]).data ?? [];
}

function render(tasks: readonly Task[]): string {
  return tasks.map(({ text, status }) => `${MARKS[status]} ${text}`).join("\n") || "The task list is empty.";
}

export const updateTasks: Tool = defineTool({
  name: "update_tasks",
  description: "Replace the task list that the user sees. For work of three steps or more; keep it current.",
  groups: ["chat"],
  input: z.object({ tasks: z.array(task) }),
  cap: { max_lines: MAX_TASKS + 1, max_chars: MAX_TASKS * (MAX_TEXT + 10) },
  effects: () => [],
  async run(input, { session }) {
    const tasks = input.tasks.map(({ text, status }) => ({ text: text.replace(/[\s\p{Cc}]+/gu, " ").trim(), status }));
    if (tasks.length > MAX_TASKS || tasks.some(({ text }) => text === "" || text.length > MAX_TEXT)) {
      throw new CambiumError(
        "failed",
        `The list is unchanged: it takes ${MAX_TASKS} tasks of 1 to ${MAX_TEXT} characters.`,
      );
    }
    await session.append([{ type: "fact", kind: TASKS, data: tasks }]);
    const done = tasks.filter(({ status }) => status === "done").length;
    return { text: render(tasks), pinned: "tasks", display: { summary: `${done} of ${tasks.length} tasks done` } };
  },
});

export const tasksCommand: Command = defineCommand({
  name: "tasks",
  aliases: ["todos"],
  usage: "[clear]",
  description: "Show the agent's task list, or clear it.",
  immediate: true,
  async run(args, { session }) {
    if (args === "clear") {
      if (tasksOf(session.state).length > 0) await session.note("The user cleared the task list.");
      await session.append([{ type: "fact", kind: TASKS, data: [] }]);
    } else if (args !== "") throw new CambiumError("failed", "Usage: /tasks [clear]");
    const tasks = tasksOf(session.state);
    return { text: render(tasks), data: { tasks } };
  },
});
