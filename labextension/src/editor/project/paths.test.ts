import { expect, test } from "vitest";
import { pathFrom } from "./paths";

test.each([
  ["", "proj/.venv", "proj/.venv"],
  ["proj/", "proj/.venv", ".venv"],
  ["proj/flows/", "proj/.env", "../.env"],
  ["project/", "proj/.env", "../proj/.env"],
])("from %j, %j is %j", (folder, path, expected) => {
  expect(pathFrom(folder, path)).toBe(expected);
});
