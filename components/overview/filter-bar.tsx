"use client";
import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { type FormEvent, type ReactNode, useEffect, useRef } from "react";
import { useHydrated } from "@/components/hooks/use-hydrated";

const TYPING_MS = 250;

const fieldsOf = (form: HTMLFormElement): (HTMLInputElement | HTMLSelectElement)[] => [
  ...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("input[name], select[name]"),
];

/** Puts its fields in the page's address as they change, and goes back to the first page. */
export function FilterBar({ label, children }: Readonly<{ label: string; children: ReactNode }>): ReactNode {
  const [router, path, params] = [useRouter(), usePathname(), useSearchParams()];
  const form = useRef<HTMLFormElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const query = params.toString();

  // A link can change the address too. What someone is still working on stays as it is.
  useEffect(() => {
    if (form.current!.contains(document.activeElement)) return;
    for (const field of fieldsOf(form.current!)) field.value = new URLSearchParams(query).get(field.name) ?? "";
  }, [query]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function send(): void {
    const next = new URLSearchParams(location.search);
    next.delete("page");
    for (const { name, value } of fieldsOf(form.current!)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    router.replace(next.size > 0 ? `${path}?${next}` : path, { scroll: false });
  }
  function sendSoon(event: FormEvent): void {
    if (event.type === "submit") event.preventDefault();
    clearTimeout(timer.current);
    if (event.target instanceof HTMLInputElement) timer.current = setTimeout(send, TYPING_MS);
    else send();
  }
  return (
    <form ref={form} role="search" aria-label={label} onChange={sendSoon} onSubmit={sendSoon}>
      <fieldset
        disabled={!useHydrated()}
        className="flex min-w-0 flex-wrap items-start gap-2 *:w-auto! *:flex-1 *:basis-36"
      >
        {children}
      </fieldset>
    </form>
  );
}
