import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ulid } from "ulid";
import { hasCode, messageOf } from "../api/connection";
import type { Pages } from "../api/pages";
import { Icon, type IconName } from "./Icon";

/** Preact's own ids repeat between the widgets of one page. */
export function useUniqueId(): string {
  return useState(() => `ja-${ulid()}`)[0];
}

/** For a view that replaces the control that had the focus. */
export function useFocus<T extends HTMLElement>(isWanted = true) {
  const element = useRef<T>(null);
  useLayoutEffect(() => {
    if (isWanted) element.current?.focus();
  }, [isWanted]);
  return element;
}

/** Makes an element a tab stop while it scrolls, so that keys can scroll it. */
function useScrollStop<T extends HTMLElement>() {
  const element = useRef<T>(null);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const observer = new ResizeObserver(() => {
      if (box.scrollHeight > box.clientHeight) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    });
    observer.observe(box);
    return () => observer.disconnect();
  }, []);
  return element;
}

interface ButtonProps {
  onClick(): void;
  children?: ComponentChildren;
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  /** What it does, where its name cannot say. */
  hint?: string;
  kind?: "primary" | "danger" | "quiet";
  disabled?: boolean;
  takesFocus?: boolean;
}

export function Button({ onClick, children, icon, label, kind, ...props }: ButtonProps) {
  // The second click of a double click would confirm whatever the first has put in its place.
  const isWeighty = kind === "primary" || kind === "danger";
  return (
    <button
      ref={useFocus<HTMLButtonElement>(props.takesFocus ?? false)}
      type="button"
      class={`ja-button ja-${kind ?? (children ? "plain" : "quiet")}`}
      title={[label, props.hint].filter(Boolean).join(". ") || undefined}
      aria-label={label}
      aria-disabled={props.disabled} // A truly disabled button would drop the focus.
      onClick={({ detail }) => props.disabled || (isWeighty && detail > 1) || onClick()}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

const NOTICE_ICONS = { error: "cross", warning: "warning", info: "info", good: "check" } as const;

export function Notice(props: {
  tone: keyof typeof NOTICE_ICONS;
  icon?: IconName;
  children: ComponentChildren;
  actions?: ComponentChildren;
}) {
  return (
    <div class={`ja-notice ja-${props.tone}`} role={props.tone === "error" ? "alert" : "status"}>
      <Icon name={props.icon ?? NOTICE_ICONS[props.tone]} />
      <div ref={useScrollStop<HTMLDivElement>()} class="ja-notice-text">
        {props.children}
      </div>
      {props.actions && <div class="ja-row">{props.actions}</div>}
    </div>
  );
}

export function Problem({ error, children }: { error: unknown; children?: ComponentChildren }) {
  // A widget says once, at its top, what is the matter with its kernel.
  if (!error || hasCode(error, "kernel_unavailable")) return null;
  return (
    <Notice tone="error" actions={children}>
      {hasCode(error, "server_unavailable") && <strong>The server is unreachable. </strong>}
      {messageOf(error)}
    </Notice>
  );
}

export function Loading({ error }: { error?: unknown }) {
  return error ? <Problem error={error} /> : <p class="ja-empty ja-muted">Loading…</p>;
}

export function Switcher<T extends string>(props: {
  label: string;
  kind: "tabs" | "segments";
  choices: Record<T, string>;
  value: T;
  onChange(value: T): void;
}) {
  return (
    <fieldset class={`ja-${props.kind}`} aria-label={props.label}>
      {(Object.keys(props.choices) as T[]).map((choice) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === props.value}
          onClick={() => props.onChange(choice)}
        >
          {props.choices[choice]}
        </button>
      ))}
    </fieldset>
  );
}

export function Options({ choices }: { choices: Record<string, string> }) {
  return (
    <>
      {Object.entries(choices).map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </>
  );
}

export function Pager(props: {
  pages: Pages;
  /** Null on the last page, and undefined while a page loads. */
  next: string | null | undefined;
  children: ComponentChildren;
}) {
  const { pages, next } = props;
  if (!pages.index && next === null) return null;
  return (
    <div class="ja-row ja-pager">
      <span class="ja-muted">{props.children}</span>
      <Button icon="left" label="Previous page" disabled={!pages.index} onClick={pages.back} />
      <Button
        icon="right"
        label="Next page"
        disabled={!next}
        onClick={() => next && pages.forward(next)}
      />
    </div>
  );
}

export function Code(props: { children: ComponentChildren; showsEnd?: boolean }) {
  const element = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (props.showsEnd) element.current?.scrollTo(0, element.current.scrollHeight);
  }, [props.showsEnd]);
  return (
    <pre ref={element} class="ja-code" tabIndex={0}>
      {props.children}
    </pre>
  );
}
