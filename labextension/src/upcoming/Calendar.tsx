import { SLOW_MS, useQuery, useRemembered } from "../api/hooks";
import { writeJson } from "../api/json";
import type { Agenda, Day } from "../api/operations";
import { Button, Loading } from "../ui/controls";
import { counted, formatDate, isoDate } from "../ui/format";
import { Icon } from "../ui/Icon";
import { HolidayRow, type Listing, SlotList, useSlotPage } from "./SlotList";
import { clockChangeText } from "./words";

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const SLOTS_A_PAGE = 20;

function shifted(month: string, by: number): string {
  const date = new Date(`${month}-01`);
  date.setUTCMonth(date.getUTCMonth() + by);
  return date.toISOString().slice(0, 7);
}

/** It opens at the day with which the list, `shown`, begins. */
export function Calendar({ shown, ...listing }: Listing & { shown: Agenda }) {
  const { subject, memo } = listing;
  const { timezone } = shown;
  const today = isoDate(shown.nowMs, timezone);
  const firstDate = isoDate(shown.slots[0]?.scheduledAtMs ?? shown.nowMs, timezone);
  const start = { firstDate, month: firstDate.slice(0, 7), date: firstDate };
  const [remembered, setPlace] = useRemembered(`${memo} calendar`, start);
  const place = remembered.firstDate === firstDate ? remembered : start;
  const { month } = place;
  const setMonth = (next: string) => setPlace({ ...place, month: next });
  const agenda = useQuery("upcoming", { ...subject, month, limit: 1 }, SLOW_MS);
  const days = agenda.data?.days[0]?.date.startsWith(month) ? agenda.data.days : undefined;
  const chosen = days?.find((day) => day.date === place.date);
  const changes = (agenda.data?.clockChanges ?? []).filter((change) =>
    isoDate(change.atMs, timezone).startsWith(month),
  );
  const holidays = (agenda.data?.holidays ?? []).filter(({ date }) => date.startsWith(month));

  function dayButton({ date, slots }: Day, index: number) {
    const hasChange = changes.some((change) => isoDate(change.atMs, timezone) === date);
    const name = `${formatDate(date, { day: "numeric", month: "long" })}: ${counted(slots, "run")}`;
    const names = holidays.filter((each) => each.date === date).map((each) => each.name);
    const holiday = [...new Set(names)].join("; ");
    return (
      <button
        key={date}
        type="button"
        style={index ? undefined : { gridColumnStart: new Date(date).getUTCDay() || 7 }}
        disabled={!slots}
        class={holiday ? "ja-closed" : undefined}
        title={holiday || undefined}
        aria-label={[name, holiday, hasChange && "clocks change"].filter(Boolean).join(", ")}
        aria-pressed={date === chosen?.date}
        aria-current={date === today ? "date" : undefined}
        onClick={() => setPlace({ ...place, date })}
      >
        <span class="ja-warning">
          {index + 1} {hasChange && <Icon name="clock" />}
          {holiday && (
            <span class="ja-info">
              <Icon name="sun" />
            </span>
          )}
        </span>
        {holiday && !slots && <small>{holiday}</small>}
        {slots > 0 && <b>{slots.toLocaleString("en", { notation: "compact" })}</b>}
      </button>
    );
  }

  return (
    <div class="ja-stack">
      <div class="ja-row">
        <strong class="ja-grow" aria-live="polite">
          {formatDate(`${month}-01`, { month: "long", year: "numeric" })}
        </strong>
        <Button
          icon="left"
          label="Previous month"
          disabled={month <= today.slice(0, 7)}
          onClick={() => setMonth(shifted(month, -1))}
        />
        <Button icon="right" label="Next month" onClick={() => setMonth(shifted(month, 1))} />
      </div>
      {days && !agenda.error ? (
        <>
          <div class="ja-calendar">
            {WEEKDAYS.map((name) => (
              <span key={name} class="ja-muted">
                {name}
              </span>
            ))}
            {days.map(dayButton)}
          </div>
          <ul aria-label="Holidays">
            {holidays.map((holiday) => (
              <HolidayRow key={writeJson(holiday)} holiday={holiday} isShared={listing.isNamed} />
            ))}
          </ul>
          {changes.map((change) => (
            <p key={change.timezone + change.atMs} class="ja-clock-change ja-warning">
              <Icon name="clock" />
              {clockChangeText(change)}
            </p>
          ))}
        </>
      ) : (
        <Loading error={agenda.error} />
      )}
      {chosen?.slots ? <DaySlots {...listing} day={chosen.date} /> : null}
    </div>
  );
}

function DaySlots({ day, ...listing }: Listing & { day: string }) {
  const page = useSlotPage(listing, SLOTS_A_PAGE, day);
  // The month has them already.
  return (
    <SlotList
      {...listing}
      page={{ ...page, data: page.data && { ...page.data, clockChanges: [], holidays: [] } }}
    />
  );
}
