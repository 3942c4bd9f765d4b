import useSWRImmutable from "swr/immutable";

export async function fetchJson<Data>(url: string): Promise<Data> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}

/** What an address answers, fetched once for all who ask, and tried again if that fails. */
export const useJson = <Data>(
  url: string | undefined,
  { keepPreviousData = false } = {},
): { data?: Data; error?: Error } => useSWRImmutable<Data, Error>(url, fetchJson, { keepPreviousData });
