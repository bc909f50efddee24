import type { ComponentChildren } from "preact";
import type { CheckResult } from "../api/operations";
import { Icon } from "../ui/Icon";
import { Part } from "../ui/parts";

export function Checks({ checks }: { checks?: CheckResult[] }) {
  if (!checks?.length) return null; // A server not yet restarted after an upgrade sends none.
  return (
    <Part title="Checks">
      <ul aria-label="Checks">
        {checks.map((check, index) => (
          <Verdict key={index} check={check} />
        ))}
      </ul>
    </Part>
  );
}

/** The server's message says the verdict in words. */
export function Verdict({ check, children }: { check: CheckResult; children?: ComponentChildren }) {
  return (
    <li class="ja-judged">
      <VerdictIcon check={check} />
      <span>
        {children}
        {check.message}
        {check.fail && check.passed === false && " This fails the run."}
      </span>
    </li>
  );
}

export function VerdictIcon({ check: { passed } }: { check: CheckResult }) {
  return (
    <span class={passed === null ? "ja-neutral" : passed ? "ja-good" : "ja-error"}>
      <Icon name={passed === null ? "dots" : passed ? "check" : "close"} />
    </span>
  );
}
