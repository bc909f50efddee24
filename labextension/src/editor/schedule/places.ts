/** The countries, subdivisions and markets that a search has found. */
import type { HolidayList } from "../../api/operations";

/** Its code or alias, if that is what the text says. */
export function codeNamed({ code, aliases }: HolidayList, text: string): string | undefined {
  return [code, ...aliases].find((each) => each.toLowerCase() === text.trim().toLowerCase());
}

/** So that "us" gives the United States before Australia, and a country comes before its parts. */
export function likeliestFirst(found: HolidayList[], search: string): HolidayList[] {
  const rank = (each: HolidayList) => {
    if (codeNamed(each, search)) return 0;
    if (each.kind === "subdivision") return 3;
    return each.name.toLowerCase().startsWith(search.trim().toLowerCase()) ? 1 : 2;
  };
  return found.toSorted((one, other) => rank(one) - rank(other));
}
