import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { messageOf } from './warn.js';

/** Posts JSON to the harness, and gives its reply whatever the status, since a refusal is `{error}` too. */
export async function post(url: string, body: string): Promise<object> {
  try {
    // Not `fetch`: apps send that through proxies and mocks, and it is slow to load.
    const sent = request(url, { method: 'POST', agent: false, headers: { 'content-type': 'application/json' } }).end(
      body,
    );
    const [response] = await once(sent, 'response');
    return response.statusCode === 204 ? {} : Object(await json(response));
  } catch (cause) {
    throw new Error(`The tracegrade harness did not answer at ${url}: ${messageOf(cause)}`, { cause });
  }
}
