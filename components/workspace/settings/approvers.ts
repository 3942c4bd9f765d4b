export const howManyCanApprove = (count: number): string =>
  count === 0 ? "no one can approve" : `only ${count} ${count === 1 ? "person" : "people"} can approve`;
