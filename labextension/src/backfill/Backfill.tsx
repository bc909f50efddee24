import { useState } from "preact/hooks";
import { useHost, useTask } from "../api/hooks";
import type { AutomationDetail, Backfill as Plan } from "../api/operations";
import { carryOut, type Planned, type PlanParams } from "../api/plans";
import { textAt } from "../editor/document";
import { FaultsContext, useFaults } from "../editor/faults";
import { Field, Input } from "../editor/fields";
import { DATE_FAULT, isDate } from "../editor/typing";
import { Button, Notice, Problem } from "../ui/controls";
import { browserZone, counted, isoDate, moment } from "../ui/format";
import { lastWeek, shiftedDate, startOfDay } from "./days";

const SHOWN_AT_EACH_END = 4;

/** A range of days, a dry run of it, and only then the real thing. */
export function Backfill({ automation }: { automation: AutomationDetail }) {
  const { key, activationId, definition } = automation;
  const zone = textAt(definition, "automation", "trigger", "timezone") || browserZone();
  const { connection } = useHost();
  const task = useTask();
  const faults = useFaults();
  const today = isoDate(Date.now(), zone);
  const dayOf = (name: string) => textAt(definition, "automation", "trigger", name).slice(0, 10);
  const [range, setRange] = useState(lastWeek(today, dayOf("start"), dayOf("end") || dayOf("at")));
  const [width, setWidth] = useState("1");
  const executor = textAt(definition, "automation", "action", "executor");
  const [plan, setPlan] = useState<Planned<Plan> & { range: unknown }>();
  const reply = plan?.range === range && !faults.count ? plan.reply : undefined;
  const canQueue = reply?.dryRun && reply.slots.length > 0;

  /** With a dry run's reply, it does that. */
  const ask = (shown?: Plan) =>
    faults.check() &&
    task.perform(async () => {
      if (range.from > range.to) throw new Error("The first day is after the last. Swap them.");
      const parallel = executor ? Number(width) : 1;
      const fromMs = startOfDay(range.from, zone);
      const toMs = startOfDay(shiftedDate(range.to, 1), zone) - 1;
      const params = { key, expectedActivationId: activationId, fromMs, toMs, parallel };
      const send = (how: PlanParams) => connection.call("backfill", { ...params, ...how });
      const next = shown ? await carryOut(shown, send) : { reply: await send({ dryRun: true }) };
      setPlan({ range, ...next });
    });

  function dayField(label: string, end: keyof typeof range) {
    const change = (day: string) => {
      task.dismiss();
      setRange({ ...range, [end]: day });
    };
    return (
      <Field label={label}>
        {(wiring) => (
          <Input
            {...wiring}
            type="date"
            value={range[end]}
            faultOf={(text) => (isDate(text) ? undefined : DATE_FAULT)}
            onChange={change}
          />
        )}
      </Field>
    );
  }

  return (
    <div class="ja-stack ja-narrow">
      <p class="ja-muted">
        Runs the past slots of these days in {zone}, oldest first. It leaves out those that
        succeeded, are under way or have an unknown outcome. Each run notifies, and starts chained
        automations, as any other does.
      </p>
      <FaultsContext.Provider value={faults}>
        <div class="ja-fields">
          {dayField("First day", "from")}
          {dayField("Last day", "to")}
          {executor && (
            <Field label="Runs at once" help={`On ${executor}`}>
              {(wiring) => (
                <Input
                  {...wiring}
                  inputMode="numeric"
                  value={width}
                  faultOf={(text) =>
                    /^[1-9]\d*$/.test(text) ? undefined : "Give a whole number, from 1."
                  }
                  onChange={setWidth}
                />
              )}
            </Field>
          )}
        </div>
      </FaultsContext.Provider>
      <div class="ja-row">
        <Button
          kind={canQueue ? undefined : "primary"}
          disabled={task.isBusy}
          onClick={() => ask()}
        >
          Dry run
        </Button>
        {canQueue && (
          <Button kind="primary" disabled={task.isBusy} onClick={() => ask(reply)}>
            Run {counted(reply.slots.length, "slot")}
          </Button>
        )}
      </div>
      <Problem error={task.error} />
      {reply && plan?.isRevised && (
        <Notice tone="warning">
          <strong>Nothing was queued.</strong> The automation or its slots changed after the dry
          run. This is what would run now.
        </Notice>
      )}
      {reply?.dryRun && <Slots plan={reply} zone={zone} />}
    </div>
  );
}

function Slots({ plan: { slots, leftOut, warnings }, zone }: { plan: Plan; zone: string }) {
  const hidden = slots.length - 2 * SHOWN_AT_EACH_END;
  const items = (some: Plan["slots"]) =>
    some.map((slot) => (
      <li key={slot.scheduledAtMs}>
        <time dateTime={slot.scheduledAt}>{moment(slot.scheduledAtMs, zone)}</time>
      </li>
    ));
  return (
    <>
      <Notice tone="info">
        {counted(slots.length, "slot")} would run
        {leftOut > 0 && `, and ${leftOut.toLocaleString()} would be left out`}.
        {!slots.length && !leftOut && " These days hold no slot that has passed."}
      </Notice>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <ul class="ja-slots" aria-label="Slots">
        {hidden > 1 ? (
          <>
            {items(slots.slice(0, SHOWN_AT_EACH_END))}
            <li class="ja-muted">and {hidden.toLocaleString()} more, until</li>
            {items(slots.slice(-SHOWN_AT_EACH_END))}
          </>
        ) : (
          items(slots)
        )}
      </ul>
    </>
  );
}
