/** The address is a parameter and not part of the path, where proxies and routers would reread a key's slashes and dots. */
export function resourcesHref(
  workspace: string,
  { address, serial }: Readonly<{ address?: string; serial?: number }> = {},
): string {
  const query = new URLSearchParams({
    ...(serial !== undefined && { serial: String(serial) }),
    ...(address && { address }),
  });
  return `/workspaces/${workspace}/resources${query.size > 0 ? `?${query}` : ""}`;
}

export const versionsQuery = (...serials: readonly number[]): string =>
  serials.map((serial) => `version=${serial}`).join("&");
