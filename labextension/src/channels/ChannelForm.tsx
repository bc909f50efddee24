import { useState } from "preact/hooks";
import { SLOW_MS, useHost, useQuery, useTask } from "../api/hooks";
import type { ChannelSet } from "../api/operations";
import { Field, Finding, Select } from "../editor/fields";
import { Button, Notice, Problem, Switcher, useFocus } from "../ui/controls";
import { Fault, FORMS, type FormField, type Kind, type Typed } from "./forms";

const KINDS = Object.fromEntries(Object.entries(FORMS).map(([kind, form]) => [kind, form.title]));

function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}-${number}`;
  return name;
}

/** What is typed here is secret. It lives in this state alone, and never in a draft or memory. */
export function ChannelForm(props: {
  /** The channel whose URL is to be replaced. Without one, a channel is added. */
  replaces?: { name: string; kind: Kind };
  onSaved(name: string): void;
  onCancel(): void;
}) {
  const { replaces } = props;
  const { connection } = useHost();
  const task = useTask();
  const box = useFocus<HTMLFieldSetElement>();
  const taken = useQuery("list_channels", {}, SLOW_MS).data?.channels.map(({ name }) => name);
  const [kind, setKind] = useState<Kind>(replaces?.kind ?? "mail");
  const [typed, setTyped] = useState<Typed>({});
  const [saved, setSaved] = useState<ChannelSet>();
  const offered = freeName(FORMS[kind].name, taken ?? []);
  const fault = task.error instanceof Fault ? task.error : undefined;
  const nameField = { name: "name", label: "Name", placeholder: offered, isWide: true };
  const fields: FormField[] = [...(replaces ? [] : [nameField]), ...FORMS[kind].fields];

  const save = () =>
    task.perform(async () => {
      const url = FORMS[kind].url(typed);
      const name = replaces?.name ?? (await newName());
      const reply = await connection.call("set_channel", { name, url });
      setTyped({});
      if (reply.warnings.length) setSaved(reply);
      else props.onSaved(name);
    });

  /** Asks afresh, since setting a name that is taken would replace that channel. */
  async function newName() {
    const names = (await connection.call("list_channels", {})).channels.map(({ name }) => name);
    const name = typed.name?.trim() || freeName(FORMS[kind].name, names);
    if (names.includes(name)) throw new Fault("name", "A channel has this name. Choose another.");
    return name;
  }

  if (saved) {
    const done = (
      <Button takesFocus onClick={() => props.onSaved(saved.name)}>
        Done
      </Button>
    );
    return (
      <div class="ja-wide">
        <Notice tone="warning" actions={done}>
          The channel {saved.name} is saved. {saved.warnings.join("\n")}
        </Notice>
      </div>
    );
  }
  return (
    <fieldset
      ref={box}
      class="ja-stack ja-wide ja-card ja-channel-form"
      aria-label={replaces ? `Replace ${replaces.name}` : "New channel"}
      tabIndex={-1}
    >
      <Switcher
        label="Kind of channel"
        kind="segments"
        choices={KINDS as Record<Kind, string>}
        value={kind}
        onChange={(chosen) => {
          setKind(chosen);
          task.dismiss();
        }}
      />
      <div class="ja-fields">
        {fields.map((field) => (
          <Entry
            key={field.name}
            field={field}
            typed={typed}
            fault={fault?.field === field.name ? fault.message : undefined}
            onChange={(text) => {
              setTyped((before) => ({ ...before, [field.name]: text }));
              if (fault) task.dismiss();
            }}
            onEnter={save}
          />
        ))}
      </div>
      {!fault && <Problem error={task.error} />}
      <div class="ja-row">
        <Button kind="primary" disabled={task.isBusy} onClick={save}>
          Save channel
        </Button>
        <Button onClick={props.onCancel}>Cancel</Button>
        <span class="ja-help">Once saved, these settings are never shown again.</span>
      </div>
    </fieldset>
  );
}

function Entry(props: {
  field: FormField;
  typed: Typed;
  fault?: string;
  onChange(text: string): void;
  onEnter(): void;
}) {
  const { field, typed, fault, onChange } = props;
  const { choices, placeholder, isPassword } = field;
  const input = useFocus<HTMLInputElement>(Boolean(fault));
  const value = typed[field.name];
  return (
    <Field label={field.label} help={field.help} wide={field.isWide}>
      {(wiring) =>
        choices ? (
          <Select
            {...wiring}
            choices={choices}
            value={value ?? Object.keys(choices)[0] ?? ""}
            onChange={onChange}
          />
        ) : (
          <>
            <input
              {...wiring}
              ref={input}
              aria-invalid={Boolean(fault)}
              // Browsers then neither keep the text, nor fill in Jupyter's own password.
              {...(isPassword
                ? { type: "password", autocomplete: "new-password" }
                : { type: "text", autocomplete: "off" })}
              spellcheck={false}
              placeholder={typeof placeholder === "function" ? placeholder(typed) : placeholder}
              value={value ?? ""}
              onInput={(event) => onChange(event.currentTarget.value)}
              onKeyDown={(event) => event.key === "Enter" && !event.isComposing && props.onEnter()}
            />
            {fault && (
              <div role="alert">
                <Finding diagnostic={{ severity: "error", message: fault }} />
              </div>
            )}
          </>
        )
      }
    </Field>
  );
}
