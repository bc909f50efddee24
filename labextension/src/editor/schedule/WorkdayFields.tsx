import { useRef, useState } from "preact/hooks";
import { isObject, isSame } from "../../api/json";
import { Button } from "../../ui/controls";
import { appending, listAt, valueAt } from "../document";
import {
  CheckboxesField,
  Field,
  FindingsAt,
  Input,
  SelectField,
  TextField,
  useForm,
} from "../fields";
import { DATE_FAULT, isDate } from "../typing";
import { Chips } from "./Chips";
import { HolidayField } from "./HolidayField";

const WORKDAYS = ["trigger", "workdays"];
const DAYS = { mon: "Mon", tue: "Tue", wed: "Wed", thu: "Thu", fri: "Fri", sat: "Sat", sun: "Sun" };
const USUAL_WEEKEND = ["sat", "sun"];
const OTHERWISE = {
  skip: "Do not run",
  next: "Next working day",
  previous: "Previous working day",
};

export function WorkdayFields() {
  const { rule, edit } = useForm();
  const workdays = valueAt(rule, WORKDAYS);
  const isOn = workdays != null;
  // Unticking by mistake loses nothing.
  const last = useRef({});
  if (isObject(workdays)) last.current = workdays;
  const nth = [...WORKDAYS, "nth"];
  const otherwise = [...WORKDAYS, "otherwise"];
  return (
    <>
      <label class="ja-check ja-wide">
        <input
          type="checkbox"
          checked={isOn}
          onChange={() => edit([WORKDAYS, isOn ? undefined : last.current])}
        />
        Only on working days
      </label>
      <FindingsAt path={WORKDAYS} />
      {isOn && (
        <>
          <HolidayField path={[...WORKDAYS, "holidays"]} />
          <ClosedField />
          <WeekendField />
          <SelectField
            label="If a slot’s day is closed"
            path={otherwise}
            choices={OTHERWISE}
            usual="skip"
          />
          <TextField
            label="Working day of the month"
            path={nth}
            placeholder="Any"
            help="1 is the first, and -1 the last"
            onChange={(text) =>
              edit([nth, /^-?\d+$/.test(text) ? Number(text) : text || undefined])
            }
          />
        </>
      )}
    </>
  );
}

function ClosedField() {
  const { rule, edit } = useForm();
  const path = [...WORKDAYS, "closed"];
  const [date, setDate] = useState("");
  // The date stays in the picker, since the next one is often near it.
  const isNew = date !== "" && !listAt(rule, path).includes(date);
  const add = () => isNew && edit(appending(rule, path, date));
  function addOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || !isNew) return;
    event.preventDefault();
    add();
  }
  return (
    <Field
      wide
      label="Other closed dates"
      help={isNew ? "This date counts once you add it." : null}
      paths={[path]}
    >
      {(wiring) => (
        <>
          <div class="ja-pair">
            <Input
              {...wiring}
              type="date"
              value={date}
              faultOf={(text, isPartial) =>
                isDate(text) || !(text || isPartial) ? undefined : DATE_FAULT
              }
              onChange={setDate}
              onKeyDown={addOnEnter}
            />
            <Button icon="plus" disabled={!isNew} onClick={add}>
              Add date
            </Button>
          </div>
          <Chips path={path} controlId={wiring.id} />
        </>
      )}
    </Field>
  );
}

function WeekendField() {
  const { rule, edit } = useForm();
  const path = [...WORKDAYS, "weekend"];
  // The YAML may spell a day out, as in Friday.
  const written = listAt(rule, path).map((day) => day.trim().slice(0, 3).toLowerCase());
  function change(chosen: string[]) {
    const days = Object.keys(DAYS).filter((day) => chosen.includes(day));
    edit([path, isSame(days, USUAL_WEEKEND) ? undefined : days]);
  }
  return (
    <CheckboxesField
      label="Weekend"
      path={path}
      choices={DAYS}
      chosen={valueAt(rule, path) === undefined ? USUAL_WEEKEND : written}
      onChange={change}
    />
  );
}
