import type { PromptAction } from "../../api/operations";
import {
  CheckboxesField,
  Field,
  FindingsAt,
  Section,
  SelectField,
  TextField,
  useForm,
} from "../fields";
import { InputFields } from "../InputFields";
import { type ActionFormProps, FormatsField, TimeoutField } from "./shared";

const THINKING: Record<NonNullable<PromptAction["thinkingLevel"]> | "", string> = {
  "": "The model’s own",
  off: "Off",
  minimal: "Minimal",
  low: "Low",
  medium: "Medium",
  high: "High",
  xhigh: "Extra high",
  max: "Maximum",
};
const TOOLS: Record<NonNullable<PromptAction["tools"]>[number], string> = {
  read_files: "Read workspace files",
  read_history: "Read automation history",
  run_python: "Run Python as you",
  jupyter_automation: "Change and run automations",
};

export function PromptForm({ children }: ActionFormProps) {
  const { prompt = "", writePrompt } = useForm();
  return (
    <>
      <div class="ja-fields">
        <TextField label="Model" path={["action", "model"]} placeholder="provider:model-id" />
        <SelectField label="Thinking level" path={["action", "thinkingLevel"]} choices={THINKING} />
        <Field wide label="Prompt" help="It is kept as a Markdown file in automations/prompts.">
          {(wiring) => (
            <textarea
              {...wiring}
              class="ja-prose"
              rows={Math.min(Math.max(prompt.split("\n").length + 1, 5), 20)}
              value={prompt}
              onInput={(event) => writePrompt?.(event.currentTarget.value)}
            />
          )}
        </Field>
        <FindingsAt path={["action"]} />
        <CheckboxesField label="The model may" path={["action", "tools"]} choices={TOOLS} />
        {children}
        <InputFields isOpen specs={[]} />
      </div>
      <Section
        title="Limits and output"
        paths={["limits", "timeoutSeconds", "formats"].map((name) => ["action", name])}
      >
        <TextField whole label="Requests at most" path={["action", "limits", "requests"]} />
        <TextField whole label="Tokens at most" path={["action", "limits", "tokens"]} />
        <TimeoutField />
        <FormatsField />
      </Section>
    </>
  );
}
