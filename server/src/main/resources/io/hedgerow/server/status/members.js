// The table of members, and in the development cluster the buttons that break them.
import {button, element, fillRow, newRow, setText, show, showList} from './dom.js';
import {hasLeaders} from './health.js';
import {callDev} from './server.js';
import {NOTHING, count, millis, number, span} from './words.js';

const PAGE_ROWS = 10;
const NEWS_MILLIS = 10_000;
const IDLE_WITNESS = 'up, but idle while the number of voters is odd';
const OWN_STATES = {HALTED: 'halted', DISK_FULL: 'out of disk space', REPAIRING: 'being repaired', CATCHING_UP: 'catching up'};

/** When each member was last down or behind. */
const troubledAt = new Map();
let previous;
let shown = {members: []};
let firstRow = 0;

/** What to show of each member. Call it once for each report, since it compares this one with the last. */
export function membersIn(report) {
  const {status, conditions} = report;
  const peers = status?.members ?? Object.keys(conditions).map(name => ({name, role: 'voter'}));
  const members = peers.map(peer => {
    const standing = conditions ? standingInDev(peer, report) : standingOf(peer, status);
    const measured = standing.up && peer.reachable && peer.name !== status.name;
    return {
      ...peer,
      ...standing,
      state: standing.up && peer.role === 'witness' && status.witnessIdle ? IDLE_WITNESS : withNews(peer.name, standing),
      decides: peer.role === 'voter' || peer.role === 'witness',
      leads: standing.up && peer.name === status?.leader && hasLeaders(status),
      roundTrip: measured ? roundTripTo(peer, status) : NOTHING,
    };
  });
  previous = status;
  return members;
}

function standingOf(peer, status) {
  if (!peer.reachable) return {up: false, tone: 'bad', state: peer.started ? 'unreachable' : 'not started', behind: NOTHING};
  if (peer.name === status.name) return ownStanding(status);
  // A member that may be behind itself cannot tell who else is.
  if (!status.current || !peer.replica) return {up: true, tone: '', state: 'up', behind: NOTHING};
  return {up: true, tone: peer.lag ? 'warning' : '', state: peer.lag ? 'behind' : 'up', behind: count(peer.lag, 'slot')};
}

function ownStanding({state, current}) {
  if (OWN_STATES[state]) return {up: true, tone: 'warning', state: OWN_STATES[state], behind: NOTHING};
  return {up: true, tone: '', state: 'up', behind: current ? count(0, 'slot') : NOTHING};
}

/** Here every member speaks for itself, and it is known how far a killed one got. */
function standingInDev(peer, {status, conditions, reports, revisions}) {
  const own = reports[peer.name];
  const missed = status?.current ? Math.max(0, status.revision - revisions[peer.name]) : NaN;
  const behind = Number.isNaN(missed) ? NOTHING : count(missed, 'revision');
  if (conditions[peer.name] === 'KILLED') return {up: false, tone: 'bad', state: 'killed', behind};
  if (!own) return {up: true, tone: 'warning', state: 'starting', behind};
  if (!own.current && status.current) return {up: true, tone: 'warning', state: OWN_STATES[own.state] ?? 'behind', behind};
  const standing = peer.lag ? standingOf(peer, status) : ownStanding(own);
  return conditions[peer.name] === 'SLOW' ? {...standing, tone: 'warning', state: 'slowed'} : standing;
}

/** Catching up often takes less than a refresh, so the page says for a while that it has happened. */
function withNews(name, {up, state, behind}) {
  if (!up || state === 'behind' || state === 'catching up') troubledAt.set(name, Date.now());
  const caughtUp = state === 'up' && behind !== NOTHING && Date.now() - troubledAt.get(name) < NEWS_MILLIS;
  return caughtUp ? 'up, caught up' : state;
}

/** The mean of the pings since the last report. The figure that protocols use is too slow to rise for a page. */
function roundTripTo(peer, status) {
  const before = previous?.name === status.name && previous.members.find(other => other.name === peer.name)?.pings;
  const pings = before ? peer.pings.count - before.count : 0;
  if (pings > 0) return millis((peer.pings.millis - before.millis) / pings);
  const known = shown.members.find(member => member.name === peer.name)?.roundTrip;
  if (before && known) return known;
  return peer.roundTripMillis ? millis(peer.roundTripMillis) : NOTHING;
}

