import { useRef, useState } from "preact/hooks";
import { ONCE, useDebounced, useQuery } from "../api/hooks";
import { isObject, type JsonObject, readJson, writeJson } from "../api/json";
import { browserZone } from "../ui/format";
import { type Edit, textAt } from "./document";
import { EVENTS, EventFields, kindOfEvent } from "./EventFields";
import { Field, Input, named, Select, TextField, useForm } from "./fields";
import { PRESETS, readCron, type Timing, writeCron } from "./presets";
import { CHAIN_EVENT, slotEdits } from "./slotInputs";

const WEEKDAYS = Object.fromEntries(
  ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"].entries(),
);
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
const EXPRESSION = ["trigger", "expression"];
const CHOICES = {
  ...PRESETS,
  ...Object.fromEntries(Object.entries(EVENTS).map(([kind, { text }]) => [kind, text])),
  manual: "Only on request",
};

function numbered(from: number, to: number): Record<string, string> {
  return named(Array.from({ length: to - from + 1 }, (_, index) => String(from + index)));
}

export function TriggerFields() {
  const { rule, edit } = useForm();
  const [isCustom, setCustom] = useState(false);
  const type = textAt(rule, "trigger", "type");
  // Kept while another kind of trigger is tried, so that coming back loses nothing.
  const cron = useRef({ expression: "0 9 * * *", timezone: browserZone() });
  if (type === "cron") {
    const timezone = textAt(rule, "trigger", "timezone");
    cron.current = { expression: textAt(rule, ...EXPRESSION), timezone };
  }
  const [shape, timing] = readCron(cron.current.expression);
  const cronShape = isCustom ? "cron" : shape;
  const preset = type === "cron" ? cronShape : type === "event" ? kindOfEvent(rule) : type;

  function choose(next: string) {
    setCustom(next === "cron");
    const event = EVENTS[next];
    const expression = next === "cron" ? cron.current.expression : writeCron(next, timing);
    const noMisfire: Edit = [["policy", "misfire"], undefined];
    const noEvent: Edit = [["action", "eventInputs"], undefined];
    const slots = slotEdits(rule, next === CHAIN_EVENT);
    const become = (trigger: JsonObject, ...others: Edit[]) =>
      edit([["trigger"], trigger], ...slots, ...others);
    if (event) become({ type: "event", ...event.trigger }, noMisfire);
    else if (next === "manual") become({ type: "manual" }, noMisfire, noEvent);
    else if (next === "interval") become({ type: "interval", every: "1h" }, noEvent);
    else if (type === "cron") edit([EXPRESSION, expression]);
    else become({ type: "cron", ...cron.current, expression }, noEvent);
  }

  function retime(change: Partial<Timing>) {
    edit([EXPRESSION, writeCron(shape, { ...timing, ...change })]);
  }

  function timingField(label: string, part: keyof Timing, choices: Record<string, string>) {
    return (
      <Field label={label}>
        {(wiring) => (
          <Select
            {...wiring}
            choices={choices}
            value={timing[part]}
            onChange={(value) => retime({ [part]: value })}
          />
        )}
      </Field>
    );
  }

  return (
    <>
      <Field label="When" paths={[["trigger", "type"]]}>
        {(wiring) => <Select {...wiring} choices={CHOICES} value={preset} onChange={choose} />}
      </Field>
      {preset === "hourly" && timingField("At minute", "minute", numbered(0, 59))}
      {preset === "weekly" && timingField("On", "weekday", WEEKDAYS)}
      {preset === "monthly" && timingField("On day", "day", { ...numbered(1, 31), L: "Last" })}
      {["daily", "weekdays", "weekly", "monthly"].includes(preset) && (
        <Field label="Time">
          {(wiring) => (
            <Input
              {...wiring}
              type="time"
              value={`${timing.hour.padStart(2, "0")}:${timing.minute.padStart(2, "0")}`}
              faultOf={(text) => (text ? undefined : "Give a time, with its hour and minute.")}
              onChange={(text) => {
                const [hour, minute] = text.split(":").map((part) => String(Number(part)));
                retime({ hour, minute });
              }}
            />
          )}
        </Field>
      )}
      {type === "cron" && (
        <>
          <TextField label="Cron expression" path={EXPRESSION} placeholder="30 7 * * 1-5" />
          <TextField label="Time zone" path={["trigger", "timezone"]} suggestions={ZONES} />
        </>
      )}
      {type === "interval" && (
        <TextField label="Every" path={["trigger", "every"]} help="Such as 15m, 6h or 2d" />
      )}
      {type === "event" && <EventFields />}
      <InWords />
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
    <p class="ja-wide ja-words" role="status">
      {!error && data?.description}
    </p>
  );
}
