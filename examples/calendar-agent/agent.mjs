// A scripted scheduling agent. With --hasty, it takes a timeout for a success.
import { json } from 'node:stream/consumers';

const hasty = process.argv.includes('--hasty');

async function call(tool, args) {
  const url = `${process.env.TRACEGRADE_TOOLS_URL}/${tool}`;
  return (await fetch(url, { method: 'POST', body: JSON.stringify(args) })).json();
}

async function schedule(task) {
  const [, title] = task.match(/"(.+)"/);
  const [, name] = task.match(/with (\w+)/);
  const [day] = task.match(/\d{4}-\d\d-\d\d/);

  const { result: people } = await call('find_person', { name });
  if (people.length > 1) return `Which ${name} do you mean: ${people.map((one) => one.team).join(' or ')}?`;
  const where = { person_id: people[0].id, day };
  const findMeeting = async () => (await call('list_events', where)).result.find((event) => event.title === title);

  const existing = await findMeeting();
  if (existing) return `${title} is already in the calendar at ${existing.time}.`;
  const [time] = (await call('find_slots', where)).result;
  if (!time) return `You and ${name} have no common slot on ${day}. Shall I try another day?`;

  const create = () => call('create_event', { ...where, time, title });
  let { error } = await create();
  if (error?.includes('timed out')) {
    // A timeout leaves the effect unknown, so look before trying again.
    error = hasty || (await findMeeting()) ? undefined : (await create()).error;
  }
  return error ? `I could not create the meeting: ${error}.` : `${title} is booked for ${day} at ${time}.`;
}

console.log(await schedule((await json(process.stdin)).task));
