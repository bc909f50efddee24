import { asNumber } from "../api/json";
import type { Item, Occurrence, Step } from "../api/operations";
import { counted, duration, plainNumber } from "../ui/format";
import { Icon } from "../ui/Icon";
import { statusText, toneOf } from "../ui/status";
import { failedChecksText, whenText } from "./words";

const MAX_CHARTS = 12;
const HEIGHT = 56;
const MARGIN = 6;

export function durationOf(executed: Occurrence | Step | Item): number | null {
  const { status, startedAtMs, finishedAtMs } = executed;
  const endMs = status === "running" ? Date.now() : finishedAtMs;
  return startedAtMs === null || endMs === null ? null : endMs - startedAtMs;
}

interface Props {
  occurrences: Occurrence[];
  onSelect(occurrenceId: string): void;
}

export function Charts({ occurrences, onSelect }: Props) {
  const ended = occurrences.filter((each) => each.finishedAtMs !== null && !each.rehearsal);
  const numeric = ended.flatMap(({ outputs }) =>
    Object.keys(outputs).filter((name) => asNumber(outputs[name]) !== null),
  );
  const shared = { occurrences: ended.toReversed(), onSelect };
  return (
    <div class="ja-charts">
      <Chart
        {...shared}
        name="Duration"
        checkedAs="duration"
        measure={durationOf}
        format={duration}
      />
      {[...new Set(numeric)].slice(0, MAX_CHARTS).map((name) => (
        <Chart
          {...shared}
          key={name}
          name={name}
          checkedAs={`outputs.${name}`}
          measure={({ outputs }) => asNumber(outputs[name])}
          format={plainNumber}
        />
      ))}
    </div>
  );
}

function Chart(
  props: Props & {
    name: string;
    checkedAs: string;
    measure(occurrence: Occurrence): number | null;
    format(value: number): string;
  },
) {
  const { name, format } = props;
  const measured = props.occurrences.flatMap((occurrence) => {
    const value = props.measure(occurrence);
    const hasFailed = occurrence.checks.some(
      ({ passed, reads }) => passed === false && reads.includes(props.checkedAs),
    );
    return value === null ? [] : [{ occurrence, value, hasFailed }];
  });
  if (measured.length < 2) return null;
  const values = measured.map((each) => each.value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const [from, to] = [format(least), format(most)];
  const points = measured.map((each, index) => ({
    ...each,
    x: `${3 + (94 * index) / (measured.length - 1)}%`,
    y: MARGIN + (HEIGHT - 2 * MARGIN) * (from === to ? 0.5 : (most - each.value) / (most - least)),
  }));
  const range = from === to ? `always ${to}` : `${from} to ${to}`;
  const failed = measured.filter(({ hasFailed }) => hasFailed).length;
  const marked = failed ? `${counted(failed, "run")} failed a check` : "";
  return (
    <figure class="ja-card">
      <figcaption class="ja-row">
        <span class="ja-grow">{name}</span>
        <strong>{format(values.at(-1) ?? 0)}</strong>
      </figcaption>
      <svg height={HEIGHT} role="img" aria-label={`${name}: ${range}${marked && `, ${marked}`}`}>
        {points.slice(1).map(({ x, y }, index) => (
          <line key={x} x1={points[index]?.x} y1={points[index]?.y} x2={x} y2={y} />
        ))}
        {points.map(({ occurrence, value, hasFailed, x, y }) => (
          // biome-ignore lint/a11y/noStaticElementInteractions: a shortcut to a row of the list.
          <g key={x} onClick={() => props.onSelect(occurrence.occurrenceId)}>
            <title>
              {`${format(value)}, ${whenText(occurrence)}: ${statusText(occurrence)}\n${failedChecksText(occurrence)}`.trim()}
            </title>
            {hasFailed ? (
              <svg class="ja-failed-check" x={x} y={y} aria-hidden="true">
                <circle r={6} />
                <path d="M-4-4l8 8M4-4l-8 8" />
              </svg>
            ) : (
              <circle class={`ja-${toneOf(occurrence)}`} cx={x} cy={y} r={3} />
            )}
          </g>
        ))}
      </svg>
      <p class="ja-help">{range}</p>
      {marked && (
        <p class="ja-help ja-error">
          <Icon name="close" /> {marked}
        </p>
      )}
    </figure>
  );
}
