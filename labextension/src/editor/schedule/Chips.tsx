import type { ComponentChildren } from "preact";
import { Button } from "../../ui/controls";
import { itemPath, listAt, type Path } from "../document";
import { useForm } from "../fields";

/** The items of a list, each with a button that removes it. */
export function Chips(props: {
  path: Path;
  /** Of the control that adds to the list. It takes the focus from a button that goes. */
  controlId: string;
  show?(item: string): ComponentChildren;
}) {
  const { rule, edit } = useForm();
  const items = listAt(rule, props.path);
  if (!items.length) return null;
  function remove(index: number) {
    document.getElementById(props.controlId)?.focus();
    edit([itemPath(rule, props.path, index), undefined]);
  }
  return (
    <ul class="ja-row ja-chips">
      {items.map((item, index) => (
        <li key={`${index} ${item}`}>
          <span>{props.show?.(item) ?? item}</span>
          <Button icon="close" label={`Remove ${item}`} onClick={() => remove(index)} />
        </li>
      ))}
    </ul>
  );
}
