export const changeKinds = [
  "create",
  "update",
  "replace",
  "destroy",
  "move",
  "import",
  "forget",
  "read",
  "unchanged",
] as const;

export type ChangeKind = (typeof changeKinds)[number];

export type KindCounts = Partial<Record<ChangeKind, number>>;

export function countKinds(changes: readonly Readonly<{ kind: ChangeKind }>[]): KindCounts {
  const counts: KindCounts = {};
  for (const { kind } of changes) counts[kind] = (counts[kind] ?? 0) + 1;
  return counts;
}