/** With `faults`, each row has buttons, and `onFault` is called when one has done its work. */
export function showMembers(members, faults, onFault) {
  shown = {members, faults, onFault};
  draw();
}

export function markMembersStale() {
  previous = undefined;
  const unknown = {state: 'unknown', tone: '', leads: false, roundTrip: NOTHING, behind: NOTHING};
  shown = {...shown, stale: true, members: shown.members.map(member => ({...member, ...unknown}))};
  draw();
}

const roleOf = member => member.leads ? 'leader' : member.role;

function draw() {
  const {members, faults, stale} = shown;
  element('members').classList.toggle('faults', Boolean(faults));
  show('last-column', faults ? 'Faults' : 'Peer address');
  show('round-trip-column', previous ? `Round trip from ${previous.name}` : 'Round trip');
  drawZones();
  showList(element('members'), pageOf(members), {
    idOf: member => member.name,
    create: member => {
      const row = newRow(['', '', '', 'round trip', 'lag', 'zone', '']);
      if (faults) row.cells[6].append(...['Kill', 'Slow', 'Revive'].map(label => faultButton(label, member.name)));
      return row;
    },
    update: (row, member) => {
      row.className = member.tone;
      fillRow(row, [member.name, roleOf(member), member.state, member.roundTrip, member.behind, member.zone ?? '']);
      if (!faults) setText(row.cells[6], member.address);
      for (const each of row.querySelectorAll('button')) each.disabled = Boolean(stale);
    },
  });
}

/** A large cluster is shown a page at a time, with the members that need attention first. */
function pageOf(members) {
  element('member-pager').hidden = members.length <= PAGE_ROWS;
  if (members.length <= PAGE_ROWS) return members;
  const wanted = element('member-search').value.trim().toLowerCase();
  const rank = member => member.tone === 'bad' ? 0 : member.tone ? 1 : member.decides ? 2 : 3;
  const found = members
    .filter(member => [member.name, member.zone, roleOf(member), member.state].join('\n').toLowerCase().includes(wanted))
    .sort((one, other) => rank(one) - rank(other));
  if (firstRow >= found.length) firstRow = 0;
  const page = found.slice(firstRow, firstRow + PAGE_ROWS);
  show('member-matches', span(firstRow, page.length, found.length));
  element('members-previous').disabled = firstRow === 0;
  element('members-next').disabled = firstRow + PAGE_ROWS >= found.length;
  return page;
}

function drawZones() {
  const {members, stale} = shown;
  const zones = [...new Set(members.map(member => member.zone ?? ''))].sort();
  element('zones').hidden = !zones.some(Boolean);
  element('member-table').classList.toggle('zoned', zones.some(Boolean));
  showList(element('zones'), zones, {
    idOf: zone => zone,
    create: () => document.createElement('li'),
    update: (chip, zone) => {
      const within = members.filter(member => (member.zone ?? '') === zone);
      const up = within.filter(member => member.up).length;
      setText(chip, `${zone || 'no zone'}: ${stale ? '?' : number(up)} of ${number(within.length)} up`);
      chip.className = up < within.length ? 'bad' : '';
    },
  });
}

function faultButton(label, member) {
  const fault = label.toLowerCase();
  const made = button(label, async () => {
    show('fault-trouble', '');
    try {
      await callDev(fault, {member});
      shown.onFault();
    } catch (failure) {
      show('fault-trouble', `${label} ${member}: ${failure.message}`);
    }
  });
  made.id = `${fault}-${member}`;
  made.setAttribute('aria-label', `${label} ${member}`);
  return made;
}

function turnTo(row) {
  firstRow = row;
  draw();
}

element('member-search').oninput = () => turnTo(0);
element('members-previous').onclick = () => turnTo(firstRow - PAGE_ROWS);
element('members-next').onclick = () => turnTo(firstRow + PAGE_ROWS);
