import { CALM_MS, SLOW_MS, useQuery } from "../api/hooks";
import { typeOf } from "./actions/kinds";
import { textAt } from "./document";
import { type InputSpec, specOfParameter, specsOfTool, specsOfWorkflow } from "./specs";

/** The inputs that an action's target names. Undefined until they are known. */
export function useSpecs(action: unknown): InputSpec[] | undefined {
  const path = typeOf(action) === "notebook.run" && textAt(action, "path");
  const key = textAt(action, "workflow", "key");
  const version = textAt(action, "workflow", "version") || null;
  const manifest = textAt(action, "workflow", "path");
  const toolId = textAt(action, "toolId");
  const revision = textAt(action, "revision") || null;
  const notebook = useQuery("inspect_notebook", path ? { path } : null, CALM_MS).data;
  const workflow = useQuery("describe_workflow", key ? { key, version } : null, SLOW_MS).data;
  const tool = useQuery("describe_tool", toolId ? { toolId, revision } : null, SLOW_MS).data;
  const saved = useQuery("inspect_workflow", manifest ? { path: manifest } : null, CALM_MS).data;
  if (manifest) return saved?.steps.length ? specsOfWorkflow(saved.inputs) : undefined;
  if (path) return notebook?.parameters.map(specOfParameter);
  if (key) return workflow && specsOfWorkflow(workflow.inputs);
  if (!toolId) return [];
  const chosen = tool?.actions.find((each) => each.id === textAt(action, "toolAction"));
  return chosen && specsOfTool(chosen.inputSchema);
}
