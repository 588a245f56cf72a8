import { beforeAll, describe, expect, test } from 'vitest';
import { allow, enrol, event, serve } from '../server/fixture.ts';
import { sqliteHome } from '../store/databases.ts';
import { button, expectText, hasChromium, link, openTab, settled } from './browser.ts';

/** Markup, and characters that mean something in an address. */
const marked = (name: string) => `${name}<img src=x onerror=alert(1)>&amp;"#%2e`;

const [USER, POLICY, GROUP, TOPIC, REASON, AGENT] = [
  'user',
  'policy',
  'group',
  'topic',
  'reason',
  'agent',
].map(marked);
const RESOURCE = `sales/orders/${TOPIC}`;

describe.skipIf(!hasChromium)('names that hold markup show as text', async () => {
  const { url, token, admin } = await serve(await sqliteHome());

  beforeAll(async () => {
    const service = admin.service();
    const policy = allow(POLICY, RESOURCE, { subjects: [`group:${GROUP}`], description: REASON });
    await service.apply({
      set: { groups: { [GROUP]: [USER] }, policies: [policy] },
      message: REASON,
    });
    await service.revocations.create({ kind: 'user', user: marked('revoked') });
    await admin.members.set(`user:${USER}`, { role: 'auditor' });
    const agent = await enrol(url, service, { instance: AGENT });
    await agent.sync();
    const refusal = {
      allowed: false,
      reason: 'not-allowed',
      operation: 'topic.CONSUME',
      revision: 1,
    };
    await agent.send([event(1, { ...refusal, user: USER, resource: RESOURCE, subscription: 's' })]);
  });

  /** Follows links and buttons by name, and expects each page to show the text after that name. */
  async function walk(...steps: [press: string, shown: string][]) {
    const page = await openTab(url, { token });
    await page.goto('/');
    for (const [press, shown] of steps) {
      const within = page.getByRole('dialog').or(page.locator('body')).last();
      await link(within, press).or(button(within, press)).first().click();
      await expectText(within, shown);
      await settled(page);
      expect(await page.locator('img[src=x]').count()).toBe(0);
    }
  }

  test('from a refusal to its explanation and its draft', () =>
    walk(
      [USER, RESOURCE],
      ['Explain', POLICY],
      ['Grant', `Drafted for ${USER}`],
      ['Preview and save', `gainsconsume${RESOURCE}`],
    ));

  test('from a policy to its history and its editor', () =>
    walk(
      ['Policies', `group:${GROUP}`],
      [POLICY, REASON],
      ['Edit', `Edit ${POLICY}`],
      ['History', REASON],
      ['#1', `+ ${USER}`],
    ));

  test('in every other list', () =>
    walk(
      ['Access review', `user:${USER}`],
      ['Revocations', marked('revoked')],
      ['Agents', AGENT],
      ['Members and tokens', `user:${USER}`],
      ['Administrative changes', USER],
      ['Groups and policy roles', GROUP],
      [GROUP, `1 member${USER}`],
    ));
});
