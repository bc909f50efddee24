import { expect, test } from "vitest";
import { actionText, typeOf } from "./kinds";

test.each(["sql.run", "constructor"])("the unknown type %s is not taken for a notebook", (type) => {
  const action = { type, path: "query.sql" };
  expect([typeOf(action), actionText(action)]).toEqual([undefined, type]);
});
