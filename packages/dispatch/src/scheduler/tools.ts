import { CambiumError, type Chat, chatKey, defineTool, type Tool, type ToolContext } from "@cambium/protocol";
import * as z from "zod";
import type { TaskBook, TaskChange } from "./book.ts";
import { describeSchedule } from "./schedule.ts";
import type { Author, Task } from "./task.ts";
import { wallTime } from "./time-zone.ts";

const MAX_PROMPT_CHARS = 8000;

const prompt = z.string().trim().min(1).max(MAX_PROMPT_CHARS).describe("What to do at each run, complete by itself");
const scheduleType = z.enum(["cron", "interval", "once"]);
const scheduleValue = z
  .preprocess((value) => (typeof value === "number" ? String(value) : value), z.string().trim())
  .describe("A cron expression, milliseconds, or an ISO date and time");
const timezone = z.string().max(100).describe("IANA name; by default the bot's");
const contextMode = z.enum(["group", "isolated"]).describe("group sees this conversation; isolated starts fresh");

/** They pass as the bot's own notes: nobody is asked, but plan mode and a dry run hold them back. */
const writes = () => [{ kind: "memory" as const }];

export function taskTools(book: TaskBook, chatOf: (context: ToolContext) => Chat): Tool[] {
  const authorOf = (context: ToolContext): Author => {
    const { sender, role } = context.origin;
    return { chat: chatOf(context), sender, role };
  };

  const schedule = defineTool({
    name: "tasks_schedule",
    description: "Schedule a prompt to run later or repeatedly. Each answer is posted in this chat.",
    groups: ["chat"],
    input: z.object({
      prompt,
      schedule_type: scheduleType,
      schedule_value: scheduleValue,
      timezone: timezone.optional(),
      context_mode: contextMode.default("group"),
    }),
    effects: writes,
    async run({ prompt, schedule_type: type, schedule_value: value, timezone, context_mode }, context) {
      const task = await book.add(
        { prompt, context: context_mode, schedule: { type, value, timezone } },
        authorOf(context),
      );
      return { text: `Scheduled ${headline(task)}` };
    },
  });

  const list = defineTool({
    name: "tasks_list",
    description: "List this chat's scheduled tasks. An admin may name another chat.",
    groups: ["chat"],
    input: z.object({
      include_inactive: z.boolean().default(true),
      channel: z.string().optional(),
      chat_id: z.string().optional(),
    }),
    effects: () => [],
    async run({ include_inactive, channel, chat_id }, context) {
      const by = authorOf(context);
      const chat = { channel: channel || by.chat.channel, id: chat_id || by.chat.id };
      const tasks = (await book.list(by, chat)).filter(({ status }) => include_inactive || status === "active");
      const lines = tasks.map((task) => `${headline(task)}\n  ${JSON.stringify(task.prompt)}`);
      return {
        text: lines.join("\n") || `${chatKey(chat)} has no ${include_inactive ? "" : "active "}scheduled tasks.`,
      };
    },
  });

  const update = defineTool({
    name: "tasks_update",
    description: "Pause, resume, end (done) or change a scheduled task. Give only what changes.",
    groups: ["chat"],
    input: z.object({
      task_id: z.string().max(100),
      status: z.enum(["active", "paused", "done"]).optional(),
      prompt: prompt.optional(),
      schedule_type: scheduleType.optional(),
      schedule_value: scheduleValue.optional(),
      timezone: timezone.optional(),
      context_mode: contextMode.optional(),
    }),
    effects: writes,
    async run({ task_id, schedule_type: type, schedule_value: value, context_mode, ...rest }, context) {
      const wanted: TaskChange = { ...rest, type, value, context: context_mode };
      // Some models fill an optional text with "".
      const given = Object.entries(wanted).filter(([, field]) => field);
      if (given.length === 0) throw new CambiumError("failed", "Nothing to change: give a status, prompt or schedule.");
      return { text: `Updated ${headline(await book.update(task_id, Object.fromEntries(given), authorOf(context)))}` };
    },
  });

  return [schedule, list, update];
}

function headline({ id, status, schedule, context, nextRunAt, lastRunAt }: Task): string {
  const run = (which: string, at: number | null): string[] =>
    at === null ? [] : [`${which} run ${wallTime(at, schedule.timezone)}`];
  const facts = [status, describeSchedule(schedule), `${context} context`];
  return `task ${id}: ${[...facts, ...run("next", nextRunAt), ...run("last", lastRunAt)].join("; ")}.`;
}
