"use client";
import { type ReactNode, useState } from "react";
import { confirmHostKeyAction, probeHostAction } from "@/app/actions/hosts";
import { dataOf, useTask } from "@/components/hooks/use-task";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { Probe } from "@/lib/jobs/hosts";
import type { HostListing } from "@/lib/server/hosts/hosts";

export function ConnectionTest({
  host: { id, version, fingerprint: confirmed },
}: Readonly<{ host: HostListing }>): ReactNode {
  const [probe, setProbe] = useState<Probe>();
  const task = useTask({ onError: (failure) => setProbe({ failure }) });
  const test = (confirming?: string): void =>
    task.run(async () => {
      if (confirming) await dataOf(confirmHostKeyAction({ id, version, fingerprint: confirming }));
      setProbe(await dataOf(probeHostAction({ id })));
    });

  return (
    <div aria-live="polite" className="grid grid-cols-1 gap-2">
      <Button busy={task.busy} onClick={() => test()} className="justify-self-start">
        Test the connection
      </Button>
      {probe && "version" in probe && <Notice tone="green">Docker {probe.version} answers.</Notice>}
      {probe && "failure" in probe && <Notice tone="red">{probe.failure}</Notice>}
      {probe && "unconfirmedKey" in probe && (
        <Notice
          tone={confirmed ? "red" : "amber"}
          action={<Button onClick={() => test(probe.unconfirmedKey)}>Trust this key</Button>}
        >
          {confirmed ? "The host's key has changed, to" : "The host's key is"}{" "}
          <code className="text-xs">{probe.unconfirmedKey}</code>. Compare it with what{" "}
          <code className="text-xs">ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub</code> prints on the host.
        </Notice>
      )}
    </div>
  );
}
