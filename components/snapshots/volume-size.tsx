"use client";
import type { ReactNode } from "react";
import useSWR from "swr";
import { fetchJson } from "@/components/hooks/requests";
import type { FromHost } from "@/lib/jobs/hosts";
import { sizeText } from "@/lib/review/size-text";

export function VolumeSize({ workspace, address }: Readonly<{ workspace: string; address: string }>): ReactNode {
  const url = `/api/workspaces/${workspace}/volume?${new URLSearchParams({ address })}`;
  // Docker measures a volume by walking through it, so it is asked once.
  const { data, error } = useSWR<FromHost<number | null>, Error>(url, fetchJson, {
    revalidateOnFocus: false,
    shouldRetryOnError: false,
  });
  if (error) return `Its size is not known. ${error.message}`;
  if (!data) return "Measuring the volume…";
  if ("failure" in data) return `Its size is not known. ${data.failure}`;
  return data.found === null ? "The host gives no size for this volume." : `The volume holds ${sizeText(data.found)}.`;
}
