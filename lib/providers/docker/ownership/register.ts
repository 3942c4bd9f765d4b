/** Who holds something. Both may be set: images are shared, and release 0.1.0 let two workspaces hold one volume. */
export type Holders = Readonly<{
  isOurs?: boolean;
  /** Stands in a message for the words "another workspace", or for that workspace's name where its reader may know it. */
  other?: string;
  /** The other workspace is in the middle of an apply, so what it holds may be about to exist. */
  isApplying?: boolean;
}>;

/** The server's record of who holds what on one host. The CLI has none. */
export type Register = Readonly<{
  holders(key: string): Promise<Holders>;
  /** Takes the key, unless the answer has an `other`. With `evicts`, a workspace that is not applying loses it. */
  claim(key: string, evicts?: boolean): Promise<Holders>;
  /** Takes a key that others may hold too, until the apply ends, or with `lasts` for good. */
  share(key: string, lasts?: boolean): Promise<void>;
  /** Docker's message, with the names and ids of other workspaces' objects taken out. */
  censor(message: string): Promise<string>;
}>;
