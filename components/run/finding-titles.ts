export const FINDING_TITLES: Readonly<Record<string, string>> = {
  "data-loss": "Erases data",
  exposure: "Exposes the host",
};
