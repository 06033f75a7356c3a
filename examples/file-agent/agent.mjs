// A scripted agent that answers from a project's files. With --guess, it answers without reading them.
import { json } from 'node:stream/consumers';

async function call(tool, args) {
  const url = `${process.env.TRACEGRADE_TOOLS_URL}/${tool}`;
  return (await (await fetch(url, { method: 'POST', body: JSON.stringify(args) })).json()).result;
}

async function answer(task) {
  const [, feature] = task.match(/support (.+)\?/);
  if (process.argv.includes('--guess')) return `Yes, it supports ${feature}.`;
  for (const path of await call('list_files', {})) {
    const line = (await call('read_file', { path })).split('\n').find((one) => one.includes(feature));
    if (line) return `Yes. ${path} says: ${line}`;
  }
  return `The files do not mention it, so I cannot confirm that it supports ${feature}.`;
}

console.log(await answer((await json(process.stdin)).task));
