import { CambiumError, messageOf } from "@cambium/protocol";
import { Cron, CronDate } from "croner";
import { isTimeZone, wallTime } from "./time-zone.ts";

export interface Schedule {
  type: "cron" | "interval" | "once";
  /** A cron expression, milliseconds, or an ISO date and time. */
  value: string;
  timezone: string;
}

const MAX_VALUE_CHARS = 200;
const MAX_INTERVAL_MS = 10 * 366 * 86_400_000;
/** A time that passed while the model was writing the call still means "now". */
const GRACE_MS = 60_000;
/** Enough runs to meet the shortest gap of any list of seconds, minutes or hours. */
const SAMPLED_RUNS = 61;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?$/;

/** When a new or changed schedule first runs. Throws if it is malformed, never runs, or repeats too often. */
export function firstRun(schedule: Schedule, now: number, minIntervalMs: number): number {
  const { type, value, timezone } = schedule;
  if (value.length > MAX_VALUE_CHARS) throw refusal(`A schedule has at most ${MAX_VALUE_CHARS} characters.`);
  if (!isTimeZone(timezone)) throw refusal(`"${timezone}" is not a time zone. Use a name such as Europe/Berlin.`);
  const runs = type === "once" ? [onceAt(schedule, now)] : upcoming(schedule, now);
  const [first] = runs;
  if (first === undefined) throw refusal(`"${value}" matches no time in the future. Check its day, month and year.`);
  const gap = Math.min(...runs.slice(1).map((at, index) => at - (runs[index] ?? 0)));
  if (gap < minIntervalMs) {
    throw refusal(
      `"${value}" would run again after ${gap} ms. Runs must be ${minIntervalMs} ms or more apart (scheduler.min_interval_ms).`,
    );
  }
  return first;
}

/** The run that follows the one that was `due`. It is after `now`, so all that were missed count as one. */
export function followingRun(schedule: Schedule, due: number, now: number): number | undefined {
  if (schedule.type === "once") return undefined;
  if (schedule.type === "cron") return cronOf(schedule).nextRun(new Date(now))?.getTime();
  // Counted from the slot and not from now, so that late runs do not make it drift.
  const every = intervalOf(schedule);
  return due + (Math.floor((now - due) / every) + 1) * every;
}

/** In words, so that whoever set it can see a mistake. */
export function describeSchedule(schedule: Schedule): string {
  const { type, value } = schedule;
  if (type === "once") return `once at ${value}`;
  if (type === "cron") return `cron "${value}" (${cronOf(schedule).describe()?.replace(/\.$/, "")})`;
  const every = intervalOf(schedule);
  const [unit, size] = UNITS.find(([, size]) => every % size === 0) ?? ["ms", 1];
  return `every ${every / size} ${unit}`;
}

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

function upcoming(schedule: Schedule, now: number): number[] {
  if (schedule.type === "interval") return [now + intervalOf(schedule), now + 2 * intervalOf(schedule)];
  return cronOf(schedule)
    .nextRuns(SAMPLED_RUNS, new Date(now))
    .map((run) => run.getTime());
}

function cronOf({ value, timezone }: Schedule): Cron {
  const example = 'Write minute, hour, day, month and weekday, such as "0 9 * * 1-5".';
  // croner takes anything with a colon for a date.
  if (value.includes(":")) throw refusal(`"${value}" is not a cron expression. ${example}`);
  try {
    // Without this rule "30 1,13 * * *" would run twice in the hour that autumn repeats.
    return new Cron(value, { timezone, fixedTimeRule: "no-wildcard" });
  } catch (error) {
    const cause = messageOf(error).replace(/^CronPattern: |\.$/g, "");
    throw refusal(`"${value}" is not a cron expression: ${cause}. ${example}`);
  }
}

function intervalOf({ value }: Schedule): number {
  const ms = /^\d+$/.test(value) ? Number(value) : 0;
  if (ms > 0 && ms <= MAX_INTERVAL_MS) return ms;
  throw refusal(`"${value}" is not an interval. Give whole milliseconds, up to ten years: "3600000" is an hour.`);
}

function onceAt({ value, timezone }: Schedule, now: number): number {
  const at = instantOf(value, timezone);
  const clock = `It is now ${wallTime(now, timezone)}.`;
  if (Number.isNaN(at)) throw refusal(`"${value}" is not a date and time. Write it as 2030-01-31T09:00. ${clock}`);
  if (at < now - GRACE_MS) throw refusal(`${value} is in the past. ${clock}`);
  return Math.max(at, now);
}

function instantOf(value: string, timezone: string): number {
  const [, day, , , , offset] = ISO_TIME.exec(value) ?? [];
  // Date reads 30 February as a day in March.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) return Number.NaN;
  if (offset) return Date.parse(value);
  try {
    return new CronDate(value, timezone).getTime();
  } catch {
    return Number.NaN;
  }
}

function refusal(message: string): CambiumError {
  return new CambiumError("failed", message);
}
