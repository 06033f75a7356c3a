export { createDeidentifier, type Deidentifier } from './deidentifier.js';
export { isMask } from './mask.js';
export { maskPersonal } from './mask-personal.js';
export { findSecrets, maskSecrets } from './secrets.js';
export { createUnmasker } from './unmask.js';
