// Each case becomes a test for `promtool test rules`.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { read } from '../../docs/pages.ts';
import { temporaryDirectory } from '../../store/databases.ts';
import { runProgram } from '../tools.ts';
import { RULES, RULES_FILE } from './rules.ts';

const CASES = parse(read('test/interop/watch/alerts.yaml'));

test.each(CASES)('$name', async ({ series, firing }) => {
  const healthy = { beamgate_server_database_up: '1x500' };
  const moments = Object.entries(firing).map(([time, alerts]) => ({
    expr: 'count without (alertstate, severity) (ALERTS{alertstate="firing"})',
    eval_time: time,
    exp_samples: alerts.map((alert) => ({
      labels: alert.replace(/^(\w+) ?(.*)/, '{alertname="$1", $2}'),
      value: 1,
    })),
  }));
  const input = Object.entries({ ...healthy, ...series });
  const file = join(temporaryDirectory(), 'test.json');
  const tests = [
    {
      interval: '1m',
      input_series: input.map(([series, values]) => ({ series, values })),
      promql_expr_test: moments,
    },
  ];
  writeFileSync(file, JSON.stringify({ rule_files: [RULES_FILE], tests }));
  const { code, stdout, stderr } = await runProgram('promtool', 'test', 'rules', file);
  expect(code, stdout + stderr).toBe(0);
});

test('every alert fires in some case', () => {
  const fired = CASES.flatMap(({ firing }) => Object.values(firing).flat());
  const names = new Set(fired.map((alert) => alert.split(' ')[0]));
  expect([...names].sort()).toEqual(RULES.map(({ alert }) => alert).sort());
});
