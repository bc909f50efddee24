/** Where someone is (a tab, a search, a page), and what they have typed and not yet sent. */
export interface Memory {
  get<T>(name: string): T | undefined;
  set(name: string, value: unknown): void;
}

/** It starts from JSON text, and hands each new text to `save`. If that fails, only a reload forgets. */
export function memoryOver(load: () => string | null, save: (text: string) => void): Memory {
  let values: Record<string, unknown> = {};
  try {
    values = { ...JSON.parse(load() || "{}") };
  } catch {
    // Browsers can refuse their storage.
  }
  return {
    get: <T>(name: string) => values[name] as T | undefined,
    set(name, value) {
      values[name] = value;
      try {
        save(JSON.stringify(values));
      } catch {
        // So can a kernel that has gone.
      }
    },
  };
}
