/** The kinds of message that a target can ask for, as its form words them. */
export const messageKinds = {
  "run.needs-approval": "A run waits for approval",
  "run.approved": "An imported plan is approved",
  "run.applied": "A run is applied",
  "run.failed": "A run fails or is undone",
  "run.emergency-rollback": "An emergency rollback starts",
  "workspace.drifted": "A workspace has drifted",
  "container.degraded": "A container has a problem",
  "container.recovered": "A container has recovered",
  "host.unreachable": "A host is unreachable",
  "host.reachable": "A host answers again",
} as const;

export type MessageKind = keyof typeof messageKinds;

export const allKinds = Object.keys(messageKinds) as MessageKind[];
