// Sends conversations until it is stopped: node traffic.mjs [--fixed] [--count N] [--interval MS]
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { setOutcome, start } from '@tracegrade/sdk';
import { SCENES } from './scenes.mjs';
import { ENDINGS, forgetRefunds, orderOf } from './shop.mjs';
import { supportAgent } from './support.mjs';

const { values } = parseArgs({
  options: { fixed: { type: 'boolean' }, count: { type: 'string' }, interval: { type: 'string', default: '1000' } },
});
const [count, interval] = [Number(values.count ?? Number.POSITIVE_INFINITY), Number(values.interval)];
if (!(count >= 0 && interval >= 0)) {
  console.error('--count and --interval take numbers, from 0 up.');
  process.exit(2);
}

const run = randomUUID().slice(0, 8);
let seed = 7;
function random(below) {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
}
const pick = (...choices) => choices[random(choices.length)];
const byWeight = SCENES.flatMap((scene) => Array(scene.weight).fill(scene));

async function converse(number, scene, version) {
  const order = orderOf(`A-${100 + (number % 700)}${scene.ending ?? ENDINGS.normal}`);
  const conversationId = `chat-${run}-${number}`;
  // The outcome comes from the shop's database, and not from what the agent says.
  const support = supportAgent(version, () => setOutcome({ refunded: orderOf(order.order_id).status === 'refunded' }));
  let history = [];
  for (const task of scene.turns(order, pick)) {
    const { answer, messages } = await support({ task, history, conversationId });
    console.log(`${conversationId} (${version})\n  > ${task}\n  < ${answer}`);
    history = messages;
    if (messages.some(({ tool_calls }) => tool_calls?.[0].function.name === 'refund_apply')) break;
  }
}

start({ service: 'refund-agent' });

// Every scene comes once at the start, all together. After that the fixed version takes a third of the traffic.
const opening = SCENES.slice(0, count);
await Promise.all(opening.map((scene, number) => converse(number, scene, values.fixed ? 'fixed' : 'flawed')));
for (let number = opening.length; number < count; number++) {
  await sleep(interval);
  forgetRefunds();
  const version = pick('flawed', 'flawed', 'fixed');
  await converse(number, pick(...byWeight), values.fixed ? 'fixed' : version);
}
