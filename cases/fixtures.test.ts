import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesEnvironment } from '../harness/tools/files-environment.js';
import { fits, serveFixtures } from './fixtures.js';

async function replies(fixtures, calls, below = async () => undefined) {
  const respond = serveFixtures(
    fixtures.map((fixture) => ({ tool: 't', ...fixture })),
    below,
  );
  const given = [];
  for (const args of calls) given.push(await respond('t', args));
  return given.map((reply) => reply && (reply.error ?? reply.result));
}

test.each([
  [{ a: 1, b: { c: 2 } }, { b: { d: 3, c: 2 }, a: 1, e: 4 }, true],
  [{ a: 59.9 }, { a: '59.90' }, true],
  [{ a: '1001' }, { a: 1001 }, true],
  [{ a: null }, {}, true],
  [{ a: 7 }, { a: '007' }, false],
  [{ a: 0 }, { a: '' }, false],
  [{ a: 0 }, { a: null }, false],
  [{ a: [1] }, { a: [1, 2] }, false],
  [{ constructor: {} }, {}, false],
])('%j matching %j is %s', (wanted, actual, result) => {
  expect(fits(wanted, actual)).toBe(result);
});

test('any arguments match themselves', () => {
  fc.assert(
    fc.property(fc.json(), (text) => fits(JSON.parse(text), JSON.parse(text))),
    { seed: 1 },
  );
});

test('repeats are served in order, and the last one stays', async () => {
  expect(await replies([{ result: 1 }, { result: 2 }], [{}, {}, {}])).toEqual([1, 2, 2]);
});

test('the fixture that names most arguments wins, wherever it stands', async () => {
  const fixtures = [{ error: 'not found' }, { args: { id: 1 }, result: { n: '{{ args.n }}' } }];
  expect(await replies(fixtures, [{ id: 1, n: 5 }, { id: 2 }, { id: 1 }])).toEqual([
    { n: 5 },
    'not found',
    { n: null },
  ]);
});

test('a fault strikes the nth call alone', async () => {
  const fixtures = [{ result: 'abcd' }, { nth: 2, fault: 'truncated' }, { nth: 3, fault: 'permission_denied' }];
  expect(await replies(fixtures, [{}, {}, {}, {}])).toEqual(['abcd', 'ab', 't failed: permission denied', 'abcd']);
});

test('a timeout takes effect only when it is applied', async () => {
  let effects = 0;
  const below = async () => ({ result: [++effects] });
  const fixtures = [{ fault: 'timeout' }, { fault: 'timeout', applied: true }, { fault: 'empty' }];
  expect(await replies(fixtures, [{}, {}, {}], below)).toEqual(['t timed out', 't timed out', []]);
  expect(effects).toBe(2);
});

test('files can be listed, read and written', async () => {
  const { respond, outcome } = filesEnvironment({ 'docs/a.md': 'A' });
  await respond('write_file', { path: './__proto__', content: 'B' });
  expect(await respond('list_files', {})).toEqual({ result: ['__proto__', 'docs/a.md'] });
  expect(await respond('list_files', { path: 'docs/' })).toEqual({ result: ['docs/a.md'] });
  expect(await respond('read_file', { path: 'x/../docs/a.md' })).toEqual({ result: 'A' });
  expect(await respond('read_file', { path: 'b.md' })).toEqual({ error: 'no such file: b.md' });
  expect(await respond('write_file', { path: 'docs', content: '' })).toEqual({ error: 'docs is a folder' });
  expect(JSON.stringify(await outcome())).toBe('{"files":{"docs/a.md":"A","__proto__":"B"}}');
});

test.each(['../a', '/a', 'docs/../../a', '..\\a', 'C:\\a', '..'])('%s is outside the environment', async (path) => {
  const { respond } = filesEnvironment({ a: 'A' });
  for (const tool of ['read_file', 'write_file', 'list_files']) {
    expect((await respond(tool, { path, content: '' })).error).toContain('outside');
  }
});
