/** A path from the workspace's root, as a manifest in `folder` writes it. */
export function pathFrom(folder: string, path: string): string {
  const from = folder.split("/").filter((part) => part && part !== ".");
  const to = path.split("/");
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/") || ".";
}
