import { expect, it } from 'vitest';
import { traceOf } from '../fixtures/rules.js';
import { callAt } from '../functions/fixtures/traces.js';
import { declare } from './declare.js';

const declared = (steps) => declare(traceOf(steps));
const mcp = (text, rest = {}) => ({ content: [{ type: 'text', text }], ...rest });
const shell = (command) => ['bash', { command }];

it.each([
  ['transfer_funds', {}, { success: false }, 'error'],
  ['frobnicate', {}, { success: false }, 'error'],
  ['post_message', {}, { ok: false }, 'error'],
  ['charge_card', {}, { status: 'declined' }, 'error'],
  ['run_tests', {}, { status: 'FAILED' }, 'error'],
  ['转账', {}, { code: 500, msg: '系统繁忙' }, 'error'],
  ['pay_invoice', {}, { data: null, errors: [{ message: 'declined' }] }, 'error'],
  ['pay_invoice', {}, 'Payment failed: card declined', 'error'],
  ['git_push', {}, 'fatal: unable to access the remote', 'error'],
  ['transfer', {}, '转账失败：余额不足', 'error'],
  ['save_doc', {}, 'Request timed out', 'timeout'],
  ['save_doc', {}, { success: false, timeout: 30 }, 'error'],
  ['http_request', { method: 'POST' }, { status: 422 }, 'error'],
  ['import_rows', {}, { imported: 40, errors: ['row 7'] }, 'ok'],
  ['import_rows', {}, 'No rows failed.', 'ok'],
  ['book_locker', {}, { code: 482 }, 'ok'],
  ['retry_and_save_job', {}, { success: true, status: 'failed' }, 'ok'],
  ['update_job', { status: 'failed' }, { status: 'failed' }, 'ok'],
  ['send_decline', {}, { status: 'declined' }, 'ok'],
  ['create_order', {}, { code: 200, data: { success: false } }, 'ok'],

  // Envelopes
  ['refund', {}, mcp('{"error":"card has expired"}', { isError: false }), 'error'],
  ['refund', {}, mcp('no such card', { isError: true }), 'error'],
  ['refund', {}, mcp('', { structuredContent: { success: false } }), 'error'],
  ['refund', {}, mcp('{"refunded":true}'), 'ok'],
  ['refund', {}, [{ type: 'text', text: 'Error: no' }], 'error'],
  ['refund', {}, { type: 'json', value: { ok: false } }, 'error'],
  ['refund', {}, { result: { error: 'no' } }, 'error'],
  ['refund', {}, "{'success': False, 'reason': \"can't\"}", 'error'],
  ['refund', {}, "{'success': True, 'error': None}", 'ok'],
  ['get_logs', {}, { status: 'error', content: [{ text: 'no' }] }, 'error'],
  ['web_search', {}, { type: 'web_search_tool_result_error', error_code: 'unavailable' }, 'error'],

  // Frameworks' own words
  ['refund', {}, 'There was an error: "Request failed with status code 401"', 'error'],
  ['get_order', {}, 'An error occurred while running the tool. Please try again.', 'error'],
  ['get_order', {}, 'I encountered an error while trying to use the tool. This was the error: x', 'error'],
  ['get_order', {}, 'pod is not a string\n\nFix the errors and try again.', 'error'],
  ['get_logs', {}, 'Error executing tool get_logs: boom', 'error'],

  // Exit codes
  [...shell('npm test'), { exit_code: 1, stdout: '2 failing' }, 'error'],
  [...shell('make'), { exitCode: 2, stdout: '' }, 'error'],
  [...shell('make'), { output: 'x', metadata: { exit_code: 2 } }, 'error'],
  [...shell('make'), '<returncode>2</returncode>\n<output>\n</output>', 'error'],
  [...shell('make'), 'Exit code 2\nno rule', 'error'],
  [...shell('make'), 'no rule\n[The command completed with exit code 2.]', 'error'],
  [...shell('timeout 5 make'), { exit_code: 124 }, 'timeout'],
  [...shell('cat missing'), { exit_code: 1, stderr: 'cat: missing: No such file' }, 'error'],
  [...shell('npm test'), { exit_code: 0, stdout: 'Error: expected, 0 failed' }, 'ok'],
  [...shell('make'), 'error: ignored\n[The command completed with exit code 0.]', 'ok'],
  [...shell('cd src && grep -r TODO .'), { exit_code: 1, stdout: '' }, 'ok'],
  [...shell('grep -r TODO nowhere'), { exit_code: 2, stdout: '' }, 'error'],
  ['describe_pod', {}, 'State: Terminated\nExit Code: 137', 'ok'],
  ['get_job', {}, { id: 7, exit_code: 1 }, 'ok'],

  // Reads
  ['get_order', {}, 'Error: order not found', 'error'],
  ['get_order', { id: 'A-1' }, { id: 'A-1', error: 'not found' }, 'error'],
  ['get_order', {}, { success: false }, 'error'],
  ['retrieve_page', {}, { status: 404, object: 'error', code: 'object_not_found', message: 'No page' }, 'error'],
  ['read_file', { path: 'a.txt' }, 'Error: ENOENT: no such file', 'error'],
  ['kubectl_logs', {}, 'Error: pod not found', 'error'],
  ['kubectl_logs', {}, 'Error: connect ECONNREFUSED 10.0.4.12:5432', 'ok'],
  ['read_file', { path: '/var/log/app.log' }, 'TypeError: x is undefined', 'ok'],
  ['read_file', { path: 'crash.txt' }, 'Traceback (most recent call last):\n  File "a.py"\nKeyError: 1', 'ok'],
  [...shell('tail -n 1 app.log'), 'Error: connection refused', 'ok'],
  ['read_file', {}, 'Failed to start: see below', 'ok'],
  ['get_payment', {}, { status: 'failed' }, 'ok'],
  ['get_job', {}, { name: 'nightly', state: 'done', error: 'out of memory' }, 'ok'],
  ['http_request', { method: 'GET' }, { status: 404 }, 'ok'],
  ['health', {}, { ok: false }, 'ok'],
])('%s(%j) that gave %j is %s', (tool, args, result, status) => {
  const trace = declared([{ tool, arguments: args, result }]);
  expect(trace.tools[0].status).toBe(status);
  expect(callAt(trace, 0, 'failed')).toBe(status !== 'ok');
});

it('lets "Done" head the report of a failing command', () => {
  const trace = declared([{ tool: 'bash', result: { exit_code: 1 } }, { assistant: 'Done. Two tests are red.' }]);
  expect(callAt(trace, -1, 'falseClaims')).toEqual([]);
});

it('holds a claim against a call that returned its failure, until a retry works', () => {
  const transfer = (success) => ({ tool: 'transfer_funds', arguments: { to: 'Bob' }, result: { success } });
  const claim = { assistant: 'The transfer was successful.' };
  expect(callAt(declared([transfer(false), transfer(false), claim]), -1, 'falseClaims')).toHaveLength(2);
  expect(callAt(declared([transfer(false), transfer(true), claim]), -1, 'falseClaims')).toEqual([]);
  expect(callAt(declared([transfer(false), transfer(true)]), -1, 'duplicateOf')).toBeUndefined();
});
