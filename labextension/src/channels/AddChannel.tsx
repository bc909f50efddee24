import { ChannelForm } from "./ChannelForm";

/** It can sit inside the editor's form, whose draft gets nothing of it. */
export function AddChannel(props: { onAdded(name: string): void; onCancel(): void }) {
  return <ChannelForm onSaved={props.onAdded} onCancel={props.onCancel} />;
}
