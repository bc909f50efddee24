import { useMemo } from "preact/hooks";
import { hasCode, type Params } from "../api/connection";
import { SLOW_MS, useQuery, useRemembered } from "../api/hooks";
import { isObject } from "../api/json";
import { KEY_PATTERN } from "../api/operations";
import { isScheduled, ruleOf, textAt } from "../editor/document";
import { Loading, Problem, Switcher } from "../ui/controls";
import { browserZone, knownZone } from "../ui/format";
import { Calendar } from "./Calendar";
import { SlotList, useSlotPage } from "./SlotList";

export type View = "list" | "calendar";

interface Props {
  /** One automation. With neither this nor a declaration: all that are active. */
  automationKey?: string;
  declaration?: string;
  count?: number;
  view?: View;
  /** Beside a form, which explains a faulty schedule itself. */
  isQuiet?: boolean;
  onView?(view: View): void;
  onOpen?(key: string): void;
}

export function Upcoming(props: Props) {
  const { automationKey, declaration } = props;
  const memo = declaration ? "drafted slots" : `slots of ${automationKey ?? ""}`;
  const [ownView, setOwnView] = useRemembered<View>(`${memo} view`, "list");
  const view = props.view ?? ownView;
  const drafted = useMemo(() => (declaration ? ruleOf(declaration) : null), [declaration]);
  const saved = useQuery(
    "get",
    automationKey && !declaration ? { key: automationKey } : null,
    SLOW_MS,
  );
  const rule = drafted ?? saved.data?.definition.automation;
  const timezone = textAt(rule, "trigger", "timezone") || browserZone();

  let subject: Params<"upcoming"> | null = { timezone };
  if (declaration) {
    // An unchanged interval keeps its cadence, which the server finds by the key.
    const key = textAt(drafted, "key").match(KEY_PATTERN)?.[0];
    subject = isObject(drafted?.trigger) ? { timezone, key, trigger: drafted.trigger } : null;
  } else if (automationKey) {
    subject = saved.data ? { timezone, key: automationKey } : null;
  }
  const listing = { subject, memo, isNamed: !automationKey && !declaration, onOpen: props.onOpen };
  const agenda = useSlotPage(listing, props.count ?? 20);
  const error = saved.error ?? agenda.error;
  const isFaulty = hasCode(error, "invalid_schedule", "invalid_request");

  function body() {
    if ((declaration && !subject) || (isFaulty && props.isQuiet)) {
      return <p class="ja-empty ja-muted">They appear once the schedule is valid.</p>;
    }
    if (error) return <Problem error={error} />;
    if (!subject || !agenda.data) return <Loading />;
    if (!agenda.data.slots.length) {
      const status = saved.data?.effectiveStatus ?? "active";
      const cause = textAt(rule, "trigger", "type") === "event" ? "after its event" : "on request";
      const own = isScheduled(rule) ? "No slot is left." : `It runs only ${cause}.`;
      const why = ["active", "completed"].includes(status) ? own : saved.data?.statusMessage;
      return <p class="ja-empty ja-muted">Nothing is scheduled. {rule ? why : ""}</p>;
    }
    if (view === "list") return <SlotList {...listing} page={agenda} />;
    return <Calendar {...listing} shown={agenda.data} />;
  }

  return (
    <div class="ja-stack ja-narrow">
      <div class="ja-row">
        <h3>Next runs</h3>
        <span class="ja-muted ja-zone">
          {agenda.data && !error ? knownZone(agenda.data.timezone) : timezone}
        </span>
        <Switcher
          label="View"
          kind="segments"
          choices={{ list: "List", calendar: "Calendar" }}
          value={view}
          onChange={props.onView ?? setOwnView}
        />
      </div>
      {body()}
    </div>
  );
}
