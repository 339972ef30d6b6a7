// Where the placed groups live. The server searches and sorts them, and sends one page with each report.
import {element, fillRow, newRow, setText, show, showList} from './dom.js';
import {NOTHING, number, span} from './words.js';

const PAGE_ROWS = 10;
const STATES = {
  NO_MAJORITY: {words: 'no majority', tone: 'bad'},
  SHORT: {words: 'short of replicas', tone: 'warning'},
  MOVING: {words: 'moving', tone: ''},
  SETTLED: {words: 'settled', tone: ''},
};

let skip = 0;
let shown;
let onTurn;

/** The parameters that ask a report for the wanted page. */
export const groupQuery = () => ({groups: element('group-search').value, skip});

/** `refresh` fetches a report at once. */
export function showGroups({status, groups: table}, members, refresh) {
  shown = table;
  onTurn = refresh;
  const states = Object.keys(STATES).filter(state => table?.states[state]);
  element('placement').hidden = !states.length;
  if (!states.length) return;
  element('placement').classList.toggle('stale', !status.current);
  show('placement-title', status.current ? 'Where groups live' : 'Where groups live, last seen');

  showList(element('group-states'), states, {
    idOf: state => state,
    create: () => document.createElement('li'),
    update: (chip, state) => {
      setText(chip, `${STATES[state].words}: ${number(table.states[state])}`);
      chip.className = STATES[state].tone;
    },
  });
  show('group-matches', span(table.before, table.rows.length, table.found));
  element('groups-previous').disabled = table.before === 0;
  element('groups-next').disabled = table.before + table.rows.length >= table.found;
  const zones = new Map(members.map(member => [member.name, member.zone]));
  showList(element('groups'), table.rows, {
    idOf: group => group.group,
    create: () => newRow(['', '', 'on', 'moving']),
    update: (row, group) => {
      row.className = STATES[group.state].tone;
      fillRow(row, [nameOf(group), stateOf(group), votersOf(group, zones), moveOf(group)]);
    },
  });
}

const nameOf = ({group, home}) => home ? `${group} (home: ${home})` : group;
const stateOf = ({state, detail}) => [STATES[state].words, detail].filter(Boolean).join(': ');

function votersOf({voters, absent}, zones) {
  return voters.map(name => {
    const notes = [zones.get(name), absent.includes(name) && 'down'].filter(Boolean);
    return notes.length ? `${name} (${notes.join(', ')})` : name;
  }).join(', ');
}

function moveOf({leaving, joining}) {
  const parts = [leaving.length && `from ${leaving.join(', ')}`, joining.length && `to ${joining.join(', ')}`];
  return parts.filter(Boolean).join(' ') || NOTHING;
}

function turnTo(row) {
  skip = Math.max(0, row);
  onTurn();
}

element('group-search').oninput = () => turnTo(0);
element('groups-previous').onclick = () => turnTo(shown.before - PAGE_ROWS);
element('groups-next').onclick = () => turnTo(shown.before + PAGE_ROWS);
