import { expect, test } from 'vitest';
import { SCENARIOS, Unavailable } from './scenarios.js';
import { runScenario } from './stage.js';

test.for(Object.keys(SCENARIOS))(
  'nothing is lost or misgraded under: %s',
  { timeout: 300_000 },
  async (name, { skip }) => {
    const outcome = await runScenario(SCENARIOS[name], '1', 'short').catch((error) => {
      if (error instanceof Unavailable) skip(error.message);
      throw error;
    });
    expect(outcome).toMatchObject({ lostSpans: 0, ungradedTraces: 0, differentVerdicts: 0, repeatedQueueEntries: 0 });
    expect(outcome.acknowledged).toBeGreaterThan(300);
  },
);
