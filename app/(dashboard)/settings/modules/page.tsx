import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { addModuleSourceAction, changeModuleSourceAction, removeModuleSourceAction } from "@/app/actions/modules";
import { ForForge } from "@/components/git/for-forge";
import { AccessFields, NewSourceFields } from "@/components/modules/source-fields";
import { EmptyState } from "@/components/ui/empty-state";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { listSources, type SourceListing } from "@/lib/server/modules/sources";

export const metadata: Metadata = { title: "Modules" };

function SourceRow({ source }: Readonly<{ source: SourceListing }>): ReactNode {
  const { id, address, hasToken, publicKey, version } = source;
  const credential = publicKey ? (
    <ForForge label="Deploy key" hint="Let it read the repositories at this address." text={publicKey} />
  ) : hasToken ? (
    "With a token"
  ) : (
    "With no credential"
  );
  return (
    <ListRow title={<span className="font-mono">{address}</span>} detail={credential}>
      {!address.startsWith("http:") && (
        <FormDialog
          opener={publicKey ? "Host key" : "Token"}
          title={publicKey ? "Confirm the host’s key" : "Set the token"}
          description={`It is used for all that is at or under ${address}.`}
          action={changeModuleSourceAction}
          input={{ id }}
          version={version}
          submit="Save"
        >
          <AccessFields {...{ address, source }} />
        </FormDialog>
      )}
      <DangerDialog
        opener="Remove"
        title="Remove this source"
        description={`New plans can no longer fetch from ${address}. Runs keep what they have fetched, so applies, reverts and destroys still work.`}
        action={removeModuleSourceAction}
        input={{ id }}
        version={version}
        submit="Remove source"
      />
    </ListRow>
  );
}

export default async function ModulesPage(): Promise<ReactNode> {
  const sources = await listSources(await authorizePage("server.settings", {}));
  return (
    <>
      <Section
        title="Module sources"
        description="The server fetches git and registry modules from these addresses, and from nowhere else."
        actions={
          <FormDialog
            openerLook="primary"
            title="Add a source"
            description="A registry only says where a module is kept, so list that place too. A plan names each address that it lacks."
            action={addModuleSourceAction}
            submit="Add source"
          >
            <NewSourceFields />
          </FormDialog>
        }
      >
        {sources.length === 0 && (
          <EmptyState title="No sources">
            Until one is listed, the server fetches nothing, and a run has only the modules among its own files.
          </EmptyState>
        )}
        <ul className="divide-y">
          {sources.map((source) => (
            <SourceRow key={source.id} source={source} />
          ))}
        </ul>
      </Section>
      <Notice tone="amber">
        Whoever may plan in any workspace can read all that a source&apos;s credential can, at or under its address.
      </Notice>
    </>
  );
}
