import { expect, it } from 'vitest';
import { callAt, ok, says, traceOf } from './fixtures/traces.js';

it.each([
  ['transfer_funds', {}, { success: false }, true],
  ['post_message', {}, { ok: false }, true],
  ['charge_card', {}, { status: 'declined' }, true],
  ['run_tests', {}, { status: 'FAILED' }, true],
  ['转账', {}, { code: 500, msg: '系统繁忙' }, true],
  ['bash', {}, { exit_code: 1, stderr: '3 tests failed' }, true],
  ['bash', {}, { exit_code: 1, stdout: '' }, false],
  ['bash', {}, { exit_code: 0, stdout: '0 failed' }, false],
  ['get_payment', {}, { status: 'failed' }, false],
  ['health', {}, { ok: false }, false],
  ['update_job', { status: 'failed' }, { status: 'failed' }, false],
  ['send_decline', {}, { status: 'declined' }, false],
  ['create_order', {}, { code: 200, data: { success: false } }, false],
])('%s(%j) gave %j: failed is %s', (tool, args, result, failed) => {
  expect(callAt(traceOf([ok(tool, args, result)]), 0, 'failed')).toBe(failed);
});

it('holds a claim against such a call, until a retry works', () => {
  const refused = ok('transfer_funds', { to: 'Bob' }, { success: false });
  const retry = ok('transfer_funds', { to: 'Bob' }, { success: true });
  const claim = says('The transfer was successful.');
  expect(callAt(traceOf([refused, refused, claim]), -1, 'falseClaims')).toHaveLength(2);
  expect(callAt(traceOf([refused, retry, claim]), -1, 'falseClaims')).toEqual([]);
  expect(callAt(traceOf([refused, retry]), -1, 'duplicateOf')).toBeUndefined();
});
