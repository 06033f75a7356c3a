export { type AgentOptions, agent, setConversation, setOutcome } from './agent.js';
export { type ModelOptions, model } from './model.js';
export { flush, type StartOptions, start } from './start.js';
export { answerTask, isTrial, type Task } from './task.js';
export { type ToolOptions, tool } from './tool.js';
