import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../cases/index.js';
import type { Json, ToolDefinition } from '../../trace/index.js';
import type { Environment } from './environment.js';

const PATIENCE_MS = 30_000;

/** What an environment module's default export returns. */
interface World {
  tools: Record<string, (args: Json) => unknown>;
  definitions?: ToolDefinition[];
  outcome?(): unknown;
}

/** What a tool throws is its error. Any other fault of the module breaks the run, since the agent is not to blame. */
export async function moduleEnvironment(file: string, state: Json): Promise<Environment> {
  const world = await orBreak(file, 'could not start', async (): Promise<World> => {
    // A fresh address gives a fresh instance, so even state at the module's top level is this trial's own.
    const module = await import(`${pathToFileURL(file)}?trial=${randomUUID()}`);
    if (typeof module.default !== 'function') throw new Error('its default export must be a function');
    const made = await module.default(structuredClone(state));
    if (!made?.tools) throw new Error('its function must return { tools, outcome }');
    return made;
  });
  return {
    definitions: Object.keys(world.tools).map(
      (name) => world.definitions?.find((definition) => definition.name === name) ?? { name },
    ),
    outcome: () => orBreak(file, 'gave no outcome', async () => snapshot(await world.outcome?.())),
    async respond(tool, args) {
      if (!Object.hasOwn(world.tools, tool)) return undefined;
      try {
        return { result: snapshot(await world.tools[tool]?.(structuredClone(args))) ?? null };
      } catch (error) {
        return { error: messageOf(error) };
      }
    },
  };
}

/** A copy, so that later changes of state leave the trace as it was. */
function snapshot(value: unknown): Json | undefined {
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value));
}

async function orBreak<T>(file: string, problem: string, work: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, PATIENCE_MS, new Error(`no answer in ${PATIENCE_MS / 1000} s`));
  });
  try {
    return await Promise.race([work(), late]);
  } catch (error) {
    throw new Error(`The environment ${file} ${problem}: ${messageOf(error)}`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}
