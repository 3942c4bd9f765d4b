"use client";
import { type ReactNode, useState } from "react";
import { Input, Select } from "@/components/ui/fields";
import { targetFormats } from "./formats";

const NO_EMAIL = "Email needs a mail server: see PLANDOCK_SMTP_HOST in the manual.";

/** A target's format, and the field for where that format goes. */
export function TargetFields({ hasEmail }: Readonly<{ hasEmail: boolean }>): ReactNode {
  const [format, setFormat] = useState("slack");
  const options = Object.entries(targetFormats).filter(([one]) => hasEmail || one !== "email");
  return (
    <>
      <Select name="format" label="Format" hint={!hasEmail && NO_EMAIL} options={options} onValue={setFormat} />
      {format === "email" ? (
        <Input
          key="to"
          name="to"
          label="Addresses"
          hint="Put commas between them."
          placeholder="on-call@example.com"
          required
          autoComplete="off"
        />
      ) : (
        <Input
          key="url"
          name="url"
          type="url"
          label="URL"
          hint="Stored encrypted. Only its host is shown again."
          placeholder="https://hooks.slack.com/services/…"
          required
          autoComplete="off"
        />
      )}
    </>
  );
}
