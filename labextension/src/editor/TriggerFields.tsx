import { useRef, useState } from "preact/hooks";
import { ONCE, useDebounced, useQuery } from "../api/hooks";
import { isObject, type JsonObject, readJson, writeJson } from "../api/json";
import { browserZone } from "../ui/format";
import { type Edit, isScheduled, textAt, valueAt } from "./document";
import { EVENTS, EventFields, kindOfEvent } from "./EventFields";
import { Field, Select, useForm } from "./fields";
import { MomentFields } from "./schedule/MomentFields";
import { PRESETS, presetOf } from "./schedule/presets";
import { ScheduleFields } from "./schedule/ScheduleFields";
import { editsBetween, remembered, triggerFor, untried } from "./schedule/switching";
import { WorkdayFields } from "./schedule/WorkdayFields";
import { CHAIN_EVENT, slotEdits } from "./slotInputs";

const CHOICES = {
  ...PRESETS,
  ...Object.fromEntries(Object.entries(EVENTS).map(([kind, { text }]) => [kind, text])),
  manual: "Only on request",
};

export function TriggerFields() {
  const { rule, edit } = useForm();
  const [isCustom, setCustom] = useState(false);
  const type = textAt(rule, "trigger", "type");
  const tried = useRef(untried(browserZone()));
  tried.current = remembered(tried.current, rule.trigger);
  const cronPreset = isCustom ? "cron" : presetOf(rule.trigger);
  const preset = type === "cron" ? cronPreset : type === "event" ? kindOfEvent(rule) : type;

  function choose(next: string) {
    setCustom(next === "cron");
    const event = EVENTS[next];
    const noSlots = ["misfire", "startWithin"].map((name): Edit => [["policy", name], undefined]);
    const noEvent: Edit = [["action", "eventInputs"], undefined];
    const slots = slotEdits(rule, next === CHAIN_EVENT);
    const become = (trigger: JsonObject, ...others: Edit[]) =>
      edit([["trigger"], trigger], ...slots, ...others);
    if (event) return become({ type: "event", ...event.trigger }, ...noSlots);
    if (next === "manual") return become({ type: "manual" }, ...noSlots, noEvent);
    const trigger = triggerFor(next, tried.current, Date.now());
    if (isScheduled(rule)) edit(...editsBetween(["trigger"], rule.trigger, trigger));
    else become(trigger, noEvent);
  }

  return (
    <>
      <Field label="When" paths={[["trigger", "type"]]}>
        {(wiring) => <Select {...wiring} choices={CHOICES} value={preset} onChange={choose} />}
      </Field>
      {isScheduled(rule) && <ScheduleFields preset={preset} />}
      {type === "event" && <EventFields />}
      {type === "cron" || type === "interval" ? <Days isCron={type === "cron"} /> : <InWords />}
    </>
  );
}

/** Few schedules need these fields, so they wait behind a link beside the words. */
function Days({ isCron }: { isCron: boolean }) {
  const { rule } = useForm();
  const [isAsked, setAsked] = useState(false);
  const isUsed = ["start", "end", "workdays"].some((n) => valueAt(rule, ["trigger", n]) != null);
  const isOpen = isAsked || isUsed;
  return (
    <>
      <div class="ja-wide ja-row">
        <InWords />
        {!isUsed && (
          <button
            type="button"
            class="ja-link"
            aria-expanded={isOpen}
            onClick={() => setAsked(!isOpen)}
          >
            {isCron ? "Start, end, holidays" : "Start and end"}
          </button>
        )}
      </div>
      {isOpen && (
        // Clearing the last of them must not take it from under their hands.
        <div class="ja-fields ja-wide ja-card" onFocusIn={() => setAsked(true)}>
          {isCron && <WorkdayFields />}
          <MomentFields name="start" labels={["Start", "Start time (optional)"]} />
          <MomentFields name="end" labels={["End", "End time (optional)"]} />
        </div>
      )}
    </>
  );
}

/** Asked apart from the preview, which has no words while anything else in the draft is wrong. */
function InWords() {
  const trigger = readJson(useDebounced(writeJson(useForm().rule.trigger ?? null), 200));
  const { data, error } = useQuery(
    "upcoming",
    isObject(trigger) ? { trigger, limit: 1 } : null,
    ONCE,
  );
  return (
    <p class="ja-words" role="status">
      {!error && data?.description}
    </p>
  );
}
