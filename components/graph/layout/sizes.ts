export const NODE_WIDTH = 192;
export const NODE_GAP = { across: 48, down: 20 } as const;
export const HEIGHTS = { resource: 66, data: 66, module: 66, value: 28, instance: 28 } as const;
/** What the line for a container's image adds to its box. */
export const IMAGE_LINE = 16;
export const GROUP_TITLE = 40;
export const GROUP_PADDING = 16;
