import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import {
  type Action,
  CHANGED_EVENT,
  type Connection,
  type Data,
  hasCode,
  type Params,
} from "./connection";
import { writeJson } from "./json";
import type { Memory } from "./memory";
import type { CellPlace, OpenDocuments } from "./opening";
import { poll } from "./presence";

/** All that differs between a widget and the JupyterLab panel. */
export interface Host {
  connection: Connection;
  /** Whether it could open that workspace file. */
  open(path: string, cell?: CellPlace): boolean;
  isShown(): boolean;
  /** Offers to save that notebook, if it is open and changed. False means "do not run it". */
  saveBeforeRun?(path: string): Promise<boolean>;
  documents?: OpenDocuments;
  memory: Memory;
}

export const HostContext = createContext<Host | null>(null);

export function useHost(): Host {
  const host = useContext(HostContext);
  if (!host) throw new Error("This component must be inside a Root.");
  return host;
}

/** State that is still there after going away and coming back, or after a reload. */
export function useRemembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const { memory } = useHost();
  const [, redraw] = useState({});
  function set(value: T) {
    memory.set(name, value);
    redraw({});
  }
  return [memory.get<T>(name) ?? initial, set];
}

export const LIVE_MS = 1000;
export const CALM_MS = 5000;
export const SLOW_MS = 60_000;
export const ONCE = Number.POSITIVE_INFINITY;
const RETRY_MS = 5000;

export interface Query<T> {
  /** The last good answer, even if it was to earlier params. */
  data?: T;
  error?: unknown;
  /** Whether `data` or `error` answers the present params. */
  isCurrent: boolean;
}

type Interval<T> = number | ((data: T) => number);

export function useQuery<A extends Action>(
  action: A,
  params: Params<A> | null,
  interval: Interval<Data<A>>,
): Query<Data<A>> {
  const ask = params && ((connection: Connection) => connection.call(action, params));
  return usePolled(writeJson([action, params]), ask, interval);
}

/** `asked` names the question, since `ask` is a new function on every render. */
export function usePolled<T>(
  asked: string,
  ask: ((connection: Connection) => Promise<T>) | null,
  interval: Interval<T>,
): Query<T> {
  const host = useHost();
  const [answer, setAnswer] = useState<{ data?: T; error?: unknown; to?: string }>({});

  useEffect(() => {
    if (ask === null) return;
    let isFirst = true;
    let isWanted = true;
    const polling = poll(
      async () => {
        isFirst = false;
        try {
          const data = await ask(host.connection);
          if (isWanted) setAnswer({ data, to: asked });
          return typeof interval === "number" ? interval : interval(data);
        } catch (error) {
          // A kernel's silence is no news about the subject, so the last answer stands.
          if (hasCode(error, "kernel_unavailable")) return RETRY_MS;
          if (isWanted) setAnswer((last) => ({ data: last.data, error, to: asked }));
          return hasCode(error, "invalid_request") ? SLOW_MS : RETRY_MS;
        }
      },
      () => isFirst || host.isShown(),
    );
    if (interval !== ONCE) window.addEventListener(CHANGED_EVENT, polling.hurry);
    return () => {
      isWanted = false;
      polling.stop();
      window.removeEventListener(CHANGED_EVENT, polling.hurry);
    };
  }, [host, asked]);

  if (ask === null) return { isCurrent: true };
  return { data: answer.data, error: answer.error, isCurrent: answer.to === asked };
}

/** Keeps the server ready to run that declaration, for as long as someone is looking at it. */
export function useWarmUp(definition: Params<"warm_up">["definition"] | null | undefined) {
  useQuery("warm_up", definition ? { definition } : null, SLOW_MS);
}

/** Runs what a button asks for, one thing at a time, and keeps its error to show in place. */
export function useTask() {
  const [state, setState] = useState<{ isBusy: boolean; error?: unknown }>({ isBusy: false });
  const isRunning = useRef(false);
  async function perform(task: () => Promise<unknown>) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await task();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error });
    }
    isRunning.current = false;
  }
  return { ...state, perform, dismiss: () => setState({ isBusy: isRunning.current }) };
}

export function useDebounced<T>(value: T, delayMs: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return settled;
}
