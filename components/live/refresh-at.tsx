"use client";
import { useRouter } from "next/navigation";
import { useEffect } from "react";

const CHECK_MS = 5000;

/** Loads the page's data again once a moment has passed, since nothing is written when a lock or a freeze ends. */
export function RefreshAt({ moment }: Readonly<{ moment: string }>): null {
  const router = useRouter();
  useEffect(() => {
    // It goes on until the server agrees, as the reader's clock may be ahead.
    const timer = setInterval(() => Date.now() > Date.parse(moment) && router.refresh(), CHECK_MS);
    return () => clearInterval(timer);
  }, [moment, router]);
  return null;
}
