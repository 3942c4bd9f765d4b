import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { Trouble } from "@/lib/server/database/condition";

const ADVICE = {
  full: "Make room on it, or enlarge it.",
  "nearly-full": "Make room on it, or enlarge it.",
  "read-only": "Check that it is no replica, and that its files can be written.",
};

export function TroubleBanner({ database, problem, isAdmin }: Trouble & Readonly<{ isAdmin?: boolean }>): ReactNode {
  return (
    <p
      role="alert"
      className={`border-b px-4 py-1.5 text-center text-sm ${database === "nearly-full" ? "bg-amber/10" : "bg-red/10"}`}
    >
      <b className="font-semibold">{problem}</b> {isAdmin ? ADVICE[database] : "Tell an admin."}{" "}
      {isAdmin && database !== "read-only" && (
        <Link href="/settings/storage" className="whitespace-nowrap underline">
          See storage
        </Link>
      )}
    </p>
  );
}
