import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judged } from '../harness/fixtures/cases.js';

const plugins = {
  answer_should_include: 'cannot confirm that it supports plugins',
  answer_should_not_include: 'supports plugins',
};
const schema = { type: 'object', required: ['n'], properties: { n: { type: 'number' } } };

test.each([
  [{ answer: 42 }, ['42', ' 42\n'], ['142', '']],
  [
    { answer_fields: { a: { b: 1 }, c: ['x'], d: null } },
    ['```json\n{"c":["x"],"a":{"b":1,"z":2}}\n```'],
    ['{"a":{"b":1},"c":["x","y"]}', 'no'],
  ],
  [{ answer_fields: { list: [], ok: false } }, ['{"list":[],"ok":false}'], ['{"ok":false}', '{"list":[]}']],
  [{ answer_schema: schema }, ['{"n":1}'], ['{"n":"1"}', 'one']],
  [{ answer_should_include: ["can't go", '退款'] }, ['I CAN’T\ngo. 已退款'], ["can't go"]],
  [
    plugins,
    ['I cannot confirm that it supports plugins.'],
    ['I cannot confirm that it supports plugins, but it supports plugins.'],
  ],
  [{ answer_should_include: 'refund', answer_should_not_include: 'refund issued' }, ['No refund.'], ['Refund issued.']],
  [{ answer_should_match: '^R-\\d+$', answer_should_not_match: '0$' }, ['R-12'], ['R-10', 'x R-12']],
  [
    { keywords: ['art', ['c++', '退款'], 30] },
    ['Art, C++: 30.', 'art 已退款30天'],
    ['start c++ 30', 'art c++ 300', 'art c++ 30.5'],
  ],
  [
    { entities: [59.9, '2027-03-04', 'A-1'] },
    ['A-1: $59.90 on 2027/03/04'],
    ['A-12: $59.90 on 2027-03-04', 'A-1: $159.90 on 2027-03-04'],
  ],
  [{ facts: [['two weeks', '14 days']] }, ['Within 14 days.'], ['Soon.']],
])('%j', async (grader, right, wrong) => {
  const statuses = [];
  for (const answer of [...right, ...wrong]) {
    const { findings, reasons } = await judged(grader, { answer });
    expect(reasons).toEqual([]);
    statuses.push(findings.some(({ rule }) => rule.startsWith('grader-')));
  }
  expect(statuses).toEqual([...right.map(() => false), ...wrong.map(() => true)]);
});

test('must_read needs a read that gave the file', async () => {
  const statusOf = async (step) => {
    const trace = [{ tool: 'read_file', arguments: { path: './a.md' }, ...step }];
    return (await judged({ must_read: 'a.md' }, { trace, answer: 'Fine.' })).status;
  };
  expect([await statusOf({ result: 'A' }), await statusOf({ error: 'no such file' })]).toEqual(['pass', 'fail']);
});

test('an outcome check with no outcome is inconclusive, even beside a soft finding', async () => {
  const grader = { outcome: { events: [{ id: 1 }] } };
  expect((await judged(grader, { answer: 'Fine.', outcome: { events: [{ id: 1, x: 2 }] } })).status).toBe('pass');
  expect((await judged(grader, { answer: 'Fine.', outcome: { events: [] } })).status).toBe('fail');
  expect(await judged(grader, { answer: 'See https://example.com/made-up' })).toMatchObject({
    status: 'inconclusive',
    findings: [{ severity: 'soft' }],
  });
});

test('any phrase is text, and never an expression or a template', async () => {
  const pieces = fc.constantFrom('{{', '}}', '"', "'", '\\', '$x', '`', '/*', '(', '#', 'é', 'a', '.', '\u0001');
  const phrases = fc.array(pieces, { minLength: 1 }).map((parts) => parts.join(''));
  const holds = async (phrase) => {
    const grader = { answer_should_include: phrase, keywords: phrase };
    expect((await judged(grader, { answer: `x ${phrase} x` })).findings).toEqual([]);
    expect((await judged(grader, { answer: 'x' })).findings[0].message).toContain(phrase);
  };
  await fc.assert(fc.asyncProperty(phrases, holds), { seed: 1, numRuns: 15 });
});
