"use client";
import { useRouter } from "next/navigation";
import { useEffect, useTransition } from "react";

const EVERY_MS = 1000;

/** Loads the page's data again and again, for as long as it is on the page. */
export function KeepFresh(): null {
  const router = useRouter();
  const [loading, load] = useTransition();
  useEffect(() => {
    if (loading) return;
    const timer = setInterval(() => load(() => router.refresh()), EVERY_MS);
    return () => clearInterval(timer);
  }, [loading, router]);
  return null;
}
