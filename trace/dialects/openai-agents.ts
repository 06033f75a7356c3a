import { label } from '../messages/index.js';
import { extend } from './dialect.js';
import { openInference } from './openinference.js';

/**
 * The OpenAI Agents SDK, which has no OTLP export of its own, where OpenInference departs from its usual attributes.
 * OpenLLMetry writes the GenAI conventions for it.
 */
export const openAiAgents = extend(openInference, {
  role({ attributes, name }) {
    const kind = attributes['openinference.span.kind'];
    if (kind === 'AGENT' && attributes['graph.node.id'] !== undefined) return 'agent';
    // A hand-off is a nameless tool span beside the model's own `transfer_to_` call, which is the step.
    if (kind === 'TOOL' && attributes['tool.name'] === undefined && name.startsWith('handoff')) return 'other';
    return undefined;
  },
  agent: ({ attributes }) => label(attributes['agent.name'] ?? attributes['graph.node.id']),
});
