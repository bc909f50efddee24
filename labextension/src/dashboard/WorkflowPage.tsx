import { useHost } from "../api/hooks";
import { StepsEditor } from "../workflow/StepsEditor";
import { nameOfSubject, type Subject } from "../workflow/useManifest";
import { type Route, routeToSchedule } from "./route";

export function WorkflowPage(props: {
  subject: Subject;
  onRoute(route: Route): void;
  onSearch(search: string): void;
}) {
  const { subject, onRoute } = props;
  const { connection } = useHost();

  async function schedule(path: string) {
    const route = await routeToSchedule(connection, path);
    if (route.view === "list") props.onSearch(path);
    onRoute(route);
  }

  return (
    <>
      <h2>{"path" in subject ? `Steps of ${subject.path}` : "New workflow"}</h2>
      <StepsEditor
        key={nameOfSubject(subject)}
        subject={subject}
        onSaved={(path) => "path" in subject || onRoute({ view: "workflow", subject: { path } })}
        onSchedule={schedule}
      />
    </>
  );
}
