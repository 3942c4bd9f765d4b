/** How a workspace's applies are watched. With no seconds there is no watch, and no undo. */
export type WatchSettings = Readonly<{ seconds: number; leavesFailure: boolean }>;

/** What an apply would mean for what runs. */
export type Outlook = Readonly<{ watch: WatchSettings }>;
