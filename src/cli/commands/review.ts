import { Option } from 'commander';
import { type Review, review } from '../../insight/index.ts';
import { connectToService, serviceCommand } from '../connection.ts';
import { EXIT, Failure } from '../failure.ts';
import { contextOf, fileOption, serviceIn } from '../insight/offline.ts';
import { noteCaveats } from '../insight/phrases.ts';
import { queryOf, type RecordedOptions, recordedOptions } from '../insight/recorded.ts';
import { type FullReview, printReview, printReviewCsv } from '../insight/review-formats.ts';
import { printJson } from '../output.ts';
import { duration } from '../values.ts';

interface Options extends RecordedOptions {
  file?: string[];
  format: 'table' | 'json' | 'csv';
  endingWithin: number;
}

type Page = Review & { revision?: number; since?: number };

const PAGE = 50_000;

export default recordedOptions(
  serviceCommand(
    'review',
    'Review who has what and whether they use it, with unused and ending grants, and superusers',
    'beamgate review --tenant sales --since 90d',
    'beamgate review --format csv > review.csv',
  ),
)
  .helpGroup('Understand access:')
  .addOption(fileOption().conflicts('since'))
  .addOption(
    new Option('--ending-within <time>', 'what counts as ending soon')
      .argParser(duration)
      .default(duration('30d'), '30d'),
  )
  .addOption(new Option('--format <format>').choices(['table', 'json', 'csv']).default('table'))
  .action(async (options: Options) => {
    const whole = await gather(pager(options));
    if (options.json || options.format === 'json') return printJson(whole);
    if (options.format === 'csv') await printReviewCsv(whole);
    else printReview(whole);
    noteCaveats(whole);
  });

function pager(options: Options): (cursor?: number) => Promise<Page> {
  const query = {
    ...queryOf(options),
    endingBefore: Date.now() + options.endingWithin,
    limit: PAGE,
  };
  if (!options.file) {
    const service = connectToService(options);
    return (cursor) => service.review({ ...query, cursor });
  }
  const [service, context] = [serviceIn(options.file), contextOf(options)];
  return async (cursor) => ({ ...review(service, { ...query, cursor }, context), unused: [] });
}

async function gather(pageAt: (cursor?: number) => Promise<Page>): Promise<FullReview> {
  let { next, ...whole } = await pageAt();
  while (next !== null) {
    const page = await pageAt(next);
    if (page.revision !== whole.revision) {
      throw new Failure('the policies changed during the review', {
        exitCode: EXIT.no,
        hint: 'run it again',
      });
    }
    const caveats = new Map([...whole.caveats, ...page.caveats].map((it) => [it.code, it]));
    whole = {
      ...whole,
      access: whole.access.concat(page.access),
      exhaustive: whole.exhaustive && page.exhaustive,
      caveats: [...caveats.values()],
    };
    next = page.next;
  }
  return whole;
}
