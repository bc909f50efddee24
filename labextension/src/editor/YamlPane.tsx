import { useRef } from "preact/hooks";
import type { Diagnostic } from "../api/operations";
import { useUniqueId } from "../ui/controls";
import { Finding } from "./fields";

export function YamlPane(props: {
  text: string;
  diagnostics: Diagnostic[];
  onChange(text: string): void;
}) {
  const id = useUniqueId();
  const area = useRef<HTMLTextAreaElement>(null);
  const lines = props.text.split("\n");

  function select(line: number) {
    const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    area.current?.focus();
    area.current?.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  }

  return (
    <div class="ja-field">
      <h3>
        <label for={id}>YAML</label>
      </h3>
      <textarea
        id={id}
        ref={area}
        rows={Math.min(Math.max(lines.length, 8), 30)}
        spellcheck={false}
        value={props.text}
        aria-describedby={`${id}-notes`}
        aria-invalid={props.diagnostics.some((each) => each.severity === "error" && !each.file)}
        onInput={(event) => props.onChange(event.currentTarget.value)}
      />
      <div id={`${id}-notes`}>
        {props.diagnostics.map((each) => (
          <Finding key={each.path + each.message} diagnostic={each}>
            {each.line && !each.file && (
              <button type="button" class="ja-link" onClick={() => select(each.line ?? 1)}>
                Line {each.line}
              </button>
            )}{" "}
            {each.path && !each.file && (
              <code>{each.path.replace(/^(automation|workflow)\./, "")}: </code>
            )}
          </Finding>
        ))}
      </div>
    </div>
  );
}
