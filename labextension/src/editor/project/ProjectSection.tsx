/** The environment, variables, git ref and limits of an action or of a notebook step. */
import type { NotebookInspection } from "../../api/operations";
import { type Edit, type Path, textAt, valueAt } from "../document";
import { Field, Section, Select, TextField, useForm } from "../fields";
import { pathFrom } from "./paths";
import { usePeaks } from "./usePeaks";

const NAMES = { environment: "environment", envFile: "variables", git: "git", resources: "limits" };

interface Props {
  /** Of the action or the step. */
  at: Path;
  /** What the server found beside or above its file. */
  nearby?: Pick<NotebookInspection, "environments" | "envFiles" | "gitRefs">;
  /** The stored automation, whose runs have peaks of memory. */
  automationKey?: string;
  /** For a step: its id, and the manifest's folder, where its paths start. */
  step?: { id: string; folder: string };
}

export function ProjectSection({ at, nearby, automationKey, step }: Props) {
  const { rule, edit } = useForm();
  const peaks = usePeaks(automationKey, step?.id);
  const place = (...path: Path) => [...at, ...path];
  const has = (name: string) => valueAt(rule, place(name)) != null;
  const used = Object.entries(NAMES).flatMap(([name, word]) => (has(name) ? [word] : []));
  const offer = (paths: string[] = []) => paths.map((each) => pathFrom(step?.folder ?? "", each));
  const [environments, envFiles] = [offer(nearby?.environments), offer(nearby?.envFiles)];
  const inherited = step && "The automation’s, if it has one";
  const found = (paths: string[]) =>
    paths.length ? ` Found: ${paths.slice(0, 3).join(", ")}` : "";

  function chooseEnvironment(text: string) {
    const noKernel: Edit[] = text ? [[place("kernel"), undefined]] : [];
    edit([place("environment"), text || undefined], ...noKernel);
  }

  return (
    <Section
      title={`Project and limits${used.length ? ` (${used.join(", ")})` : ""}`}
      paths={Object.keys(NAMES).map((name) => place(name))}
    >
      <TextField
        wide
        label="Environment"
        path={place("environment")}
        placeholder={inherited || "None: it runs in a kernel"}
        help={`In place of a kernel: a virtual or conda environment, or a pyproject.toml or requirements.txt to build one from.${found(environments)}`}
        suggestions={environments}
        onChange={chooseEnvironment}
      />
      <TextField
        wide
        label="File of variables"
        path={place("envFile")}
        placeholder={inherited || "None"}
        help={`It is read at each start, and its secrets are masked.${found(envFiles)}`}
        suggestions={envFiles}
      />
      {(nearby?.gitRefs || has("git")) && (
        <GitFields at={place("git")} refs={nearby?.gitRefs ?? []} usual={inherited} />
      )}
      <TextField
        label="Memory limit"
        path={place("resources", "memory")}
        placeholder="Such as 2G"
        help={peaks}
      />
      <TextField
        whole
        label="Processors"
        path={place("resources", "cpus")}
        placeholder={step ? "The automation’s, or all" : "All"}
      />
    </Section>
  );
}

function GitFields({ at, refs, usual }: { at: Path; refs: string[]; usual?: string }) {
  const { rule, edit } = useForm();
  const [ref, fetch] = [
    [...at, "ref"],
    [...at, "fetch"],
  ];
  const hasRef = Boolean(textAt(rule, ...ref));
  return (
    <>
      <TextField
        wide={!hasRef}
        label="Git branch, tag or commit"
        path={ref}
        saysOf={at}
        placeholder={usual || "None: it runs the files as saved"}
        suggestions={refs}
        onChange={(text) => edit(text ? [ref, text] : [at, undefined])}
      />
      {hasRef && (
        <Field label="Before each run">
          {(wiring) => (
            <Select
              {...wiring}
              choices={{ local: "Do not fetch", fetch: "Fetch it from the remote" }}
              value={valueAt(rule, fetch) === true ? "fetch" : "local"}
              onChange={(choice) => edit([fetch, choice === "fetch" || undefined])}
            />
          )}
        </Field>
      )}
    </>
  );
}
