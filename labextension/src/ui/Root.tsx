import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { type Host, HostContext } from "../api/hooks";
import { Button, Problem } from "./controls";
import { Idle } from "./Idle";

export function Root({ host, children }: { host: Host; children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary();
  return (
    // Or MathJax takes dollars as maths.
    <div class="ja-root tex2jax_ignore mathjax_ignore">
      <Idle />
      <HostContext.Provider value={host}>
        {error ? (
          <Problem error={error}>
            <Button onClick={reset}>Try again</Button>
          </Problem>
        ) : (
          children
        )}
      </HostContext.Provider>
    </div>
  );
}
