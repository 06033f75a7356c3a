export * from './evidence.js';
export * from './types.js';
