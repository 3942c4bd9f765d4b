type Reach = Readonly<{ address: string; guests: readonly string[] }>;

/** The guests that this edit takes off their host, or undefined if every workspace loses it. The form asks this too. */
export const guestsLosing = (old: Reach, edited: Reach): string[] | undefined =>
  old.address === edited.address ? old.guests.filter((guest) => !edited.guests.includes(guest)) : undefined;
