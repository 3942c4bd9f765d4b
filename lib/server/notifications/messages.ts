export type Notification = Readonly<{ event: string }>;
export type DeliveryResult = Readonly<{ at: string; delivered: boolean; detail: string }>;
