import type { ClockChange, Holiday, UpcomingSlot } from "../api/operations";
import {
  counted,
  formatTime,
  isoDate,
  knownZone,
  moment,
  shortDate,
  timeOfDay,
} from "../ui/format";

export function clockChangeText({ shiftMinutes, timezone, atMs }: ClockChange): string {
  const minutes = Math.abs(shiftMinutes);
  const amount = minutes % 60 ? `${minutes} min` : `${minutes / 60} h`;
  const day = formatTime(atMs, { day: "numeric", month: "short", timeZone: timezone });
  return `Clocks go ${shiftMinutes > 0 ? "forward" : "back"} ${amount} in ${timezone} on ${day}`;
}

/** In a list of several automations, it says how many pass over the day. */
export function holidayText({ date, name, movedTo, automations }: Holiday, isShared: boolean) {
  const what = movedTo ? `Moved to ${shortDate(movedTo)}` : "No run";
  const whose = isShared ? ` for ${counted(automations, "automation")}` : "";
  return `${shortDate(date)}: ${name}. ${what}${whose}.`;
}

/** What a row that is dated in `zone` does not say: the slots folded into it, or its own time. */
export function slotNotes(slot: UpcomingSlot, zone: string): string {
  const { scheduledAtMs: ms, lastAtMs, count } = slot;
  if (lastAtMs !== null) return `${counted(count, "run")} until ${timeOfDay(lastAtMs, zone)}`;
  const own = knownZone(slot.timezone ?? zone);
  if (isoDate(ms, own) !== isoDate(ms, zone)) return `${moment(ms, own)} in ${own}`;
  const clock = (timeZone: string) => formatTime(ms, { timeStyle: "short", timeZone });
  return clock(own) === clock(zone) ? "" : `${timeOfDay(ms, own)} in ${own}`;
}
