import { useState } from "preact/hooks";
import { SLOW_MS, useHost, useQuery, useTask } from "../api/hooks";
import type { Diagnostic, PurgedVersions, ToolRelease, WorkflowRelease } from "../api/operations";
import { useLeaveEmptyPage, useRememberedPages } from "../api/pages";
import { Finding } from "../editor/fields";
import { Button, Notice, Pager, Problem } from "../ui/controls";
import { Packs } from "./Packs";
import { Item, PAGE_SIZE, Shelf } from "./Shelf";

type Release = WorkflowRelease | ToolRelease;

const WORDS = {
  workflow: {
    title: "Workflows",
    label: "Manifest or notebook",
    placeholder: "orders/workflow.yaml",
    verb: "Publish",
  },
  tool: {
    title: "Tools",
    label: "Manifest, or folder with a tool.yaml",
    placeholder: "orders/digest",
    verb: "Install",
  },
};

/** What automations can run, besides notebooks, and the packs that bring it. */
export function Library() {
  return (
    <div class="ja-stack ja-narrow ja-library">
      <Packs />
      <Releases kind="workflow" />
      <Releases kind="tool" />
    </div>
  );
}

function nameOf(release: Release): string {
  return "key" in release
    ? `${release.key} ${release.version}`
    : `${release.toolId} ${release.revision}`;
}

function Releases({ kind }: { kind: keyof typeof WORDS }) {
  const { connection } = useHost();
  const task = useTask();
  const pages = useRememberedPages(kind);
  const paging = { limit: PAGE_SIZE, cursor: pages.cursor, newestFirst: true };
  const query = useQuery(`list_${kind}s`, paging, SLOW_MS);
  const { data, error } = query;
  const releases: Release[] = !data ? [] : "tools" in data ? data.tools : data.workflows;
  useLeaveEmptyPage(pages, query, data && releases);
  const [added, setAdded] = useState<Release & { changed: boolean; diagnostics?: Diagnostic[] }>();
  const [doomed, setDoomed] = useState("");
  const [purged, setPurged] = useState<PurgedVersions>();

  async function add(path: string) {
    setAdded(undefined);
    setPurged(undefined);
    const action = kind === "tool" ? "install_tool" : "publish_workflow";
    setAdded(await connection.call(action, { path }));
  }

  const retire = (release: Release) =>
    task.perform(async () => {
      setAdded(undefined);
      setDoomed("");
      await ("key" in release
        ? connection.call("retire_workflow", { key: release.key, version: release.version })
        : connection.call("retire_tool", { toolId: release.toolId, revision: release.revision }));
    });

  const purge = (key: string, version?: string) =>
    task.perform(async () => {
      setAdded(undefined);
      setPurged(undefined);
      setDoomed("");
      setPurged(await connection.call("purge_workflow", { key, version }));
    });

  function item(release: Release) {
    const { title, pack, status, isDefault } = release;
    const name = nameOf(release);
    const standing = {
      active: isDefault && "default",
      retired: "retired",
      source_disabled: "disabled",
    };
    const actions = (
      <>
        <Button kind="danger" onClick={() => retire(release)}>
          Retire it
        </Button>
        <Button takesFocus onClick={() => setDoomed("")}>
          Keep it
        </Button>
      </>
    );
    return (
      <Item key={name} name={name} facts={[title, pack && `pack ${pack}`, standing[status]]}>
        <Button disabled={status === "retired"} onClick={() => setDoomed(name)}>
          Retire
        </Button>
        {"key" in release && <Button onClick={() => setDoomed(`purge ${name}`)}>Purge</Button>}
        {"key" in release && doomed === `purge ${name}` && (
          <div class="ja-wide">
            <Notice tone="warning">
              Purge {name}? Its frozen copy is deleted for good, unless something uses it. The
              history stays.
              <div class="ja-row ja-choices">
                <Button kind="danger" onClick={() => purge(release.key, release.version)}>
                  Purge it
                </Button>
                <Button onClick={() => purge(release.key)}>Purge all unused versions</Button>
                <Button takesFocus onClick={() => setDoomed("")}>
                  Keep it
                </Button>
              </div>
            </Notice>
          </div>
        )}
        {doomed === name && (
          <div class="ja-wide">
            <Notice tone="warning" actions={actions}>
              Retire {name}? Automations that have no other release to use are blocked.
            </Notice>
          </div>
        )}
      </Item>
    );
  }

  return (
    <Shelf {...WORDS[kind]} task={task} onAdd={add}>
      {added && (
        <Notice tone="good">
          {nameOf(added)} {added.changed ? "is ready to use." : "was there already."}
        </Notice>
      )}
      {purged && (
        <Notice tone={purged.purged.length ? "good" : "info"}>
          {purged.purged.length
            ? `Purged ${purged.key} ${purged.purged.join(", ")}.`
            : `Every version of ${purged.key} is in use.`}
          {Object.entries(purged.kept).map(([version, why]) => `\n${version} stays. ${why}`)}
        </Notice>
      )}
      {added?.diagnostics?.map((each) => (
        <Finding key={each.path + each.message} diagnostic={each} />
      ))}
      <Problem error={error} />
      <ul class="ja-shelf">{releases.map(item)}</ul>
      <Pager pages={pages} next={data?.nextCursor ?? null}>
        Page {pages.index + 1}
      </Pager>
    </Shelf>
  );
}
