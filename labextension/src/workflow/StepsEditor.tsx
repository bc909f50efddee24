/** A workflow's steps beside their graph. The manifest's text is the draft, as with a declaration. */
import { useMemo, useState } from "preact/hooks";
import { hasCode } from "../api/connection";
import { CALM_MS, SLOW_MS, useDebounced, useHost, useQuery, useRemembered } from "../api/hooks";
import { isObject } from "../api/json";
import type { Diagnostic } from "../api/operations";
import { type Edit, readYaml, valueAt } from "../editor/document";
import { FaultsContext, stillTrue, useFaults } from "../editor/faults";
import { Adder, Field, FormContext, Input, Section, TextField } from "../editor/fields";
import { YamlPane } from "../editor/YamlPane";
import { Graph } from "../graph/Graph";
import { Button, Loading, Notice, Problem } from "../ui/controls";
import { Diff } from "../ui/Diff";
import { counted } from "../ui/format";
import { Icon } from "../ui/Icon";
import type { ManifestDraft } from "./drafts";
import { StepFields } from "./StepFields";
import { drawable, stepsOf } from "./steps";
import { nameOfSubject, type Subject, useManifest } from "./useManifest";
import { WorkflowInputs } from "./WorkflowInputs";

const SETTLE_MS = 400;

interface Props {
  subject: Subject;
  /** The stored automation that it is edited for. */
  automationKey?: string;
  onSaved?(path: string): void;
  /** Where a saved manifest leads. */
  onSchedule?(path: string): unknown;
}

export function StepsEditor(props: Props) {
  const manifest = useManifest(props.subject);
  const { draft } = manifest;
  if (!draft) return <Loading error={manifest.error} />;
  if (manifest.isForeign) {
    return (
      <Notice tone="error">
        {draft.path} is not a workflow’s manifest, which is a visible YAML or JSON file with a
        workflow section. Choose another file.
      </Notice>
    );
  }
  return <Drafting {...props} manifest={manifest} draft={draft} />;
}

