export { isMask } from './mask.js';
export { findSecrets, maskSecrets } from './secrets.js';
