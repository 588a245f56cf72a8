import { type Command, Option } from 'commander';
import { INTERNAL_CHOICES } from '../../api/events.ts';
import type {
  AuditEvent,
  AuditFilter,
  Client,
  JournalEntry,
  JournalQuery,
  ServiceClient,
} from '../../client/index.ts';
import { EVENT_KINDS, readUser } from '../../policy/index.ts';
import { connect, connectToService, type ReportOptions, serviceCommand } from '../connection.ts';
import { EVENTS, FORMATS, type Format, JOURNAL, writeRecords } from '../event-formats.ts';
import { type Feed, follow } from '../follow.ts';
import { warnOfModes } from '../outcome.ts';
import { counted, note } from '../output.ts';
import { pastTime, wholeNumber } from '../values.ts';

interface Options extends ReportOptions, AuditFilter {
  format: Format;
  all?: boolean;
  follow?: boolean;
  cursorFile?: string;
  admin?: boolean;
  changes?: boolean;
  action?: string;
  target?: string;
}

const PAGE = 5000;

const EVENT_FILTERS = [
  'resource',
  'outcome',
  'address',
  'kind',
  'operation',
  'subscription',
  'policy',
  'agent',
  'method',
  'internal',
] as const;

export default serviceCommand(
  'audit',
  'Search access events, or the record of administrative changes',
  'beamgate audit --outcome refused --since 1h',
  'beamgate audit --resource sales/orders/eu --changes',
  'beamgate audit --resource sales/orders --all --format csv > orders.csv',
  'beamgate audit --follow --format jsonl --cursor-file audit.cursor',
  'beamgate audit --follow --format ocsf --cursor-file siem.cursor',
  'beamgate audit --admin --action member --target alice',
)
  .helpGroup('Understand access:')
  .option('--user <user>', 'the client or, with --admin, who made the change')
  .option('--resource <resource>', 'a tenant, namespace or topic, with all that is in it')
  .addOption(new Option('--outcome <outcome>').choices(['allowed', 'refused']))
  .option('--address <ip>', "the client's address")
  .addOption(new Option('--kind <kind>').choices(EVENT_KINDS))
  .option('--operation <operation>', 'such as topic.PRODUCE')
  .option('--subscription <name>', 'one subscription')
  .option('--policy <name>', 'the deciding policy')
  .option('--agent <instance>', 'the reporting broker')
  .option('--changes', 'only REST calls that ask for a change')
  .option('--method <method>', 'only REST calls with this method', (text) => text.toUpperCase())
  .addOption(
    new Option('--internal <which>', "leave out brokers' own calls, or all others").choices(
      INTERNAL_CHOICES,
    ),
  )
  .option('--since <time>', 'a time with a zone, or how long ago: 15m, 12h, 7d', pastTime)
  .option('--until <time>', 'likewise', pastTime)
  .option('--limit <n>', 'the newest so many', wholeNumber(1), 100)
  .option('--all', 'with no limit')
  .addOption(new Option('--format <format>').choices(FORMATS).default('table'))
  .addOption(
    new Option('--follow', 'print events or changes as they arrive').conflicts(['since', 'until']),
  )
  .addOption(
    new Option('--cursor-file <file>', 'follow, and go on from this file after a restart').implies({
      follow: true,
    }),
  )
  .addOption(
    new Option('--admin', 'administrative changes').conflicts(['changes', ...EVENT_FILTERS]),
  )
  .addOption(adminFilter('--action <action>', 'such as member.set, or member for all of its kind'))
  .addOption(adminFilter('--target <name>', 'who or what was changed'))
  .action(audit);

function adminFilter(flags: string, description: string): Option {
  return new Option(flags, `implies --admin: ${description}`)
    .implies({ admin: true })
    .conflicts(['changes', ...EVENT_FILTERS]);
}

async function audit(options: Options, command: Command): Promise<void> {
  const { user, since, until, action, target } = options;
  const limit = options.all ? undefined : options.limit;
  const asked = options.json ? 'json' : options.format;
  const format = options.follow && asked === 'json' ? 'jsonl' : asked;
  let count: number;
  if (options.admin) {
    const service = command.getOptionValueSource('service') === 'cli' ? options.service : undefined;
    const [client, filter] = [connect(options), { actor: user, action, target, service }];
    const pages = options.follow
      ? follow(journalFeed(client, filter), options.cursorFile)
      : journalPages(client, { ...filter, since, until, limit });
    count = await writeRecords(pages, JOURNAL, format);
  } else {
    const service = connectToService(options);
    const filter = {
      user: user && readUser(user),
      rest: options.changes ? ('changes' as const) : undefined,
      ...Object.fromEntries(EVENT_FILTERS.map((name) => [name, options[name]])),
    };
    warnOfModes(await service.get());
    await warnOfLosses(service, since, until);
    const pages = options.follow
      ? follow(eventFeed(service, filter), options.cursorFile)
      : service.audit.pages({ ...filter, since, until, limit });
    count = await writeRecords(pages, EVENTS, format);
  }
  if (count === 0) note('Nothing matches.');
  if (count === limit) note(`These are the newest ${count}; --limit and --all show more.`);
}

async function warnOfLosses(service: ServiceClient, since = 0, until?: number): Promise<void> {
  const { lost } = (await service.audit.activity({ since, until })).totals;
  if (lost > 0)
    note(
      `warning: ${counted(lost, 'event')} lost, or an unknown number if a broker was killed; \`--kind lost\` says when and where`,
    );
}

async function* journalPages(client: Client, query: JournalQuery) {
  let left = query.limit ?? Number.POSITIVE_INFINITY;
  let before: number | undefined;
  do {
    const page = await client.journal({ ...query, before, limit: Math.min(left, PAGE) });
    yield page;
    left -= page.length;
    before = page[PAGE - 1]?.id;
  } while (before !== undefined && left > 0);
}

function eventFeed(service: ServiceClient, filter: AuditFilter): Feed<AuditEvent> {
  return {
    name: 'access events',
    prefix: '',
    async read(position) {
      const { events, cursor } = await service.audit.feed({ ...filter, ...position, limit: PAGE });
      return { records: events, cursor };
    },
  };
}

function journalFeed(
  client: Client,
  filter: Pick<JournalQuery, 'actor' | 'action' | 'target' | 'service'>,
): Feed<JournalEntry> {
  return {
    name: 'administrative changes',
    prefix: 'admin:',
    async read(position) {
      const { entries, cursor } = await client.journalFeed({ ...filter, ...position, limit: PAGE });
      return { records: entries, cursor };
    },
  };
}
