import type { Params } from "../api/connection";
import { SLOW_MS, useQuery } from "../api/hooks";
import { writeJson } from "../api/json";
import type { Agenda, Holiday, UpcomingSlot } from "../api/operations";
import { useLeaveEmptyPage, useRememberedPages } from "../api/pages";
import { startOfDay } from "../backfill/days";
import { Loading, Pager } from "../ui/controls";
import { moment, relative } from "../ui/format";
import { Icon } from "../ui/Icon";
import { clockChangeText, holidayText, slotNotes } from "./words";

export interface Listing {
  /** Whose slots they are, and in which zone. Null while that is not known. */
  subject: Params<"upcoming"> | null;
  /** Whether they are those of several automations. */
  isNamed: boolean;
  /** Under which name the place is remembered. */
  memo: string;
  onOpen?(key: string): void;
}

/** A page of slots. Among several automations, a frequent one has one row for a day. */
export function useSlotPage({ subject, isNamed, memo }: Listing, limit: number, day?: string) {
  const asked = { ...subject, limit, day, fold: isNamed };
  const pages = useRememberedPages(`${memo} ${day ? "day" : "list"}`, writeJson(asked));
  const query = useQuery("upcoming", subject && { ...asked, cursor: pages.cursor }, SLOW_MS);
  useLeaveEmptyPage(pages, query, query.data?.slots);
  return { ...query, pages };
}

export function SlotList(props: Listing & { page: ReturnType<typeof useSlotPage> }) {
  const { data: agenda, error, isCurrent, pages } = props.page;
  if (!agenda || error) return <Loading error={error} />;
  const lastMs = Math.max(...agenda.slots.map((slot) => slot.lastAtMs ?? slot.scheduledAtMs));
  const changes = agenda.clockChanges
    .filter((change) => change.atMs <= lastMs)
    .map((change) => ({
      atMs: change.atMs,
      item: (
        <li key={change.timezone + change.atMs} class="ja-clock-change ja-warning">
          <Icon name="clock" />
          {clockChangeText(change)}
        </li>
      ),
    }));
  const holidays = (agenda.holidays ?? []).map((holiday) => ({
    atMs: startOfDay(holiday.date, agenda.timezone),
    item: <HolidayRow key={writeJson(holiday)} holiday={holiday} isShared={props.isNamed} />,
  }));
  const slots = agenda.slots.map((slot) => ({
    atMs: slot.scheduledAtMs,
    item: <Slot key={`${slot.key} ${slot.scheduledAtMs}`} {...props} {...{ slot, agenda }} />,
  }));
  const entries = [...holidays, ...changes, ...slots].sort((one, other) => one.atMs - other.atMs);
  return (
    <>
      <ul class="ja-slots">{entries.map((entry) => entry.item)}</ul>
      <Pager pages={pages} next={isCurrent ? agenda.nextCursor : undefined}>
        Page {pages.index + 1}
      </Pager>
    </>
  );
}

export function HolidayRow({ holiday, isShared }: { holiday: Holiday; isShared: boolean }) {
  return (
    <li class="ja-holiday ja-info">
      <Icon name="sun" />
      {holidayText(holiday, isShared)}
    </li>
  );
}

function Slot(props: Listing & { slot: UpcomingSlot; agenda: Agenda }) {
  const { slot, agenda, isNamed, onOpen } = props;
  const { key, title, scheduledAtMs } = slot;
  const notes = slotNotes(slot, agenda.timezone);
  return (
    <li>
      <time dateTime={new Date(scheduledAtMs).toISOString()}>
        {moment(scheduledAtMs, agenda.timezone)}
      </time>
      <span class="ja-grow">
        {isNamed && key && onOpen ? (
          <button type="button" class="ja-link" onClick={() => onOpen(key)}>
            {title ?? key}
          </button>
        ) : (
          isNamed && (title ?? key)
        )}
        {notes && <span class="ja-muted"> · {notes}</span>}
      </span>
      <span class="ja-muted">{relative(scheduledAtMs, agenda.nowMs)}</span>
    </li>
  );
}
