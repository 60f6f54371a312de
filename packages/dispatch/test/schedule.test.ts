import { hasCode } from "@cambium/protocol";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { describeSchedule, firstRun, followingRun, type Schedule } from "../src/scheduler/schedule.ts";

const NOW = Date.parse("2026-06-01T12:00:00Z");
const YORK = "America/New_York";

function runs(value: string, from: string, length: number): string[] {
  const schedule: Schedule = { type: "cron", value, timezone: YORK };
  const times = [firstRun(schedule, Date.parse(from), 1000)];
  for (let at = times[0]; at !== undefined && times.length < length; at = times.at(-1)) {
    times.push(followingRun(schedule, at, at) ?? Number.NaN);
  }
  return times.map((at) => new Date(at).toISOString().slice(5, 16));
}

test("a daily time that autumn repeats runs once, the first time", () => {
  expect(runs("30 1 * * *", "2026-10-31T00:00Z", 3)).toEqual(["10-31T05:30", "11-01T05:30", "11-02T06:30"]);
  expect(runs("30 1,13 * * *", "2026-11-01T00:00Z", 2)).toEqual(["11-01T05:30", "11-01T18:30"]);
});

test("a daily time that spring leaves out runs just after the gap", () => {
  expect(runs("30 2 * * *", "2027-03-13T00:00Z", 3)).toEqual(["03-13T07:30", "03-14T07:00", "03-15T06:30"]);
});

test("an hourly task keeps running through the repeated hour", () => {
  expect(runs("0 * * * *", "2026-11-01T04:30Z", 3)).toEqual(["11-01T05:00", "11-01T06:00", "11-01T07:00"]);
});

test.each([
  ["2026-07-01T09:00", "2026-07-01T13:00:00Z"],
  ["2026-12-01 09:00:30", "2026-12-01T14:00:30Z"],
  ["2026-07-01T09:00:00.250Z", "2026-07-01T09:00:00.250Z"],
  ["2026-07-01T09:00+02:00", "2026-07-01T07:00:00Z"],
  ["2026-07-01T09:00-0330", "2026-07-01T12:30:00Z"],
  ["2026-11-01T01:30", "2026-11-01T05:30:00Z"],
  ["2026-06-01T11:59:40Z", "2026-06-01T12:00:00Z"],
])("once at %s in New York is %s", (value, instant) => {
  expect(firstRun({ type: "once", value, timezone: YORK }, NOW, 1000)).toBe(Date.parse(instant));
});

test.each<[Schedule["type"], string, string]>([
  ["cron", "every day", "not a cron expression"],
  ["cron", "61 * * * *", "minute: 61"],
  ["cron", "2030-01-01T09:00", "not a cron expression"],
  ["cron", "0 0 31 2 *", "matches no time"],
  ["cron", "0,5 0 9 * * *", "again after 5000 ms"],
  ["cron", "1,".repeat(200), "at most 200 characters"],
  ["interval", "3600", "scheduler.min_interval_ms"],
  ["interval", "1h", "whole milliseconds"],
  ["interval", "0", "not an interval"],
  ["interval", "9".repeat(30), "not an interval"],
  ["once", "tomorrow", "not a date and time"],
  ["once", "2030-02-30T09:00Z", "not a date and time"],
  ["once", "2025-01-01T09:00", "in the past. It is now 2026-06-01 08:00:00 America/New_York"],
])("%s %s is refused", (type, value, message) => {
  expect(() => firstRun({ type, value, timezone: YORK }, NOW, 60_000)).toThrow(message);
});

test("an unknown time zone is refused", () => {
  expect(() => firstRun({ type: "cron", value: "@daily", timezone: "Mars" }, NOW, 1)).toThrow("not a time zone");
});

test("any text is either refused with a reason or runs in the future", async () => {
  const field = fc.constantFrom("*", "*/7", "*/0", "0", "31", "2", "5-1", "1,2", "L", "MON#2", "?", "x", "2030", "");
  const values = fc.oneof(
    fc.string(),
    fc.array(field, { minLength: 4, maxLength: 7 }).map((fields) => fields.join(" ")),
    fc.stringMatching(/^20\d\d-[01]\d-[0-3]\dT[0-2]\d:[0-6]\d(Z|\+\d\d:\d\d)?$/),
    fc.nat().map(String),
  );
  const property = fc.property(fc.constantFrom("cron", "interval", "once"), values, (type, value) => {
    const schedule = { type, value, timezone: "UTC" };
    try {
      return firstRun(schedule, NOW, 1000) >= NOW && !describeSchedule(schedule).includes("undefined");
    } catch (error) {
      return hasCode(error, "failed");
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 400 });
});

test("however late an interval runs, the next is the first of its own slots still ahead", async () => {
  const property = fc.property(fc.integer({ min: 1, max: 1e8 }), fc.nat(), (every, late) => {
    const next = followingRun({ type: "interval", value: String(every), timezone: "UTC" }, NOW, NOW + late) ?? 0;
    return (next - NOW) % every === 0 && next > NOW + late && next <= NOW + late + every;
  });
  await fc.assert(property, { seed: 11 });
});
