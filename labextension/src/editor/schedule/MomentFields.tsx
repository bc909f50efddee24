import { useState } from "preact/hooks";
import { textAt } from "../document";
import { Field, Input, TextField, useForm } from "../fields";
import { DATE_FAULT, isDate } from "../typing";
import { readMoment, writeMoment } from "./moments";

export const TIME_FAULT = "Give a time, with its hour and minute.";

/** A date and a time for one field of the trigger. */
export function MomentFields(props: {
  name: "at" | "start" | "end";
  labels: [date: string, time: string];
  isRequired?: boolean;
}) {
  const { labels, isRequired } = props;
  const { rule, edit } = useForm();
  const path = ["trigger", props.name];
  const text = textAt(rule, ...path);
  // Pickers must not take the place of a text that is being typed.
  const [typed, setTyped] = useState<string>();
  const moment = typed === text ? null : readMoment(text);

  if (!moment) {
    const change = (next: string) => {
      setTyped(next);
      edit([path, next || undefined]);
    };
    return <TextField wide={!isRequired} label={labels[0]} path={path} onChange={change} />;
  }
  const { date, time } = moment;
  const isLeftOut = (given: string, isPartial: boolean) => !given && !isPartial && !isRequired;
  return (
    <>
      <Field label={labels[0]} paths={[path]}>
        {(wiring) => (
          <Input
            {...wiring}
            type="date"
            value={date}
            faultOf={(next, isPartial) =>
              isDate(next) || isLeftOut(next, isPartial) ? undefined : DATE_FAULT
            }
            onChange={(next) => edit([path, writeMoment(next, time)])}
          />
        )}
      </Field>
      <Field label={labels[1]}>
        {(wiring) => (
          <Input
            {...wiring}
            type="time"
            value={time}
            disabled={!date}
            faultOf={(next, isPartial) =>
              next || isLeftOut(next, isPartial) ? undefined : TIME_FAULT
            }
            onChange={(next) => edit([path, writeMoment(date, next)])}
          />
        )}
      </Field>
    </>
  );
}
