const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z";

export const PATHS = {
  clock: `${RING}M8 4.5V8l2.5 1.5`,
  check: `${RING}M5.25 8.25l2 2l3.5-4.25`,
  cross: `${RING}M5.75 5.75l4.5 4.5m0-4.5l-4.5 4.5`,
  question: `${RING}M6.25 6.25a1.75 1.75 0 1 1 2.6 1.5Q8 8.25 8 9M8 11.25v.1`,
  barred: `${RING}M3.75 3.75l8.5 8.5`,
  info: `${RING}M8 7.5v3.5M8 5v.1`,
  spinner: "M8 1.75a6.25 6.25 0 1 1-6.25 6.25",
  hourglass: "M4 2h8M4 14h8M5 2v2.5l6 7V14M11 2v2.5l-6 7V14",
  skip: "M3 4l4 4l-4 4M8.5 4l4 4l-4 4",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  play: "M4.5 3l8 5l-8 5z",
  flask: "M5.5 2h5M6.5 2v4.5L3 13.5h10L9.5 6.5V2M4.75 10.25h6.5",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  resume: "M3 3.5v9M6.5 3.5l7 4.5l-7 4.5z",
  edit: "M2.5 13.5l.75-3l8-8l2.25 2.25l-8 8zM9.5 4.25l2.25 2.25",
  bin: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.5 9h7l.5-9",
  sliders: "M2.5 5h11M2.5 11h11M6 3v4M10.5 9v4",
  close: "M4 4l8 8M12 4l-8 8",
  flag: "M4 14V2.5h8.5l-2 3l2 3H4",
  sun: "M8 5.25a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 0 0 0-5.5zM8 1.5v1.25M8 13.25v1.25M1.5 8h1.25M13.25 8h1.25M3.4 3.4l.9.9M11.7 11.7l.9.9M3.4 12.6l.9-.9M11.7 4.3l.9-.9",
  bug: "M5 6h6v4.5a3 3 0 0 1-6 0zM6 6V4.5a2 2 0 0 1 4 0V6M2 9h3M11 9h3M2.75 4.5L5 6.5M13.25 4.5L11 6.5M2.75 13.5l2.5-1.75M13.25 13.5l-2.5-1.75",
  plus: "M8 3v10M3 8h10",
  left: "M10 3.5L5.5 8l4.5 4.5",
  right: "M6 3.5L10.5 8L6 12.5",
  retry: "M13.25 8a5.25 5.25 0 1 1-1.75-3.9M12 1.5v3H9",
  page: "M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4",
  box: "M2.5 5L8 2l5.5 3v6L8 14l-5.5-3zM2.5 5L8 8l5.5-3M8 8v6",
  dots: `${RING}M5.25 8h.1M8 8h.1M10.75 8h.1`,
  open: "M7 3H3v10h10V9M9.5 2.5h4v4M13.5 2.5l-6 6",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`ja-icon ja-icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
