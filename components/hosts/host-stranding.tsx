"use client";
import type { ReactNode } from "react";
import useSWR from "swr";
import { fetchJson } from "@/components/hooks/requests";
import type { HostListing } from "@/lib/server/hosts/hosts";
import { guestsLosing } from "@/lib/server/hosts/stranding";
import { Stranding } from "./stranding";

type Props = Readonly<{ host: HostListing; edit?: Pick<HostListing, "address" | "guests"> }>;

/** What an edit of a host would strand, or with no edit its removal. The server refuses a form that is sent before this has loaded. */
export function HostStranding({ host, edit }: Props): ReactNode {
  const guests = edit && guestsLosing(host, edit);
  const query = new URLSearchParams([["host", host.id], ...(guests ?? []).map((guest) => ["guest", guest])]);
  const url = guests?.length === 0 ? null : `/api/footprints?${query}`;
  const { data = [] } = useSWR<string[]>(url, fetchJson, { dedupingInterval: 0 });
  return <Stranding host={edit ? host.address : host.name} footprints={data} />;
}
