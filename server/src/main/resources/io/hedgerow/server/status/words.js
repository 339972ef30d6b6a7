// How figures and lists are written.

export const NOTHING = '–';
const MOST_NAMES = 3;

export const number = value => Math.round(value).toLocaleString('en');
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
export const millis = value => `${value < 10 ? value.toFixed(2) : number(value)} ms`;
export const mebibytes = bytes => (bytes / 2 ** 20).toLocaleString('en', {maximumFractionDigits: 1});

/** Which rows of a list a page shows, as in "51–100 of 500". */
export function span(before, shown, total) {
  return shown === total ? `${number(total)} found` : `${number(before + 1)}–${number(before + shown)} of ${number(total)}`;
}

/** Some members' names, as in "a, b, c and 64 more". */
export function names(members) {
  const listed = members.slice(0, MOST_NAMES).map(member => member.name);
  if (members.length > MOST_NAMES) listed.push(`${number(members.length - MOST_NAMES)} more`);
  return new Intl.ListFormat('en-GB').format(listed);
}

export const namesAre = members => `${names(members)} ${members.length === 1 ? 'is' : 'are'}`;

/** One of the server's messages, with a capital and a full stop. */
export function sentence(text) {
  const bare = text.trim().replace(/\.$/, '');
  return bare && `${bare[0].toUpperCase()}${bare.slice(1)}.`;
}
