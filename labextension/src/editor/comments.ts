/** The form never drops a comment: one whose field goes stays where the field was. */
import { isCollection, isNode, isPair, type Node, type YAMLMap, type YAMLSeq } from "yaml";

function commentsIn(item: unknown): string[] {
  if (isPair(item)) return [item.key, item.value].flatMap(commentsIn);
  if (!isNode(item)) return [];
  const inner = isCollection(item) ? item.items.flatMap(commentsIn) : [];
  return [item.commentBefore, ...inner, item.comment].flatMap((each) => each?.split("\n") ?? []);
}

function joined(...comments: Array<string | null | undefined>): string | undefined {
  return comments.filter((each) => each != null).join("\n") || undefined;
}

/** For a value that takes another's place. */
export function inheritComments(old: Node, node: Node) {
  node.comment = old.comment ?? node.comment;
  const present = commentsIn(node);
  const lost = commentsIn(old).filter((each) => !present.includes(each));
  node.commentBefore = joined(node.commentBefore, ...lost);
}

/** For an item that is about to be deleted. */
export function handOnComments(parent: YAMLMap | YAMLSeq, index: number) {
  const [item, next] = parent.items.slice(index);
  const heir = isPair(next) ? next.key : next;
  if (isNode(heir)) heir.commentBefore = joined(...commentsIn(item), heir.commentBefore);
  else parent.comment = joined(...commentsIn(item), parent.comment);
}

type Commented = Pick<Node, "comment" | "commentBefore">;

/** Everything that can hold a comment, by its place. */
function placesIn(item: unknown, place: string): Array<[string, Commented]> {
  if (!isNode(item)) return [];
  const items: unknown[] = isCollection(item) ? item.items : [];
  const inner = items.flatMap((each, index) =>
    isPair(each)
      ? [
          ...placesIn(each.key, `${place}\n${each.key}:`),
          ...placesIn(each.value, `${place}\n${each.key}`),
        ]
      : placesIn(each, `${place}\n${index}`),
  );
  return [[place, item], ...inner];
}

type Whole = Commented & { contents: unknown };

/** Brings their comments into mine, wherever I left that of `base` as it was. */
export function mergeComments(base: Whole, mine: Whole, theirs: Whole) {
  const places = (whole: Whole) => new Map([["all", whole], ...placesIn(whole.contents, "")]);
  const [before, their] = [places(base), places(theirs)];
  for (const [place, node] of places(mine)) {
    for (const side of ["commentBefore", "comment"] as const) {
      const isUntouched = (node[side] ?? "") === (before.get(place)?.[side] ?? "");
      if (isUntouched && their.has(place)) node[side] = their.get(place)?.[side];
    }
  }
}
