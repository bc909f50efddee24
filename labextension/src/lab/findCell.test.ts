import { expect, test } from "vitest";
import { findCell, findLine } from "./findCell";

/** "a:x" has the id a and the text x. */
function cells(...specs: string[]) {
  return specs.map((spec) => {
    const [source = "", id = null] = spec.split(":").reverse();
    return { id, source };
  });
}

test.each([
  ["by its id, though it was moved and edited", cells("c:mended", "a:x", "b:y"), 0],
  ["by its text, below a new cell", cells("new", "x", "y", "z"), 3],
  ["as the nearest of two that are alike", cells("z", "x", "y", "z"), 3],
  ["by the cell above it, once it is edited", cells("new", "x", "y", "mended"), 3],
  ["by its position, if nothing is known", cells("p", "q", "r", "s"), 2],
  ["as the last, if the notebook has shrunk", cells("x"), 0],
])("a cell is found %s", (_, now, index) => {
  expect(findCell(now, { cells: cells("a:x", "b:y", "c:z"), position: 3 })).toBe(index);
});

test("in a text file, a cell is not taken for an earlier one that starts alike", () => {
  const text = "# %% [markdown]\n# Title\n# %%\nload()\n# %%\n# %time x\n# %%\n\nload()\n1 / 0";
  const ran = cells("Title", "load()", "%time x", "\nload()\n1 / 0");
  expect([1, 2, 3, 4].map((position) => findLine(text, { cells: ran, position }))).toEqual([
    1, 3, 5, 8,
  ]);
});
