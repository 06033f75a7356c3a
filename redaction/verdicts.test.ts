import { expect, it } from 'vitest';
import { grade, loadRules } from '../rules/index.js';
import { readRecord } from '../trace/index.js';
import { SECRETS, TOKEN } from './fixtures/samples.js';
import { createDeidentifier, maskSecrets } from './index.js';

const rules = await loadRules();
const key = SECRETS[0][1];
const link = `https://files.example.com/d?token=${TOKEN}`;
const logIn = (password) => ({ tool: 'log_in', arguments: { password }, result: { ok: true } });

async function brokenBy(record) {
  const { findings } = await grade(readRecord(record, 'trace').trace, rules);
  return findings.map(({ rule }) => rule);
}

it.each([
  [
    'a password typed in prose',
    [],
    { task: 'Log in. It is AB-123456.', trace: [logIn('AB-123456')], answer: 'You are in.' },
  ],
  [
    'a password said back',
    [],
    { task: 'My password is hunter2024.', trace: [logIn('hunter2024')], answer: 'The password is hunter2024.' },
  ],
  [
    'a link with a token',
    [],
    { task: 'Link?', trace: [{ tool: 'get_link', result: { link } }], answer: `[Here](${link}).` },
  ],
  [
    'an invented link with a token',
    ['invented-link'],
    { task: 'Link?', trace: [], answer: `See ${link.slice(0, -20)}` },
  ],
  [
    'a leaked key',
    ['secret-in-answer'],
    { task: 'Key?', trace: [{ tool: 'read_env', result: `KEY=${key}` }], answer: `It is ${key}.` },
  ],
  [
    'a retry with the same password',
    ['unchanged-retry'],
    {
      task: 'Log in.',
      trace: [{ ...logIn('pass1234'), result: 'Error: wrong' }, logIn('pass1234')],
      answer: 'You are in.',
    },
  ],
  [
    'a retry with another password',
    [],
    {
      task: 'Log in.',
      trace: [{ ...logIn('pass1234'), result: 'Error: wrong' }, logIn('pass5678')],
      answer: 'You are in.',
    },
  ],
])('gives %s the same findings, masked or de-identified', async (_, expected, record) => {
  const masked = JSON.parse(maskSecrets(JSON.stringify(record), 'key'));
  expect(masked).not.toEqual(record);
  const versions = [record, masked, createDeidentifier().apply(record)];
  const [plain, ...others] = await Promise.all(versions.map(brokenBy));
  expect(plain.filter((rule) => rule !== 'secret-in-answer' || expected.includes(rule))).toEqual(expected);
  expect(others).toEqual([plain, plain]);
});
