/** A check is written as its text or as a mapping, and one alone needs no list. */
import { isObject } from "../../api/json";
import { type Edit, itemPath, textAt, valueAt } from "../document";

export const CHECKS = ["checks"];

export function checksOf(rule: unknown): Array<{ that: string; fail: boolean }> {
  return [valueAt(rule, CHECKS) ?? []].flat().map((each) => ({
    that: isObject(each) ? textAt(each, "that") : textAt(each),
    fail: valueAt(each, ["fail"]) === true,
  }));
}

export function rewording(rule: unknown, index: number, that: string): Edit {
  const path = itemPath(rule, CHECKS, index);
  return [isObject(valueAt(rule, path)) ? [...path, "that"] : path, that];
}

export function failing(rule: unknown, index: number, fail: boolean): Edit {
  const path = itemPath(rule, CHECKS, index);
  const check = valueAt(rule, path);
  return isObject(check) ? [[...path, "fail"], fail || undefined] : [path, { that: check, fail }];
}
