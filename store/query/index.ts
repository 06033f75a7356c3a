export { EXAMPLE_QUERIES } from './examples.js';
export { QueryError } from './limits.js';
export { type QueryResult, QueryRunner } from './runner.js';
export { describeViews } from './views.js';
