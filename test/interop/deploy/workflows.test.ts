import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT, read } from '../../docs/pages.ts';
import { Terminal } from '../../docs/terminal.ts';
import { allow, enrol, event, serve, workplace } from '../../server/fixture.ts';
import { sqliteHome } from '../../store/databases.ts';
import { runProgram } from '../tools.ts';

const EXAMPLE = 'examples/github-workflow.yml';

test.each(['.github/workflows/ci.yml', EXAMPLE])('actionlint passes %s', async (file) => {
  expect(await runProgram('actionlint', join(ROOT, file))).toMatchObject({ code: 0, stdout: '' });
});

test("the example's commands work with an auditor's token", async () => {
  const server = await serve(await sqliteHome());
  const { cwd, env, service } = await workplace(server);
  const { token } = await server.clientAs('auditor');
  cpSync(join(ROOT, 'examples'), join(cwd, 'policies'), {
    recursive: true,
    filter: (file) => !file.endsWith('.yml'),
  });
  const terminal = new Terminal(cwd, { ...env, BEAMGATE_TOKEN: token });
  const steps = parse(read(EXAMPLE)).jobs.check.steps;
  const step = (name: string) => terminal.run(steps.find((it) => it.name === name).run);

  expect(await step('Validate')).toMatchObject({ code: 0 });
  expect((await step('Test')).output).toBe('5 passed, 0 failed\n');
  expect(await step('Plan')).toMatchObject({ code: 0 });
  const comment = () => readFileSync(join(cwd, 'plan.md'), 'utf8');
  expect(comment()).toMatch(/^### Beamgate plan: 9 changes\n/);

  await service.apply({ source: 'example', set: { policies: [allow('in-use', 'hr/pay')] } });
  await (await enrol(server.url, service)).send([
    event(1, { resource: 'persistent://hr/pay/day' }),
  ]);
  expect(await step('Plan')).toMatchObject({ code: 1 });
  expect(comment()).toContain('This change fails on `cut-off`');
});
