import { Notice } from "../../ui/controls";
import { textAt } from "../document";
import { useForm } from "../fields";
import type { ActionFormProps } from "./shared";

/** For a type of action that has no form of its own. */
export function OtherForm({ children }: ActionFormProps) {
  const type = textAt(useForm().rule, "action", "type");
  return (
    <div class="ja-fields">
      <div class="ja-wide">
        <Notice tone="info">
          {type
            ? `There is no form for the action ${type}. Edit its fields in the YAML.`
            : "Choose what to run."}
        </Notice>
      </div>
      {children}
    </div>
  );
}
