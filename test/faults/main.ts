// The long fault run: npm run faults -- [SEED] [PART OF A SCENARIO'S NAME]
import { SCENARIOS, Unavailable } from './scenarios.js';
import { runScenario } from './stage.js';

const [seed = '1', only = ''] = process.argv.slice(2);

console.log('| Fault | Spans acknowledged | Lost | Ungraded | Verdicts that differ | Repeated in the queue |');
console.log('|---|--:|--:|--:|--:|--:|');
for (const [name, scenario] of Object.entries(SCENARIOS).filter(([name]) => name.includes(only))) {
  try {
    const { acknowledged, notes, ...counts } = await runScenario(scenario, seed, 'long');
    const cells = [[name, ...notes].join(': '), acknowledged.toLocaleString('en'), ...Object.values(counts)];
    console.log(`| ${cells.join(' | ')} |`);
    if (Object.values(counts).some((count) => count > 0)) process.exitCode = 1;
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    console.log(`| ${name} | not run: ${error.message} | | | | |`);
  }
}
