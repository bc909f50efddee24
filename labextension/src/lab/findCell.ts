/** Finds a cell that ran in a source that may have been edited since. */
import type { CellPlace } from "../api/opening";
import type { SourceCell } from "../api/operations";

/** The index of that cell by its id, or else of the nearest that has its text. */
function indexOf(now: SourceCell[], ran: SourceCell, near: number): number | undefined {
  const byId = ran.id ? now.findIndex((each) => each.id === ran.id) : -1;
  if (byId >= 0) return byId;
  const alike = now.flatMap((each, index) => (each.source === ran.source ? [index] : []));
  return alike.sort((one, other) => Math.abs(one - near) - Math.abs(other - near))[0];
}

/** A cell that cannot be recognised is counted on from the last one before it that can. */
export function findCell(now: SourceCell[], { cells, position }: CellPlace): number {
  const wanted = position - 1;
  for (let index = wanted; index >= 0; index--) {
    const ran = cells[index];
    const found = ran && indexOf(now, ran, index);
    if (found !== undefined) return Math.min(found + wanted - index, now.length - 1);
  }
  return Math.min(wanted, now.length - 1);
}

/** In a notebook that is a text file: the line, from 0, at which the cell starts. */
export function findLine(text: string, { cells, position }: CellPlace): number {
  const lines = text.split("\n").map((line) => line.trim());
  let [found, next] = [0, 0];
  for (const { source } of cells.slice(0, position)) {
    const own = source.split("\n").map((line) => line.trim());
    // Prose and magics are comments there.
    const starts = own.filter(Boolean).map((line) => {
      return lines.findIndex((each, at) => at >= next && [line, `# ${line}`].includes(each));
    });
    const start = starts.find((at) => at >= 0);
    if (start !== undefined) [found, next] = [start, start + 1];
  }
  return found;
}
