import type { Evidence } from '../evidence.js';
import { isObject } from '../json.js';
import { label } from '../messages/index.js';
import type { JsonObject, Score } from '../types.js';
import { compareText } from './evidence-set.js';

const EVALUATION_EVENT = 'gen_ai.evaluation.result';

interface Given {
  name: string;
  timeUs: number;
  score: Score;
}

/** The latest score of each name, from evaluation events and from posts. */
export function readScores(evidence: readonly Evidence[]): Record<string, Score> {
  const given: Given[] = [];
  for (const piece of evidence) {
    if (piece.type === 'score') {
      const { name, timeUs, value, label: word, comment } = piece;
      const score = {
        value,
        ...(word && word !== value && { label: word }),
        ...(comment !== undefined && { comment }),
      };
      given.push({ name, timeUs, score });
    } else if (piece.type === 'log' && piece.name === EVALUATION_EVENT) {
      given.push(...scoreOf({ ...piece.attributes, ...(isObject(piece.body) && piece.body) }, piece.timeUs));
    } else if (piece.type === 'span' && piece.events) {
      for (const { name, attributes, timeUs } of piece.events) {
        if (name === EVALUATION_EVENT) given.push(...scoreOf(attributes, timeUs));
      }
    }
  }
  if (given.length === 0) return {};
  const byContent = (a: Given, b: Given): number => compareText(JSON.stringify(a.score), JSON.stringify(b.score));
  given.sort((a, b) => compareText(a.name, b.name) || a.timeUs - b.timeUs || byContent(a, b));
  return Object.fromEntries(given.map(({ name, score }) => [name, score]));
}

/** An evaluation that failed has no value, and gives no score. */
function scoreOf(attributes: JsonObject, timeUs: number): Given[] {
  const name = label(attributes['gen_ai.evaluation.name']);
  const word = label(attributes['gen_ai.evaluation.score.label']);
  const value = attributes['gen_ai.evaluation.score.value'] ?? word;
  const comment = label(attributes['gen_ai.evaluation.explanation']);
  if (name === undefined || value === undefined) return [];
  const score = { value, ...(word !== undefined && word !== value && { label: word }), ...(comment && { comment }) };
  return [{ name, timeUs, score }];
}
