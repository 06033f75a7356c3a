// ClickHouse's HTTP interface, as far as @clickhouse/client uses it, over the embedded engine.
// Usage: node shim-server.mjs DATA_DIR PORT PASSWORD
import { createServer } from 'node:http';
import { Session } from 'chdb';

const [path, port, password] = process.argv.slice(2);
const NOT_SETTINGS = new Set(['query', 'query_id', 'database', 'default_format', 'wait_end_of_query']);
const quote = (text) => `'${text.replace(/['\\]/g, '\\$&')}'`;
const credentials = `Basic ${Buffer.from(`default:${password}`).toString('base64')}`;
// The engine stops when its last session closes.
const keeper = new Session(path);
keeper.query('SELECT 1');

async function answer(request, parameters) {
  const body = Buffer.concat(await request.toArray()).toString();
  if (request.headers.authorization !== credentials) {
    throw new Error('Code: 516. DB::Exception: default: Authentication failed. (AUTHENTICATION_FAILED)');
  }
  const session = new Session(path);
  try {
    if (parameters.has('database')) await session.queryAsync(`USE \`${parameters.get('database')}\``);
    const settings = [...parameters].filter(([name]) => !NOT_SETTINGS.has(name) && !name.startsWith('param_'));
    if (settings.length > 0) await session.queryAsync(`SET ${settings.map(([k, v]) => `${k} = ${quote(v)}`)}`);
    const query = parameters.has('query') ? `${parameters.get('query')}\n${body}` : body;
    return (await session.queryAsync(query, { format: parameters.get('default_format') ?? 'TabSeparated' })).bytes();
  } finally {
    session.close();
  }
}

const server = createServer((request, response) => {
  answer(request, new URL(request.url, 'http://shim').searchParams).then(
    (bytes) => response.end(bytes),
    (error) => response.writeHead(500).end(error.message),
  );
});
server.listen(Number(port), '127.0.0.1', () => console.log(server.address().port));
// It must not outlive a test run that was killed.
process.stdin.on('end', () => process.kill(process.pid, 'SIGKILL')).resume();
