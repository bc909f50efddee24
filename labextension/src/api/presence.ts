/** Any request through a hub's proxy keeps the server alive, so we ask only while someone looks. */

const IDLE_AFTER_MS = 5 * 60_000;
export const RECHECK_MS = 250;
const SIGNS_OF_LIFE = ["pointermove", "pointerdown", "keydown", "wheel", "visibilitychange"];

let lastSeenMs = Date.now();

for (const type of SIGNS_OF_LIFE) {
  document.addEventListener(
    type,
    () => {
      lastSeenMs = Date.now();
    },
    { capture: true, passive: true },
  );
}

export function isIdle(): boolean {
  return Date.now() - lastSeenMs >= IDLE_AFTER_MS;
}

function isPresent(): boolean {
  return !document.hidden && !isIdle();
}

export interface Poll {
  /** Do it again as soon as it is wanted, without waiting for the interval. */
  hurry(): void;
  stop(): void;
}

/** Repeats `task`, which answers how long to rest, for as long as someone is present. */
export function poll(task: () => Promise<number>, isWanted: () => boolean = () => true): Poll {
  let dueMs = 0;
  let isBusy = false;

  async function check() {
    if (isBusy || performance.now() < dueMs || !isPresent() || !isWanted()) return;
    isBusy = true;
    dueMs = Number.POSITIVE_INFINITY;
    try {
      const restMs = await task();
      dueMs = Math.min(dueMs, performance.now() + restMs);
    } finally {
      isBusy = false;
    }
  }

  const timer = setInterval(check, RECHECK_MS);
  void check();
  return {
    hurry() {
      dueMs = 0;
      void check();
    },
    stop: () => clearInterval(timer),
  };
}
