import { CALM_MS, useQuery } from "../../api/hooks";
import { Notice } from "../../ui/controls";
import { counted } from "../../ui/format";

const MOST_NAMED = 3;

/** A new draft takes a free key, so nothing else would say that the notebook may now run twice. */
export function AlreadyScheduled({ path, noun = "notebook" }: { path: string; noun?: string }) {
  const { data, isCurrent } = useQuery("overview", { under: path, limit: MOST_NAMED }, CALM_MS);
  if (!isCurrent || !data?.total) return null;
  const more = data.total - data.automations.length;
  return (
    <div class="ja-wide">
      <Notice tone="info">
        This {noun} already has {counted(data.total, "automation")}. Create adds another.
        {data.automations.map(({ key, description }) => `\n${key}: ${description}`)}
        {more > 0 && `\nand ${more} more`}
      </Notice>
    </div>
  );
}
