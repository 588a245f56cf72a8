import { type Actor, isOwner, seesPolicy } from '../../changes/index.ts';
import {
  draft,
  type QueryContext,
  refusedAfter,
  review,
  Service,
  shadowReport,
  suggest,
  whatCan,
  whoCan,
} from '../../insight/index.ts';
import type { Policy, ServiceState } from '../../policy/index.ts';
import { meaningOf } from './impact.ts';

const JOBS = {
  draft,
  review,
  suggest,
  whatCan,
  whoCan,
  impact: meaningOf,
  refusedAfter: (
    service: Service,
    change: { after: ServiceState; users: ReadonlySet<string> },
    context: QueryContext,
  ) => ({
    users: refusedAfter(service, new Service(change.after), change.users, context),
  }),
  shadowReport: (service: Service, _: null, context: QueryContext) =>
    shadowReport(service, context),
};

export type Job = keyof typeof JOBS;
export type Input<J extends Job> = Parameters<(typeof JOBS)[J]>[1];
export type Output<J extends Job> = ReturnType<(typeof JOBS)[J]>;

export interface Order {
  job: Job;
  input: unknown;
  /** Absent if it is that of the order before. */
  state?: ServiceState;
  context: QueryContext;
  actor: Actor;
}

let service: Service;

export default function answer({ job, input, state, context, actor }: Order) {
  if (state) service = new Service(state);
  const sees = isOwner(actor) ? (policy: Policy) => seesPolicy(actor, policy) : undefined;
  return JOBS[job](service, input as never, { ...context, sees });
}
