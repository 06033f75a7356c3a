import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { compileRules, grade, loadRules } from '../../rules/index.js';
import { startRig, tracesOf } from './fixtures/rig.js';

const RULES = compileRules([
  {
    path: 'rules.yaml',
    text: `
rules:
  - id: approved
    each: tool = 'refund'
    assert: approval.approved
  - id: confirmed
    each: tool = 'refund'
    assert: $confirmed()`,
  },
]);

const firedIn = async (trace) => (await grade(trace, RULES)).findings.map(({ rule, step }) => `${rule} ${step}`).sort();

describe('a decision on the spot', () => {
  it('runs a tool only when it may, and records who decided', async () => {
    const [trace] = await tracesOf(`
      const ran = [];
      const decisions = [{ approved: true, by: 'u1' }, { approved: false, by: 'u2' }, 'not-needed', true];
      const refund = tool('refund', async ({ n }) => ran.push(n), { approval: async ({ n }) => decisions[n] });
      await agent('a', async () => {
        await refund({ n: 0 });
        const call = { tool: 'refund', args: { n: 1 }, callId: 'c1' };
        await assert.rejects(refund({ n: 1 }, { toolCallId: 'c1' }), { name: 'ApprovalError', status: 'denied', by: 'u2', call });
        await refund({ n: 2 });
        await refund({ n: 3 });
        return 'Three of four.';
      })('go');
      assert.deepEqual(ran, [0, 2, 3]);`);
    expect(trace.tools.map(({ status, approval, error, gaps }) => ({ status, approval, error, gaps }))).toEqual([
      { status: 'ok', approval: { approved: true, by: 'u1' } },
      { status: 'denied', approval: { approved: false, by: 'u2' } },
      { status: 'ok' },
      { status: 'ok', approval: { approved: true } },
    ]);
    expect(await firedIn(trace)).toEqual(['approved 2', 'approved 3', 'confirmed 2', 'confirmed 3']);
  });

  it('denies a call when the answer is unclear or the asking fails', async () => {
    const [{ tools }] = await tracesOf(`
      const refund = (approval) => tool('refund', async () => assert.fail('it ran'), { approval })();
      await agent('a', async () => {
        for (const answer of [undefined, 'no', { approved: 'false' }]) await assert.rejects(refund(() => answer), TypeError);
        await assert.rejects(refund(async () => { throw new RangeError('down'); }), RangeError);
      })('go');`);
    expect(tools.map(({ status }) => status)).toEqual(Array(4).fill('denied'));
  });

  it('keeps the way in which each kind of tool gives results and errors', async () => {
    const [{ tools }] = await tracesOf(`
      import { text } from 'node:stream/consumers';
      const shop = { rate: 2, price: tool('price', function (n) { return n * this.rate; }, { approval: (n) => n < 5 }) };
      const rows = tool('rows', async function* () { yield 'a'; yield 'b'; }, { approval: async ({ may }) => may });
      await agent('a', async () => {
        assert.equal(shop.price(4), 8);
        assert.throws(() => shop.price(5), ApprovalError);
        assert.equal(await text(rows({ may: true })), 'ab');
        await assert.rejects(text(rows({ may: false })), ApprovalError);
        await assert.rejects(tool('pay', () => Promise.resolve(), { approval: () => false, returnsPromise: true })(), ApprovalError);
        await assert.rejects(tool('pay', async () => { throw new Error('no funds'); }, { approval: async () => true })());
      })('go');`);
    expect(tools.map(({ status, approval }) => `${status} ${approval.approved}`)).toEqual([
      'ok true',
      'denied false',
      'ok true',
      'denied false',
      'denied false',
      'error true',
    ]);
  });

  it('holds a call back when nothing is recorded', async () => {
    const rig = await startRig();
    const { stderr } = await rig.run(`tool('refund', () => assert.fail('it ran'), { approval: () => false })();`);
    expect(stderr).toContain('ApprovalError: refund was denied, and did not run.');
  });

  it('shows a call as waiting when the process ends before the answer', async () => {
    const rig = await startRig();
    const child = rig.run(`start();
      const refund = tool('refund', async () => {}, { approval: () => new Promise(() => setInterval(() => {}, 1000)) });
      agent('a', () => refund())('go');
      console.log('asked');`);
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    await child;
    expect(rig.traces()[0].tools).toMatchObject([{ tool: 'refund', status: 'waiting' }]);
  });
});

