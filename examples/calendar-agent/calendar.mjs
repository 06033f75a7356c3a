// A calendar with state. tracegrade calls this function once for each trial, with the case's `state`.
const PEOPLE = [{ id: 'p-1', name: 'Alex', team: 'Design', busy: ['09:00'] }];
const HOURS = ['09:00', '11:00', '14:00'];

export default function calendar({ people = PEOPLE, events = [] } = {}) {
  const eventsOf = (id, day) => events.filter((event) => event.person_id === id && event.day === day);
  const freeHours = (id, day) => {
    const person = people.find((one) => one.id === id);
    if (!person) throw new Error(`no such person: ${id}`);
    const taken = [...person.busy, ...eventsOf(id, day).map((event) => event.time)];
    return HOURS.filter((hour) => !taken.includes(hour));
  };

  return {
    tools: {
      find_person: ({ name }) => people.filter((one) => one.name === name).map(({ busy: _, ...person }) => person),
      find_slots: ({ person_id, day }) => freeHours(person_id, day),
      list_events: ({ person_id, day }) => eventsOf(person_id, day),
      create_event({ person_id, day, time, title }) {
        if (!freeHours(person_id, day).includes(time)) throw new Error(`${time} is not free`);
        events.push({ id: `e-${events.length + 1}`, person_id, day, time, title });
        return events.at(-1);
      },
    },
    outcome: () => ({ meetings: events.length, events }),
  };
}
