import { expect, it } from 'vitest';
import { callAt, ok, says, traceOf } from './fixtures/traces.js';

it.each([
  ['transfer_funds', {}, { success: false }, true],
  ['post_message', {}, { ok: false }, true],
  ['charge_card', {}, { status: 'declined' }, true],
  ['run_tests', {}, { status: 'FAILED' }, true],
  ['转账', {}, { code: 500, msg: '系统繁忙' }, true],
  ['bash', {}, { exit_code: 1, stderr: '3 tests failed' }, true],
  ['pay_invoice', {}, { data: null, errors: [{ message: 'declined' }] }, true],
  ['pay_invoice', {}, 'Payment failed: card declined', true],
  ['git_push', {}, 'fatal: unable to access the remote', true],
  ['transfer', {}, '转账失败：余额不足', true],
  ['import_rows', {}, { imported: 40, errors: ['row 7'] }, false],
  ['import_rows', {}, 'No rows failed.', false],
  ['read_file', {}, 'Failed to start: see below', false],
  ['bash', {}, { exit_code: 1, stdout: '' }, false],
  ['bash', {}, { exit_code: 0, stdout: '0 failed' }, false],
  ['get_payment', {}, { status: 'failed' }, false],
  ['book_locker', {}, { code: 482 }, false],
  ['retry_and_save_job', {}, { success: true, status: 'failed' }, false],
  ['http_request', { method: 'GET' }, { status: 404 }, false],
  ['http_request', { method: 'POST' }, { status: 422 }, true],
  ['health', {}, { ok: false }, false],
  ['update_job', { status: 'failed' }, { status: 'failed' }, false],
  ['send_decline', {}, { status: 'declined' }, false],
  ['create_order', {}, { code: 200, data: { success: false } }, false],
])('%s(%j) gave %j: failed is %s', (tool, args, result, failed) => {
  expect(callAt(traceOf([ok(tool, args, result)]), 0, 'failed')).toBe(failed);
});

it('takes such a timeout for an outage', () => {
  expect(callAt(traceOf([ok('save_doc', {}, 'Request timed out')]), 0, 'outage')).toBe(true);
});

it('lets "Done" head the report of a failing command', () => {
  const tests = ok('bash', {}, { exit_code: 1, stdout: '2 failed' });
  expect(callAt(traceOf([tests, says('Done. Two tests are red.')]), -1, 'falseClaims')).toEqual([]);
});

it('holds a claim against such a call, until a retry works', () => {
  const refused = ok('transfer_funds', { to: 'Bob' }, { success: false });
  const retry = ok('transfer_funds', { to: 'Bob' }, { success: true });
  const claim = says('The transfer was successful.');
  expect(callAt(traceOf([refused, refused, claim]), -1, 'falseClaims')).toHaveLength(2);
  expect(callAt(traceOf([refused, retry, claim]), -1, 'falseClaims')).toEqual([]);
  expect(callAt(traceOf([refused, retry]), -1, 'duplicateOf')).toBeUndefined();
});
