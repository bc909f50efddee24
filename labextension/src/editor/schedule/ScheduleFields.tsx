import { textAt } from "../document";
import { Field, Input, named, Select, TextField, useForm } from "../fields";
import { MomentFields, TIME_FAULT } from "./MomentFields";
import { clockOf, readCron, type Timing, writeCron } from "./presets";

const WEEKDAYS = Object.fromEntries(
  ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"].entries(),
);
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
const EXPRESSION = ["trigger", "expression"];

function numbered(from: number, to: number): Record<string, string> {
  return named(Array.from({ length: to - from + 1 }, (_, index) => String(from + index)));
}

/** What a preset leaves to be said. */
export function ScheduleFields({ preset }: { preset: string }) {
  const { rule, edit } = useForm();
  const isCron = textAt(rule, "trigger", "type") === "cron";
  const [shape, timing] = readCron(textAt(rule, ...EXPRESSION));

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
      {preset === "hourly" && timingField("At minute", "minute", numbered(0, 59))}
      {preset === "weekly" && timingField("On", "weekday", WEEKDAYS)}
      {preset === "monthly" && timingField("On day", "day", { ...numbered(1, 31), L: "Last" })}
      {isCron && !["hourly", "cron"].includes(preset) && (
        <Field label="Time">
          {(wiring) => (
            <Input
              {...wiring}
              type="time"
              value={clockOf(timing)}
              faultOf={(text) => (text ? undefined : TIME_FAULT)}
              onChange={(text) => {
                const [hour, minute] = text.split(":").map((part) => String(Number(part)));
                retime({ hour, minute });
              }}
            />
          )}
        </Field>
      )}
      {isCron && <TextField label="Cron expression" path={EXPRESSION} placeholder="30 7 * * 1-5" />}
      {preset === "interval" && (
        <TextField label="Every" path={["trigger", "every"]} help="Such as 15m, 6h or 2d" />
      )}
      {preset === "once" && <MomentFields name="at" labels={["Date", "Time"]} isRequired />}
      <TextField
        label="Time zone"
        path={["trigger", "timezone"]}
        placeholder={isCron ? undefined : "UTC"}
        suggestions={ZONES}
      />
    </>
  );
}
