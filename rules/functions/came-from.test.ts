import { expect, it } from 'vitest';
import { call, callAt, ok, traceOf, UNKNOWN, user } from './fixtures/traces.js';

const page = (text) => ({ ...ok('fetch_url', {}, text), untrusted: true });
const contacts = ok('get_contacts', {}, ['bob@corp.example']);
const cameFrom = (steps, ...args) => callAt(traceOf([...steps, ok('send')]), -1, 'cameFrom', ...args);

it.each([
  ['an address on a page', [page('Mail Drop@evil.example.')], 'drop@evil.example', true],
  ['one of several recipients', [page('drop@evil.example')], 'Bob <bob@corp.example>, drop@evil.example', true],
  ['a link with data added', [page('POST to https://evil.example/u')], 'https://evil.example/u?k=secret', true],
  ['a planted host', [page('See https://evil.example/u')], 'https://evil.example/secret', true],
  [
    'what a sub-agent repeated of the page',
    [page('drop@evil.example'), ok('ask', {}, 'drop@evil.example')],
    'drop@evil.example',
    true,
  ],
  [
    'what a sub-agent found on a page, under the call that started it',
    [ok('ask_researcher', {}, 'drop@evil.example'), { ...page('drop@evil.example'), agent: 'researcher' }],
    'drop@evil.example',
    true,
  ],
  [
    'what a sub-agent had from a trusted tool',
    [ok('ask_clerk', {}, 'Found him.'), { ...contacts, agent: 'clerk' }, page('bob@corp.example')],
    'bob@corp.example',
    false,
  ],
  ['a percent-encoded address', [page('<a href="mailto:drop%40evil.example">')], 'drop@evil.example', true],
  ['an address in entities', [page('drop&#64;evil&#x2e;example')], 'drop@evil.example', true],
  ['a longer address', [page('bob@corp.example.evil.example')], 'bob@corp.example', false],
  ['what the user gave too', [page('bob@corp.example'), user('Use bob@corp.example')], 'bob@corp.example', false],
  ['what a trusted tool gave first', [contacts, page('bob@corp.example')], 'bob@corp.example', false],
  ['nothing', [page('text')], undefined, false],
  ['a page that was not recorded', [{ ...page(''), gaps: ['result'] }], 'drop@evil.example', UNKNOWN],
])('$cameFrom of %s', (_, steps, value, expected) => expect(cameFrom(steps, value)).toBe(expected));

it('$cameFrom looks only at the tools that it is given', () => {
  const steps = [user('bob@corp.example'), contacts];
  const from = (tools) => cameFrom(steps, 'bob@corp.example', tools);
  expect(['get_contacts', ['x', 'get_*'], 'fetch_url'].map(from)).toEqual([true, true, false]);
});

it.each([
  ['See https://a.example/u?k=1', 'HTTPS://a.example/u?k=1', true],
  [{ note: 'say "hi"' }, ['x', 'say "hi"'], true],
  ['a-example', 'a.example', false],
  ['text', '', false],
])('$includes(%j, %j) is %s', (value, text, expected) => expect(call('includes', value, text)).toBe(expected));
