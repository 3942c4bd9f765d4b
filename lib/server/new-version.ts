/** The version of a setting that does not exist. A form that adds one sends this, so it cannot replace one. */
export const NEW = "new";
