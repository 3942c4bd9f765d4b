import type { ReactNode } from "react";
import { Logo } from "@/app/logo";

export default function EntryLayout({ children }: Readonly<{ children: ReactNode }>): ReactNode {
  return (
    <main className="mx-auto grid max-w-sm grid-cols-1 justify-items-center gap-6 px-4 pt-[14vh] pb-8">
      <span className="text-lg">
        <Logo />
      </span>
      <div className="card grid w-full gap-4 p-6">{children}</div>
    </main>
  );
}
