const shared = globalThis as { plandockSingletons?: Map<string, unknown> };

/** Makes a value on first use. Next gives each bundle its own copy of a module, so the values live on `globalThis`. */
export function singleton<Value>(name: string, make: () => Value): () => Value {
  return () => {
    const values = (shared.plandockSingletons ??= new Map());
    if (!values.has(name)) values.set(name, make());
    return values.get(name) as Value;
  };
}
