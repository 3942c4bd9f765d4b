"use client";
import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { useChangeVersion } from "./use-change-version";

/** Loads the page's data again when health or a run changes. The page reads `version`, with `changeVersion`, before that data. */
export function KeepLive({ version }: Readonly<{ version: string }>): null {
  const router = useRouter();
  const latest = useChangeVersion() ?? version;
  useEffect(() => {
    if (latest !== version) router.refresh();
  }, [latest, version, router]);
  return null;
}
