const pending: (() => unknown)[] = [];

export const atCommandEnd = (work: () => unknown): void => void pending.push(work);

export async function endCommand(): Promise<void> {
  await Promise.all(pending.splice(0).map((work) => work()));
}