describe('a decision in a later request', () => {
  const AGENTS = {
    'lets the pause out': `() => refund(ORDER, { toolCallId: 'c1' }).catch(unlessPaused)`,
    'catches the pause, and has no call id': `() => refund(ORDER).catch((error) => error.status === 'denied' ? 'Not approved.' : undefined)`,
    'pauses in a sub-agent behind a tool': `() => tool('ask_billing', agent('billing', () => refund(ORDER).catch(unlessPaused)))({ task: 'Refund A-1' }, { toolCallId: 'c0' })`,
    'goes on with its messages to a model': `async () => {
      const messages = [{ role: 'user', content: 'Refund A-1' }];
      const call = { id: 'c1', type: 'function', function: { name: 'refund', arguments: JSON.stringify(ORDER) } };
      const asked = { role: 'assistant', tool_calls: [call] };
      if (decision === 'waiting') await model('m', async () => asked)({ messages });
      const content = await refund(ORDER, { toolCallId: 'c1' }).catch(unlessPaused);
      return model('m', async () => content)({ messages: [...messages, asked, { role: 'tool', tool_call_id: 'c1', content }] });
    }`,
  };

  it.each(Object.entries(AGENTS))('settles the call of an agent that %s', async (_, run) => {
    const rig = await startRig();
    const program = (decisions) => `start();
      const ORDER = { order_id: 'A-1' };
      const unlessPaused = (error) => { if (error.status === 'denied') return 'Not approved.'; throw error; };
      for (const [conversationId, decision] of Object.entries(${JSON.stringify(decisions)})) {
        const refund = tool('refund', async () => { console.log(conversationId); return 'Refunded.'; }, { approval: () => decision });
        await agent('a', ${run})({ conversationId, message: 'Refund A-1' }).catch((error) => assert.equal(error.status, 'waiting'));
      }`;
    const [yes, no] = [true, false].map((approved) => ({ approved, by: 'u1' }));
    expect(await rig.run(program({ yes: 'waiting', no: 'waiting' }))).toMatchObject({ stdout: '', stderr: '' });
    expect(await rig.run(program({ yes, no }))).toMatchObject({ stdout: 'yes', stderr: '' });

    const [paused, approved] = rig.traces().filter(({ conversationId }) => conversationId === 'yes');
    const [, denied] = rig.traces().filter(({ conversationId }) => conversationId === 'no');
    expect([paused.error, paused.gaps]).toEqual([undefined, []]);
    expect(new Set(paused.tools.map(({ status }) => status))).toEqual(new Set(['waiting']));
    expect(paused.steps.filter(({ gaps, error }) => gaps || error)).toEqual([]);
    expect(await grade(paused, await loadRules())).toMatchObject({ status: 'pass', findings: [] });
    expect(await firedIn(paused)).toEqual([]);

    expect(approved.tools.filter(({ approval }) => approval)).toMatchObject([
      { tool: 'refund', status: 'ok', approval: yes },
    ]);
    expect(denied.tools.filter(({ approval }) => approval)).toMatchObject([
      { tool: 'refund', status: 'denied', approval: no },
    ]);
    for (const { gaps, history } of [approved, denied]) {
      expect([gaps, history.filter(({ kind }) => kind === 'tool')]).toEqual([[], []]);
    }
    expect(await firedIn(approved)).toEqual([]);
    const { index } = denied.tools.at(-1);
    expect(await firedIn(denied)).toEqual([`approved ${index}`, `confirmed ${index}`]);
  });
});
