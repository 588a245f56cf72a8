import type { Handlers } from '../handlers.ts';

export const insightHandlers = {
  check: ({ view, body }) => view.insight.check(body),
  whoCan: ({ view, body }) => view.insight.whoCan(body),
  whatCan: ({ view, body }) => view.insight.whatCan(body),
  draft: ({ view, body }) => view.insight.draft(body),
  review: ({ view, query }) => view.insight.review(query),
  suggest: ({ view, query }) => view.insight.suggest(query),
  shadowReport: ({ view, query }) => view.insight.shadowReport(query),
} satisfies Partial<Handlers>;