function Drafting(
  props: Props & { manifest: ReturnType<typeof useManifest>; draft: ManifestDraft },
) {
  const { manifest, draft, subject, onSaved, onSchedule } = props;
  const { task, edit, theirs, isEdited } = manifest;
  const { path, text, base } = draft;
  const { connection } = useHost();
  const faults = useFaults();
  const [discards, setDiscards] = useState(0);
  const workflow = useMemo(() => valueAt(readYaml(text), ["workflow"]), [text]);
  const steps = stepsOf(workflow);
  const nodes = useMemo(() => drawable(steps), [workflow]);
  const [chosen, choose] = useRemembered(`step in ${nameOfSubject(subject)}`, 0);
  const index = Math.min(chosen, steps.length - 1);
  const notebooks = useQuery("list_targets", {}, SLOW_MS).data?.notebooks;

  const asked = { path: useDebounced(path, SETTLE_MS), text: useDebounced(text, SETTLE_MS) };
  // Again and again, since a step's notebook may be mended meanwhile.
  const check = useQuery("inspect_workflow", asked, CALM_MS);
  const checked = useMemo(() => asked.text, [check.data]);
  const isSettled = check.isCurrent && asked.text === text && asked.path === path;
  const isBlank = !steps.length && !isEdited;
  const diagnostics = (isBlank ? [] : stillTrue(check.data?.diagnostics, checked, text)).map(
    (each): Diagnostic => (each.file === check.data?.path ? { ...each, file: null } : each),
  );
  const errors = diagnostics.filter((each) => each.severity === "error");
  const errorCount = errors.length + faults.count;
  const isUnsaved = isEdited || !base;

  const add = (notebook: string) =>
    task.perform(async () => {
      const request = { path, text, notebooks: [notebook] };
      const { steps: newSteps } = await connection.call("suggest_steps", request);
      // An empty list would stay in brackets, on one line.
      const added: Edit = steps.length
        ? [["steps", steps.length], newSteps[0]]
        : [["steps"], newSteps];
      edit(...(steps.length ? [] : [[["steps"], undefined] as Edit]), added);
      choose(steps.length);
    });

  const save = (mine: ManifestDraft, then = onSaved) =>
    faults.check() &&
    task.perform(async () => {
      if (isUnsaved) await manifest.save(mine);
      await then?.(path);
    });

  function discard() {
    manifest.discard();
    setDiscards(discards + 1);
  }

  return (
    <div class="ja-editor">
      <FormContext.Provider
        value={{ section: "workflow", rule: isObject(workflow) ? workflow : {}, diagnostics, edit }}
      >
        <FaultsContext.Provider value={faults}>
          <div key={discards} class="ja-columns ja-steps-editor">
            <div class="ja-stack">
              {"notebooks" in subject && <NameField draft={draft} onChange={manifest.change} />}
              {nodes.length > 0 && (
                <Graph nodes={nodes} inView={nodes[index]?.id}>
                  {(node) => {
                    const place = `workflow.steps.${node.index}.`;
                    const isFaulty = errors.some((each) => `${each.path}.`.startsWith(place));
                    return (
                      <button
                        type="button"
                        class={`ja-step ja-${isFaulty ? "error" : "info"}`}
                        aria-label={`Step ${node.id}${isFaulty ? ": has an error" : ""}`}
                        aria-pressed={node.index === index}
                        onClick={() => faults.check() && choose(node.index)}
                      >
                        <strong>
                          {isFaulty && <Icon name="cross" />} {node.id}
                        </strong>
                        <span class="ja-help">{node.does}</span>
                      </button>
                    );
                  }}
                </Graph>
              )}
              {isObject(workflow) ? (
                <Adder
                  label="Notebook to add"
                  verb="Add step"
                  suggestions={notebooks}
                  onAdd={add}
                />
              ) : (
                <Notice tone="info">The graph returns once the YAML can be read.</Notice>
              )}
            </div>
            <div class="ja-form">
              {isObject(steps[index]) && (
                <StepFields
                  key={`${index} ${steps.length}`}
                  index={index}
                  sources={check.data?.sources ?? {}}
                  folder={folderOf(path)}
                  automationKey={props.automationKey}
                />
              )}
              {isObject(workflow) && (
                <Section title="The workflow’s title and inputs" paths={[["title"], ["inputs"]]}>
                  <TextField wide label="Title" path={["title"]} placeholder="Optional" />
                  <WorkflowInputs />
                </Section>
              )}
            </div>
            <YamlPane
              text={text}
              diagnostics={diagnostics}
              onChange={(next) => manifest.change({ ...draft, text: next })}
            />
          </div>
        </FaultsContext.Provider>
      </FormContext.Provider>
      <div class="ja-footer ja-stack">
        {!(
          theirs !== undefined && hasCode(task.error, "stale_content_hash", "source_conflict")
        ) && <Problem error={task.error ?? check.error} />}
        {theirs && (
          <section class="ja-theirs" aria-label="Changes in the file">
            <Diff before={base?.text ?? ""} after={theirs.text} />
          </section>
        )}
        {theirs !== undefined && (
          <Notice tone="warning">
            {path} has {theirs ? "changed as shown above" : "gone"} since you began to edit it. Your
            draft is kept, and is not saved.
            <div class="ja-row ja-choices">
              <Button onClick={() => save({ ...draft, base: theirs })}>
                {theirs ? "Replace it with my draft" : "Create it again"}
              </Button>
            </div>
          </Notice>
        )}
        {isSettled && errors.length > 0 && base && (
          <p class="ja-help">While a saved manifest has errors, its automations are blocked.</p>
        )}
        <div class="ja-row">
          <Button kind="primary" disabled={task.isBusy || !isUnsaved} onClick={() => save(draft)}>
            Save
          </Button>
          {onSchedule && (
            <Button icon="clock" disabled={task.isBusy} onClick={() => save(draft, onSchedule)}>
              {isUnsaved ? "Save and schedule" : "Schedule"}
            </Button>
          )}
          {(isEdited || faults.count > 0) && <Button onClick={discard}>Discard changes</Button>}
          <span class="ja-muted ja-verdict" role="status">
            {isUnsaved ? "Not saved" : "Saved"}
            {!isSettled
              ? ", checking…"
              : errorCount
                ? `, ${counted(errorCount, "error")}`
                : check.data?.valid && !check.error && ", valid"}
          </span>
        </div>
      </div>
    </div>
  );
}

function folderOf(path: string): string {
  return path.replace(/[^/]*$/, "");
}

/** Its folder is fixed, since the steps' paths start there. */
function NameField(props: { draft: ManifestDraft; onChange(draft: ManifestDraft): void }) {
  const { draft } = props;
  const folder = folderOf(draft.path);
  return (
    <Field label="File name" help={`It is saved in ${folder || "the workspace’s root"}`}>
      {(wiring) => (
        <Input
          {...wiring}
          value={draft.path.slice(folder.length)}
          faultOf={(name) =>
            /^[^./\\][^/\\]*\.ya?ml$/.test(name) ? undefined : "Give a name that ends in .yaml."
          }
          onChange={(name) => props.onChange({ ...draft, path: folder + name })}
        />
      )}
    </Field>
  );
}
