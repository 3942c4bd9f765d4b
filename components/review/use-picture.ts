import useSWR from "swr";
import { fetchJson } from "@/components/hooks/requests";
import { useJson } from "@/components/hooks/use-json";
import type { Picture } from "@/lib/review/services/picture";
import type { Live } from "@/lib/server/health/services";
import { part } from "./use-review";

const LIVE_MS = 5000;

export const usePicture = (url: string, wanted: boolean): { data?: Picture; error?: Error } =>
  useJson(wanted ? part(url, { part: "services" }) : undefined);

/** A review never changes, but its containers' health does. It is asked for again while the page is in view. */
export function useLive(url: string, wanted: boolean): Live | undefined {
  const { data, error } = useSWR<Live>(wanted ? part(url, { part: "live" }) : undefined, fetchJson, {
    refreshInterval: LIVE_MS,
  });
  return error ? undefined : data;
}
