// biome-ignore-all lint/suspicious/noTemplateCurlyInString: These are a manifest's references.
import { expect, test } from "vitest";
import { editedIn, readYaml, valueAt } from "../editor/document";
import { layOut } from "../graph/layout";
import {
  drawable,
  idFault,
  inSyntaxOf,
  offersFor,
  readStepValue,
  removing,
  renaming,
  stepsOf,
} from "./steps";

const TEXT = `schemaVersion: "1.0"
workflow:
    inputs: {day: {type: string}}
    steps:
        - {id: load, notebook: load.ipynb} # Slow
        # Checks the rows
        - id: check
          notebook: check.ipynb
          needs: [load]
          forEach: \${steps.load.outputs.names}
          inputs:
              note: $\${steps.load.status} is \${steps.load.status} # For the log
              other: \${steps.load2.status}
        - id: send
          notebook: send.ipynb
          needs: check
          if: steps.load.outputs.rows > 0 and inputs.day != 'steps.load'
`;
const workflowIn = (text: string) => valueAt(readYaml(text), ["workflow"]);
const STEPS = stepsOf(workflowIn(TEXT));

test("a rename is followed by needs, references and conditions, and changes nothing else", () => {
  const renamed = editedIn("workflow", TEXT, renaming(STEPS, 0, "by-day"));
  expect(renamed).toBe(
    TEXT.replace("id: load", "id: by-day")
      .replace("[load]", "[by-day]")
      .replace("steps.load.outputs.names", "steps.by-day.outputs.names")
      .replace("is ${steps.load", "is ${steps.by-day")
      .replace("if: steps.load", "if: steps['by-day']"),
  );
  const back = renaming(stepsOf(workflowIn(renamed)), 0, "load");
  expect(editedIn("workflow", renamed, back)).toBe(TEXT);
});

test("a removed step hands on its needs and its comments", () => {
  const text = editedIn("workflow", TEXT, removing(STEPS, 1));
  expect(stepsOf(workflowIn(text))).toMatchObject([{ id: "load" }, { needs: ["load"] }]);
  for (const comment of ["Slow", "Checks the rows", "For the log"]) expect(text).toContain(comment);
});

test("an id is refused if it is malformed, or another's in any case", () => {
  const faulty = ["", "a b", "CHECK", "load", "Load2"].map((id) => Boolean(idFault(STEPS, 0, id)));
  expect(faulty).toEqual([true, true, true, false, false]);
});

test("a draft with a cycle, a shared id and rubbish can still be drawn", () => {
  const steps = [{ id: "a", needs: ["b", "a", "gone"] }, { id: "b", needs: "a" }, { id: "a" }, 7];
  const rows = layOut(drawable(steps)).map((row) => row.map(({ id }) => id));
  expect(rows).toEqual([["b", "a (3)", " (4)"], ["a"]]);
});

test("a step is offered only what is sure to have ended before it", () => {
  const sources = { load: { path: "", outputs: ["rows"] }, send: { path: "", outputs: ["sent"] } };
  const { inputs, lists, conditions } = offersFor(workflowIn(TEXT), 1, sources);
  expect(lists).toEqual(["${inputs.day}", "${steps.load.outputs.rows}"]);
  expect(inputs.slice(0, 2)).toEqual(["${item}", "${index}"]);
  expect(conditions).toContain("steps.load.outputs.rows");
  expect(offersFor(workflowIn(TEXT), 2, sources).inputs).not.toContain("${item}");
});

test("a typed field takes its type, or a reference", () => {
  const read = (text: string) => readStepValue({ name: "n", kind: "whole", default: 1 }, text);
  expect([read("5"), read("${item}"), read("")]).toEqual([{ value: 5 }, { value: "${item}" }, {}]);
  expect(read("five").fault).toBeDefined();
});

test("a manifest in JSON stays JSON", () => {
  const text = editedIn("workflow", '{"workflow": {"steps": []}}', [[["title"], "A"]]);
  expect(JSON.parse(inSyntaxOf("a.json", text))).toEqual({ workflow: { steps: [], title: "A" } });
});
