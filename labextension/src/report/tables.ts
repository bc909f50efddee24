/** Sets a table that is too wide as several, one below the other. Each has the rows' labels. */
export function splitColumns(table: HTMLTableElement, width: number) {
  if (table.scrollWidth <= width) return;
  const cellsOf = ({ rows }: HTMLTableElement) => [...rows].flatMap((row) => [...row.cells]);
  const boxes = cellsOf(table).map((cell) => {
    const { left, right } = cell.getBoundingClientRect();
    return { left: Math.round(left), right: Math.round(right) };
  });
  const starts = [...new Set(boxes.map(({ left }) => left))].sort((a, b) => a - b);
  const { left: first, right: last } = table.getBoundingClientRect();
  const firstValue = table.querySelector("tbody td")?.getBoundingClientRect().left ?? first;
  const labels = starts.filter((start) => start < firstValue - 1);

  const groups: number[][] = [];
  for (const [index, start] of starts.entries()) {
    if (labels.includes(start)) continue;
    const group = groups.at(-1);
    const end = starts[index + 1] ?? last;
    if (group && firstValue - first + end - (group[0] ?? 0) <= width) group.push(start);
    else groups.push([start]);
  }

  const copies = groups.map((group) => {
    const copy = table.cloneNode(true) as HTMLTableElement;
    for (const [index, cell] of cellsOf(copy).entries()) {
      const { left = 0, right = 0 } = boxes[index] ?? {};
      const spanned = [...labels, ...group].filter((start) => left <= start && start < right - 1);
      if (spanned.length) cell.colSpan = spanned.length;
      else cell.remove();
    }
    return copy;
  });
  if (copies.length > 1) table.replaceWith(...copies);
}
