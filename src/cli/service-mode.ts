import { Argument } from 'commander';
import type { ModeChange, ServiceClient } from '../client/index.ts';
import { MODES } from '../policy/index.ts';
import { GLANCE_MS, ifInTime, LOOK_MS } from './best-effort.ts';
import { confirm } from './confirm.ts';
import { connectToService, ServerFailure } from './connection.ts';
import { Failure } from './failure.ts';
import { mayCutOff, printModeImpact } from './insight/mode-impact.ts';
import { type ChangeOptions, changeCommand, reportOutcome } from './outcome.ts';
import { note, printJson } from './output.ts';
import { pastTime } from './values.ts';

type Mode = ModeChange['mode'];

interface Options extends ChangeOptions {
  tenant?: string;
  since?: number;
  preview?: boolean;
  yes?: boolean;
}

export const modeCommand = changeCommand(
  'mode',
  'Set the mode of a service or of one tenant',
  'beamgate service mode shadow',
  'beamgate service mode shadow --tenant sales --preview',
  'beamgate service mode enforce --tenant sales',
)
  .addArgument(new Argument('<mode>', '`inherit` is for a tenant').choices([...MODES, 'inherit']))
  .option('--tenant <tenant>', 'only this tenant')
  .option('--preview', 'only show who would be cut off, and change nothing')
  .option('--since <time>', 'a client seen since then is active (default: 7d)', pastTime)
  .option('-y, --yes', 'do not ask, even before leaving `enforce`')
  .action(async (mode: Mode, options: Options) => {
    const service = connectToService(options);
    const { tenant, since, message, json, yes } = options;
    if (options.preview) {
      const impact = await service.modeImpact({ mode, tenant, since });
      const apart = tenant === undefined ? Object.keys((await service.get()).tenantModes) : [];
      if (apart.length > 0) {
        note(`note: this leaves out the tenants with a mode of their own: ${apart.join(', ')}`);
      }
      return json ? printJson(impact) : printModeImpact(impact);
    }

    const isAsked = !yes && process.stdin.isTTY;
    const impact = json && !isAsked ? undefined : await preview(service, mode, options);
    // A script may go to `enforce` unasked: `shadow --fail-on break` is its gate.
    const isEnforcing = impact?.shifts.every(({ to }) => to === 'enforce');
    if (impact && isEnforcing && isAsked && mayCutOff(impact)) await confirm('Go on?', options);

    const change = { mode, tenant, message };
    const outcome = await service.setMode({ ...change, confirm: yes }).catch(async (error) => {
      if (!(error instanceof ServerFailure && error.code === 'unconfirmed')) throw error;
      note(`warning: ${error.message}`);
      await confirm('Go on?', options);
      return service.setMode({ ...change, confirm: true });
    });
    await reportOutcome(service, outcome, options);
  });

/** Mode `off` refuses nobody, and whoever sets it may be in an emergency. */
async function preview(service: ServiceClient, mode: Mode, { tenant, since, yes }: Options) {
  if (mode === 'off') return undefined;
  const impact = await ifInTime('who would be cut off', yes ? GLANCE_MS : LOOK_MS, (signal) =>
    service.modeImpact({ mode, tenant, since }, signal).catch((error) => {
      // There is no going on: the change itself would be refused for the same reason.
      const isFinal =
        error instanceof ServerFailure && ['invalid', 'forbidden'].includes(error.code);
      throw isFinal ? new Failure(error.message, error) : error;
    }),
  );
  if (impact) printModeImpact(impact);
  return impact;
}
