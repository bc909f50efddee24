import { hasCode } from "./connection";

export interface PlanParams {
  dryRun: boolean;
  expectedPlanHash?: string | null;
}

export interface Planned<T> {
  reply: T;
  /** Whether it is another dry run, in place of doing one that no longer held. */
  isRevised?: boolean;
}

/** Does what a dry run showed. If that is no longer what would happen, it does the dry run again. */
export async function carryOut<T extends { planHash: string | null }>(
  shown: T,
  ask: (params: PlanParams) => Promise<T>,
): Promise<Planned<T>> {
  try {
    return { reply: await ask({ dryRun: false, expectedPlanHash: shown.planHash }) };
  } catch (error) {
    if (!hasCode(error, "stale_plan")) throw error;
    return { reply: await ask({ dryRun: true }), isRevised: true };
  }
}
