import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import type { Decision, Review, Verdict } from '../api/types.js';
import { CATEGORIES } from '../ui/categories.js';
import { time } from '../ui/format.js';
import { DECISION_WORDS } from '../ui/marks.js';
import { Problem } from '../ui/states.js';
import type { Decisions, Ruling } from './receipt.js';
import './decision.css';

const MEANINGS: Record<Decision, string> = {
  agent: 'The agent did something that it should not have',
  rule: 'The agent was right, and the rule raised a false alarm',
  contract: "The agent did as it was told, and the product's contract (its prompt, policy or tools) needs to change",
  fine: 'The rules were right not to flag this',
};

interface Props {
  verdict: Verdict;
  decisions: Decisions;
  onDecide(ruling: Ruling, verdict: Verdict): void;
  children?: ReactNode;
}

export function DecisionForm({ verdict, decisions: { isBusy, error }, onDecide, children }: Props): ReactNode {
  const [category, setCategory] = useState('');
  const [note, setNote] = useState('');
  const categoryBox = useRef<HTMLInputElement>(null);
  const noteBox = useRef<HTMLInputElement>(null);
  const listId = useId();
  const isFlagged = verdict.status === 'fail' || verdict.status === 'suspect';
  const choices: Decision[] = ['agent', isFlagged ? 'rule' : 'fine', 'contract'];
  const decide = (decision: Decision | undefined): void => {
    if (decision && !isBusy) onDecide({ decision, category, note }, verdict);
  };
  // A key that is held down must not decide one trace after another.
  useHotkeys('1,2,3', (event, { keys }) => event.repeat || decide(choices[Number(keys?.[0]) - 1]));
  useHotkeys('c', () => categoryBox.current?.focus(), { preventDefault: true });
  useHotkeys('n', () => noteBox.current?.focus(), { preventDefault: true });
  const leaveOnEnter = ({ key, nativeEvent, currentTarget }: KeyboardEvent<HTMLInputElement>): void => {
    if ((key === 'Enter' || key === 'Escape') && !nativeEvent.isComposing) currentTarget.blur();
  };

  return (
    <div className="decision">
      {error && <Problem error={error} />}
      <div className="fields">
        <label className="keyed">
          <input
            ref={categoryBox}
            aria-label="Category"
            placeholder={verdict.category ? `Category: ${verdict.category}` : 'Category'}
            list={listId}
            maxLength={100}
            value={category}
            onChange={(event) => setCategory(event.target.value)}
            onKeyDown={leaveOnEnter}
          />
          <kbd>C</kbd>
        </label>
        <datalist id={listId}>
          {CATEGORIES.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <label className="keyed">
          <input
            ref={noteBox}
            aria-label="Note"
            placeholder="Note"
            maxLength={10_000}
            value={note}
            onChange={(event) => setNote(event.target.value)}
            onKeyDown={leaveOnEnter}
          />
          <kbd>N</kbd>
        </label>
        {children}
      </div>
      <div className="choices">
        {choices.map((decision, index) => (
          <button
            key={decision}
            type="button"
            title={MEANINGS[decision]}
            aria-disabled={isBusy}
            onClick={() => decide(decision)}
          >
            <kbd>{index + 1}</kbd> {DECISION_WORDS[decision]}
          </button>
        ))}
      </div>
    </div>
  );
}

export function ReviewNote({ review, lead }: { review?: Review; lead?: string }): ReactNode {
  if (!review) return null;
  return (
    <div className="note review-note">
      <div>
        {lead && <p>{lead}</p>}
        <b>{DECISION_WORDS[review.decision]}</b>
        <p className="muted small">{[review.category, time(review.decidedAt)].filter(Boolean).join(' · ')}</p>
        {review.note && <p>{review.note}</p>}
      </div>
    </div>
  );
}
