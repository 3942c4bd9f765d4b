export const NODE_WIDTH = 168;
export const NODE_GAP = { across: 44, down: 18 } as const;
export const HEIGHTS = { resource: 68, data: 68, module: 68, value: 28, instance: 28 } as const;
export const GROUP_TITLE = 38;
export const GROUP_PADDING = 14;
