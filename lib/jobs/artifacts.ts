/** An image that a resource would run. It has neither an id nor a digest if the plan could not tell which. */
export type PlannedImage = Readonly<{ key: string; name: string; id?: string; digest?: string }>;

/** What a run would ship, in a form that can be compared between workspaces. */
export type Artifacts = Readonly<{ images: readonly PlannedImage[] }>;
