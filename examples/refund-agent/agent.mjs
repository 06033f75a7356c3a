// Answers one task from standard input: echo 'Please refund order A-1001.' | node agent.mjs [--fixed]
import { parseArgs } from 'node:util';
import { answerTask, start } from '@tracegrade/sdk';
import { supportAgent } from './support.mjs';

const { values } = parseArgs({ options: { fixed: { type: 'boolean' } } });

start({ service: 'refund-agent' });
await answerTask(supportAgent(values.fixed ? 'fixed' : 'flawed'));
