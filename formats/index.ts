export * from './files/index.js';
export * from './otlp/index.js';
