import { useEffect, useState } from "preact/hooks";
import type { Params } from "../api/connection";
import { useHost } from "../api/hooks";
import type { Renderer, Result } from "../api/operations";

/** They are megabytes, and all but Bokeh's are the same for every run. */
const kept = new Map<string, Renderer>();

/** If one cannot be had, the others are given, with the error. */
export function useRenderers(names: Result["renderers"] = [], ids: Params<"get_source">) {
  const { connection } = useHost();
  const [loaded, setLoaded] = useState<{ renderers?: Record<string, Renderer>; error?: unknown }>(
    {},
  );

  async function load() {
    const renderers: Record<string, Renderer> = {};
    try {
      for (const renderer of names) {
        renderers[renderer] =
          kept.get(renderer) ?? (await connection.call("get_renderer", { ...ids, renderer }));
        if (renderer !== "bokeh") kept.set(renderer, renderers[renderer]);
      }
      setLoaded({ renderers });
    } catch (error) {
      setLoaded({ renderers, error });
    }
  }

  useEffect(() => {
    if (names.length) load();
  }, []);
  return names.length ? loaded : { renderers: {} };
}
