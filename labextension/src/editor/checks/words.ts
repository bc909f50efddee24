export function hindsightText(verdicts: Array<boolean | null>): string {
  const count = (verdict: boolean | null) => verdicts.filter((each) => each === verdict).length;
  const parts = [
    count(false) && `${count(false)} would have failed`,
    count(true) && `${count(true)} would have passed`,
    count(null) && `${count(null)} had nothing to compare with`,
  ];
  const runs = verdicts.length === 1 ? "the only run" : `the last ${verdicts.length} runs`;
  return `Of ${runs}, ${parts.filter(Boolean).join(", ")}.`;
}
