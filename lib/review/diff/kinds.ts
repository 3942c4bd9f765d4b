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

/** The order in which a reviewer should meet them. */
export const worstFirst: readonly ChangeKind[] = [
  "destroy",
  "replace",
  "update",
  "create",
  "forget",
  "import",
  "move",
  "read",
  "unchanged",
];

export type KindCounts = Partial<Record<ChangeKind, number>>;

export function countKinds(changes: readonly Readonly<{ kind: ChangeKind }>[]): KindCounts {
  const counts: KindCounts = {};
  for (const { kind } of changes) counts[kind] = (counts[kind] ?? 0) + 1;
  return counts;
}
