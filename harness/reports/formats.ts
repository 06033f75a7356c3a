import type { Summary } from '../statistics/summary.js';
import { toHtml, toMarkdown } from './document.js';
import { junitReport } from './junit.js';
import { detailBlocks, overviewBlocks } from './run-report.js';

function titleOf({ run }: Summary): string {
  return run.agent ? `Trials of ${run.agent}` : 'Trials';
}

export const REPORT_FORMATS = {
  junit: junitReport,
  markdown: (summary: Summary): string =>
    toMarkdown(titleOf(summary), [...overviewBlocks(summary), ...detailBlocks(summary, 'brief')]),
  html: (summary: Summary): string =>
    toHtml(titleOf(summary), [...overviewBlocks(summary), ...detailBlocks(summary, 'full')]),
};
