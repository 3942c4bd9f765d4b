// The names of what Plandock itself keeps on a host. No workspace owns such an object, or may touch one.

const ID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const RESERVED = new RegExp(`plandock-(?:snapshot-${ID}|helper-(?:${ID}|[0-9a-f]{32}))`);

export const snapshotVolume = (id: string): string => `plandock-snapshot-${id}`;

/** The image of a snapshot's helper containers, and the start of their names. */
export const helperName = (owner: string): string => `plandock-helper-${owner}`;

/** Whether a name, or a path, leads to a snapshot or a helper. */
export const isReserved = (text: string): boolean => RESERVED.test(text);

export const isHelper = ({ Names }: Readonly<{ Names: readonly string[] }>): boolean => Names.some(isReserved);
