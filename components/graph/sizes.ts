export const NODE_WIDTH = 168;
export const NODE_GAP = { across: 40, down: 18 } as const;
export const RESOURCE_HEIGHT = 68;
export const VALUE_HEIGHT = 28;
