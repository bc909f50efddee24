const HALF_DAY_MS = 12 * 3_600_000;

export function browserZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC";
}

/** Making a format takes far longer than using one, and a list shows hundreds of times. */
const formats = new Map<string, Intl.DateTimeFormat>();

function formatOf(locales: readonly string[], options: Intl.DateTimeFormatOptions) {
  const name = JSON.stringify([locales, options]);
  let format = formats.get(name);
  if (!format) {
    format = new Intl.DateTimeFormat(locales, options);
    formats.set(name, format);
  }
  return format;
}

/** The server may know a zone that the browser does not. UTC then stands in for it. */
export function knownZone(timeZone: string): string {
  try {
    formatOf(["en"], { timeZone });
    return timeZone;
  } catch {
    return "UTC";
  }
}

/** Hours run to 23, as they do in cron. */
export function formatTime(ms: number, options: Intl.DateTimeFormatOptions): string {
  const timeZone = options.timeZone && knownZone(options.timeZone);
  return formatOf(navigator.languages, { hourCycle: "h23", ...options, timeZone }).format(ms);
}

/** Such as 2027-03-28. */
export function isoDate(ms: number, timeZone: string): string {
  return formatOf(["sv"], { timeZone: knownZone(timeZone) }).format(ms);
}

function offsetMs(ms: number, timeZone: string): number {
  const options = { dateStyle: "short", timeStyle: "medium", timeZone } as const;
  const wall = formatOf(["sv"], options).format(ms);
  return Date.parse(`${wall.replace(" ", "T")}Z`) - Math.floor(ms / 1000) * 1000;
}

/** Whether clocks show this time twice, since they go back. */
function isRepeated(ms: number, zone: string): boolean {
  const own = offsetMs(ms, zone);
  return [ms - HALF_DAY_MS, ms + HALF_DAY_MS].some((near) => {
    const other = offsetMs(near, zone);
    return other !== own && offsetMs(ms + own - other, zone) === other;
  });
}

function timeOptions(ms: number, timeZone: string, isLabelled: boolean) {
  const zone = knownZone(timeZone);
  const needsLabel = isLabelled || zone !== timeZone || isRepeated(ms, zone);
  const timeZoneName = needsLabel ? "short" : undefined;
  return { hour: "2-digit", minute: "2-digit", timeZone, timeZoneName } as const;
}

/** Such as 02:30. A time that comes twice in one night names its zone. */
export function timeOfDay(ms: number, timeZone: string): string {
  return formatTime(ms, timeOptions(ms, timeZone, false));
}

function dayOptions(ms: number, timeZone: string) {
  const yearOf = (at: number) => isoDate(at, timeZone).slice(0, 4);
  const year = yearOf(ms) === yearOf(Date.now()) ? undefined : "numeric";
  return { weekday: "short", day: "numeric", month: "short", year } as const;
}

/** A date and a time. Where no heading names the zone, a slot needs `slotTime`. */
export function moment(ms: number, timeZone = browserZone(), isLabelled = false): string {
  return formatTime(ms, { ...dayOptions(ms, timeZone), ...timeOptions(ms, timeZone, isLabelled) });
}

/** In its schedule's zone, if that has one, so that the date is the one that the run is given. */
export function slotTime(ms: number, timeZone?: string | null): string {
  return moment(ms, timeZone || browserZone(), true);
}

/** To the second. With a zone, it is named. */
export function instant(ms: number, timeZone?: string | null): string {
  const zone = timeZone || browserZone();
  const time = timeOptions(ms, zone, Boolean(timeZone));
  return formatTime(ms, { ...dayOptions(ms, zone), ...time, second: "2-digit" });
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(Math.max(ms, 0) / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export function relative(ms: number, nowMs: number): string {
  const minutes = (ms - nowMs) / 60_000;
  const words = new Intl.RelativeTimeFormat("en");
  if (Math.abs(minutes) < 1) return minutes > 0 ? "within a minute" : "just now";
  if (Math.abs(minutes) < 90) return words.format(Math.round(minutes), "minute");
  if (Math.abs(minutes) < 48 * 60) return words.format(Math.round(minutes / 60), "hour");
  return words.format(Math.round(minutes / 1440), "day");
}

export function plainNumber(value: number): string {
  return value.toLocaleString(undefined, { maximumSignificantDigits: 7 });
}

/** For a date with no time, such as 2027-12-24, which is the same in every zone. */
export function formatDate(date: string, options: Intl.DateTimeFormatOptions): string {
  return formatTime(Date.parse(date), { ...options, timeZone: "UTC" });
}

/** Such as Fri 24 Dec, as in `moment`. */
export function shortDate(date: string): string {
  return formatDate(date, dayOptions(Date.parse(date), "UTC"));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return counted(bytes, "byte");
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 3);
  const [unit, name] = [1024 ** power, ["KiB", "MiB", "GiB"][power - 1]];
  return `${(bytes / unit).toLocaleString(undefined, { maximumFractionDigits: 1 })} ${name}`;
}
