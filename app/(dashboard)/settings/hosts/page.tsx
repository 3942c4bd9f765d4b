import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { removeHostAction, setRegistriesAction } from "@/app/actions/hosts";
import { ConnectionTest } from "@/components/hosts/connection-test";
import { HostDialog } from "@/components/hosts/host-dialog";
import { HostStranding } from "@/components/hosts/host-stranding";
import { Logins } from "@/components/hosts/logins";
import { Textarea } from "@/components/ui/fields";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/page";
import type { Grant } from "@/lib/server/access/authorize";
import { type HostListing, listHosts, tenantsOf } from "@/lib/server/hosts/hosts";
import { listedRegistries, registryList } from "@/lib/server/hosts/registries";

export const metadata: Metadata = { title: "Hosts" };

async function HostCard({
  grant,
  host,
}: Readonly<{ grant: Grant<"server.settings">; host: HostListing }>): Promise<ReactNode> {
  const { names, more } = await tenantsOf(grant, host.id);
  const facts = {
    Aliases: host.aliases.join(", "),
    "Host key": host.address.startsWith("ssh://") && (host.fingerprint ?? "Not confirmed yet. Test the connection."),
    "Host of": more > 0 ? `${names.join(", ")} and ${more} more` : names.join(", ") || "no workspace",
    "Also usable by": host.guests.join(", "),
    "Registry logins": <Logins host={host} />,
  };
  return (
    <Section
      title={host.name}
      description={
        <span className="font-mono wrap-anywhere">{host.usesTls ? `${host.address} with TLS` : host.address}</span>
      }
      actions={
        <>
          <HostDialog host={host} />
          <DangerDialog
            opener="Remove"
            title={`Remove ${host.name}`}
            description="Its keys and logins are deleted. Nothing changes on the host itself."
            action={removeHostAction}
            input={{ id: host.id }}
            version={host.version}
            submit="Remove host"
          >
            <HostStranding host={host} />
          </DangerDialog>
        </>
      }
    >
      <div className="grid grid-cols-1 gap-3 p-4">
        <dl className="grid grid-cols-[7rem_minmax(0,1fr)] items-baseline gap-2 text-sm wrap-anywhere">
          {Object.entries(facts)
            .filter(([, value]) => value)
            .map(([name, value]) => (
              <div key={name} className="contents">
                <dt className="text-muted">{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
        </dl>
        <ConnectionTest key={host.address} host={host} />
      </div>
    </Section>
  );
}

export default async function HostsPage(): Promise<ReactNode> {
  const grant = await authorizePage("server.settings", {});
  const [hosts, registries] = [await listHosts(grant), await listedRegistries()];
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p className="text-muted">
          {hosts.length > 0
            ? "A new workspace starts on the first host."
            : "Add a Docker host, and plans can be applied."}
        </p>
        <HostDialog />
      </div>
      {hosts.map((host) => (
        <HostCard key={host.id} grant={grant} host={host} />
      ))}
      <Section
        title="Registries that a plan may contact"
        description="Before approval, Plandock talks only to these, Docker Hub, and those with a login above."
        actions={
          <FormDialog
            opener="Edit list"
            title="Registries that a plan may contact"
            description="Include a registry's token service if it is on another host. Start one that has no TLS with http://."
            action={setRegistriesAction}
            version={registryList.version(registries)}
            submit="Save list"
          >
            <Textarea name="registries" label="One to a line" defaultValue={registries.join("\n")} code />
          </FormDialog>
        }
      >
        <p className="p-4 font-mono text-sm wrap-anywhere">{registries.join(", ") || "none"}</p>
      </Section>
    </>
  );
}
