import { useEffect, useState } from "preact/hooks";
import { isIdle, RECHECK_MS } from "../api/presence";
import { Notice } from "./controls";
import { moment } from "./format";

/** It lies over the view, so that nothing moves under the pointer that dismisses it. */
export function Idle() {
  const [sinceMs, setSince] = useState<number>();
  useEffect(() => {
    const check = () => setSince((since) => (isIdle() ? (since ?? Date.now()) : undefined));
    const timer = setInterval(check, RECHECK_MS);
    return () => clearInterval(timer);
  }, []);
  if (sinceMs === undefined) return null;
  return (
    <div class="ja-idle">
      <Notice tone="info">
        <strong>Updates paused on {moment(sinceMs)}, while you were away.</strong> Runs go on. Move
        the pointer or press a key to catch up.
      </Notice>
    </div>
  );
}
