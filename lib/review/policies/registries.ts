import { registryOf } from "@/lib/providers/docker/image/reference";

const ENTRY = /^(localhost|[a-z0-9-]+(\.[a-z0-9-]+)+|[a-z0-9-]+(?=:)|\[[0-9a-f:]+\])(:\d{1,5})?(\/[a-z0-9._-]+)*$/;

/** A registry, perhaps with a path, as `change.image` spells it. Undefined if the text is none. */
export function registryEntry(text: string): string | undefined {
  const entry = text.toLowerCase().replace(/^https?:\/\/|\/+$/g, "");
  return ENTRY.test(entry) ? entry.replace(/^[^/]+/, registryOf(entry)) : undefined;
}
