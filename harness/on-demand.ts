export { comparisonBlocks } from './reports/comparison-report.js';
export { toMarkdown } from './reports/document.js';
export { REPORT_FORMATS } from './reports/formats.js';
export { detailBlocks, overviewBlocks } from './reports/run-report.js';
export { evaluate } from './runs/evaluate.js';
export { labelledRun } from './runs/labelled-run.js';
export { readRun, withoutSteps } from './runs/run-file.js';
export { compareRuns } from './statistics/compare.js';
export { summarize } from './statistics/summary.js';
