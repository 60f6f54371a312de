export function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

export function machineTimeZone(): string {
  // Node names no zone, or an unusable one, when TZ holds something that it cannot read; its clock is then on UTC.
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return timeZone && isTimeZone(timeZone) ? timeZone : "UTC";
}

/** Such as `2027-03-14 03:00:00 America/New_York`. Swedish is the locale that writes dates in ISO order. */
export function wallTime(at: number, timeZone: string): string {
  return `${new Date(at).toLocaleString("sv-SE", { timeZone })} ${timeZone}`;
}
