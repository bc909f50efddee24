import type { CellTime, Comparison, StepPair } from "../api/operations";
import { duration } from "../ui/format";
import { Folded } from "../ui/parts";
import { lookOf } from "../ui/status";

type Row = [name: string, other: string, own: string, code?: string | null];

function timeText(ms: number | null): string {
  if (ms === null) return "–";
  return ms < 1000 ? `${ms} ms` : duration(ms);
}

function stepText(status: StepPair["status"], ms: number | null): string {
  if (!status) return "–";
  return lookOf(status)[0] + (ms === null ? "" : `, ${timeText(ms)}`);
}

function stepRow({ id, status, otherStatus, durationMs, otherDurationMs }: StepPair): Row {
  return [id, stepText(otherStatus, otherDurationMs), stepText(status, durationMs)];
}

function cellRow({ step, cell, otherCell, firstLine, durationMs, otherDurationMs }: CellTime): Row {
  const place = [...new Set([otherCell, cell])].filter(Boolean).join(" → ");
  const name = step ? `${step}, ${place}` : place;
  return [name, timeText(otherDurationMs), timeText(durationMs), firstLine];
}

function Table({ subject, rows }: { subject: string; rows: Row[] }) {
  return (
    <table class="ja-times" aria-label={`${subject} times`}>
      <thead>
        <tr>
          <th>{subject}</th>
          <th>Other run</th>
          <th>This run</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(([name, other, own, code], index) => (
          <tr key={index}>
            <td>
              {name} {code && <code class="ja-muted">{code}</code>}
            </td>
            <td>{other}</td>
            <td>{own}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Times({ found: { steps, cellTimes } }: { found: Comparison }) {
  return (
    <>
      {steps.length > 0 && <Table subject="Step" rows={steps.map(stepRow)} />}
      <Folded title="Each cell’s time">
        {cellTimes.length > 0 && <Table subject="Cell" rows={cellTimes.map(cellRow)} />}
      </Folded>
    </>
  );
}
