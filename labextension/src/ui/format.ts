export function browserZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC";
}

/** Hours run to 23, as they do in cron. */
export function formatTime(ms: number, options: Intl.DateTimeFormatOptions): string {
  return new Date(ms).toLocaleString(navigator.languages, { hourCycle: "h23", ...options });
}

export function moment(ms: number, timeZone?: string, timeZoneName?: "short"): string {
  const isThisYear = new Date(ms).getFullYear() === new Date().getFullYear();
  return formatTime(ms, {
    weekday: "short",
    day: "numeric",
    month: "short",
    year: isThisYear ? undefined : "numeric",
    hour: "2-digit",
    minute: "2-digit",
    timeZone,
    timeZoneName,
  });
}

/** Such as 2027-03-28. */
export function isoDate(ms: number, timeZone: string): string {
  return new Date(ms).toLocaleDateString("sv", { timeZone });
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

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return counted(bytes, "byte");
  const [unit, name] = bytes < 2 ** 20 ? [2 ** 10, "KiB"] : [2 ** 20, "MiB"];
  return `${(bytes / unit).toLocaleString(undefined, { maximumFractionDigits: 1 })} ${name}`;
}
