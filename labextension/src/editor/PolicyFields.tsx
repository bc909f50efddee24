import { RETRY_DELAY } from "../api/operations";
import { typeOf } from "./actions/kinds";
import { isScheduled, textAt, valueAt } from "./document";
import { SelectField, TextField, useForm } from "./fields";

const DEADLINE = ["policy", "deadline"];
const START_WITHIN = ["policy", "startWithin"];

export function PolicyFields() {
  const { rule } = useForm();
  return (
    <>
      {(textAt(rule, "trigger", "type") !== "manual" || valueAt(rule, DEADLINE) != null) && (
        <TextField
          wide
          label="Deadline"
          path={DEADLINE}
          placeholder="None"
          help="A time of day (08:00), or a duration after the slot or event (30m). With no success by then, the run is marked late."
        />
      )}
      {(isScheduled(rule) || valueAt(rule, START_WITHIN) != null) && (
        <TextField
          wide
          label="May start late by"
          path={START_WITHIN}
          placeholder="Starts on time"
          help="A duration (90m) in which a slot is not missed. A running server starts it on time; a hub wakes a stopped one within this."
        />
      )}
      <SelectField
        label="If it is still running"
        path={["policy", "overlap"]}
        choices={{ skip: "Skip the next", queue: "Queue the next" }}
      />
      {isScheduled(rule) && (
        <SelectField
          label="If slots were missed"
          path={["policy", "misfire"]}
          choices={{ once: "Run the latest", skip: "Skip them all" }}
        />
      )}
      <TextField whole label="Attempts" path={["policy", "retry", "attempts"]} placeholder="1" />
      {valueAt(rule, ["policy", "retry"]) !== undefined && (
        <TextField
          label="First retry after"
          path={["policy", "retry", "delay"]}
          placeholder={RETRY_DELAY}
        />
      )}
      <SelectField
        label="If the outcome is unknown"
        path={["policy", "onUnknownOutcome"]}
        choices={{
          ...(typeOf(rule.action) === "workflow.start" && { "": "Pause if it was a tool’s" }),
          continue: "Continue",
          pause: "Pause",
        }}
      />
      <TextField
        whole
        label="Pause after failures"
        path={["policy", "pauseAfterFailures"]}
        placeholder="Never"
      />
      <TextField whole label="Outputs to keep" path={["policy", "keep", "count"]} />
      <TextField label="Keep them for" path={["policy", "keep", "age"]} placeholder="Such as 30d" />
    </>
  );
}
