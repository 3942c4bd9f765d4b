import useSWRImmutable from "swr/immutable";
import { fetchJson } from "./requests";

/** What an address answers, fetched once for all who ask, and tried again if that fails. */
export const useJson = <Data>(
  url: string | undefined,
  { keepPreviousData = false } = {},
): { data?: Data; error?: Error } => useSWRImmutable<Data, Error>(url, fetchJson, { keepPreviousData });
