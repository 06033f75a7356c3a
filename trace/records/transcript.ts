import { isObject } from '../json.js';
import { readMessages, roleOf, stepsOf, systemPromptOf } from '../messages/index.js';
import type { JsonObject } from '../types.js';
import { lastReply, listOf, type Timeline } from './fields.js';

export function readTranscript(record: JsonObject): Timeline {
  const messages = listOf(record.messages, 'messages');
  if (messages.length === 0) throw new Error('"messages" is empty');
  messages.forEach((message, at) => {
    if (!isObject(message)) throw new Error(`message ${at + 1} must be an object with a "role"`);
    // Items of the Responses API have a type in place of a role.
    if (roleOf(message) === undefined && (message.role !== undefined || message.type === undefined)) {
      throw new Error(`message ${at + 1} needs a "role" of system, user, assistant or tool`);
    }
  });
  const items = readMessages(messages) ?? [];
  const steps = stepsOf(items);
  const input = steps.find((step) => step.kind === 'user')?.text;
  return { steps, input, output: lastReply(steps), system: systemPromptOf(items) };
}
