'use strict';
// Names, keys and values reach the page only through textContent, so they can never become markup.

const REFRESH_MILLIS = 1000;
const WRITE_PAUSE_MILLIS = 25;
const POINTS = 60;
const NOTHING = '–';

const element = id => document.getElementById(id);
const pause = millis => new Promise(resolve => setTimeout(resolve, millis));
const formatMillis = millis => `${millis.toFixed(millis < 10 ? 2 : 0)} ms`;
const formatBytes = bytes => `${(bytes / 2 ** 20).toLocaleString('en', {maximumFractionDigits: 1})} MiB`;

const series = {throughput: [], latency: []};
const writer = {running: false, done: 0, failed: 0, slowest: 0, recent: []};
const memberRows = new Map();
let previous;
let token = '';

async function call(path, method = 'GET') {
  const response = await fetch(path, {method, headers: token ? {authorization: token} : {}});
  element('sign-in').hidden = response.status !== 401;
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function show(id, text) {
  element(id).textContent = text;
}

function showTrouble(text) {
  element('trouble').hidden = !text;
  show('trouble', text);
}

function plot(name, value, text) {
  series[name] = [...series[name], value].slice(-POINTS);
  const top = Math.max(...series[name], Number.MIN_VALUE);
  const first = POINTS - series[name].length;
  element(`${name}-line`).setAttribute('points', series[name].map((y, x) => `${first + x},${20 - 20 * y / top}`).join(' '));
  show(name, text);
}

/** How much one of the totals has grown since the last report, over the members that are in both. */
function growth(totals, field) {
  const shared = Object.keys(totals).filter(name => Object.hasOwn(previous.totals, name));
  return shared.reduce((sum, name) => sum + Math.max(0, totals[name][field] - previous.totals[name][field]), 0);
}

function showRates(status, totals) {
  const now = performance.now();
  if (previous) {
    const rate = Math.max(0, status.position - previous.position) * 1000 / (now - previous.time);
    plot('throughput', rate, Math.round(rate).toLocaleString('en'));

    const own = writer.recent.splice(0);
    const calls = growth(totals, 'calls') + own.length;
    const mean = calls && own.reduce((sum, millis) => sum + millis, growth(totals, 'callMillis')) / calls;
    plot('latency', mean, calls ? formatMillis(mean) : NOTHING);

    const fast = growth(totals, 'fastPath');
    const decided = fast + growth(totals, 'slowPath');
    show('fast-path', decided ? `${Math.round(100 * fast / decided)}%` : NOTHING);
  }
  show('fast-path-note', status.protocol === 'quepaxa' ? 'of the slots proposed here took one round trip' : 'QuePaxa only');
  previous = {time: now, position: status.position, totals};
}

function button(label, member) {
  const pressed = document.createElement('button');
  pressed.textContent = label;
  pressed.id = `${label.toLowerCase()}-${member}`;
  pressed.onclick = () => call(`dev/${label.toLowerCase()}?member=${encodeURIComponent(member)}`, 'POST')
    .catch(failure => showTrouble(failure.message));
  return pressed;
}

/** Rows are kept from one report to the next, or a button could vanish under the pointer. */
function rowOf(name, withButtons) {
  if (!memberRows.has(name)) {
    const row = element('members').insertRow();
    for (let column = 0; column < 6; column++) row.insertCell();
    if (withButtons) row.cells[5].append(...['Kill', 'Slow', 'Revive'].map(label => button(label, name)));
    memberRows.set(name, row);
  }
  return memberRows.get(name);
}

function showMembers(members, status, conditions) {
  for (const [name, row] of memberRows) {
    if (members.some(member => member.name === name)) continue;
    row.remove();
    memberRows.delete(name);
  }
  for (const member of members) {
    const row = rowOf(member.name, Boolean(conditions));
    const state = conditions?.[member.name]?.toLowerCase() ?? (member.reachable ? 'reachable' : 'unreachable');
    const measured = member.reachable && member.name !== status.name;
    const texts = [
      member.name,
      member.name === status?.leader ? 'leader' : member.learner ? 'learner' : 'voter',
      state,
      measured ? formatMillis(member.roundTripMillis) : NOTHING,
      measured ? member.lag : NOTHING,
      ...(conditions ? [] : [member.address]),
    ];
    texts.forEach((text, column) => { row.cells[column].textContent = text; });
    row.className = state === 'killed' || state === 'unreachable' ? 'down' : '';
  }
}

async function showKeys() {
  const found = await (await call(`dev/keys?prefix=${encodeURIComponent(element('prefix').value)}`, 'POST')).json();
  show('matches', found.count > found.rows.length ? `the first ${found.rows.length} of ${found.count}` : `${found.count} found`);
  element('keys').replaceChildren();
  for (const entry of found.rows) {
    const row = element('keys').insertRow();
    for (const text of [entry.key, entry.value, entry.version, entry.revision]) row.insertCell().textContent = text;
  }
}

function describeLevel({current, attainable, newest, waitingFor, certificateMismatches}) {
  const next = attainable > current ? `Every member is upgraded: hedgerow raise-level raises it to ${attainable}.`
    : current < newest ? `It cannot be raised to ${newest} yet: ${waitingFor.join('; ')}.` : '';
  return [`The format level is ${current}.`, next, ...certificateMismatches].join(' ').trim();
}

function troubleIn(status) {
  const voters = status.members.filter(member => !member.learner);
  if (status.state !== 'SERVING') return `${status.name} is not serving: ${status.detail}`;
  if (2 * voters.filter(member => member.reachable).length <= voters.length) return `${status.name} cannot reach a majority.`;
  return status.alarm ? 'The quota is spent: delete keys, compact, and run etcdctl alarm disarm.' : '';
}

async function refresh() {
  const {status, conditions, totals} = await (await call('status.json')).json();
  for (const section of document.querySelectorAll('.dev')) section.hidden = !conditions;
  if (conditions) show('last-column', 'Faults');
  showMembers(status?.members ?? Object.keys(conditions).map(name => ({name})), status, conditions);
  if (!status) throw new Error('Every member is dead.');

  show('summary', `${status.protocol}, at revision ${status.revision.toLocaleString('en')}, as member ${status.name} sees it`);
  show('key-count', status.keys.toLocaleString('en'));
  show('space', `${formatBytes(status.bytes)} of ${formatBytes(status.quota)}`);
  show('level', describeLevel(status.formatLevel));
  showRates(status, totals ?? {[status.name]: status.totals});
  showTrouble(troubleIn(status));
  if (conditions) await showKeys();
}

async function signIn() {
  const body = JSON.stringify({name: element('user').value, password: element('password').value});
  const answer = await (await fetch('v3/auth/authenticate', {method: 'POST', body})).json();
  element('password').value = '';
  if (!answer.token) throw new Error(answer.message);
  token = answer.token;
  show('sign-in-trouble', '');
}

async function write() {
  try {
    const {millis} = await (await call('dev/write', 'POST')).json();
    writer.done++;
    writer.slowest = Math.max(writer.slowest, millis);
    writer.recent.push(millis);
  } catch {
    writer.failed++;
  }
  show('writes', `${writer.done} written, ${writer.failed} failed, the slowest in ${formatMillis(writer.slowest)}`);
}

async function repeat(step, millis) {
  for (;;) {
    await step();
    await pause(millis);
  }
}

element('writer').onclick = () => {
  writer.running = !writer.running;
  show('writer', writer.running ? 'Stop writing' : 'Start writing');
};
element('sign-in').onsubmit = event => {
  event.preventDefault();
  signIn().catch(failure => show('sign-in-trouble', failure.message));
};
element('prefix').oninput = () => showKeys().catch(failure => showTrouble(failure.message));
repeat(() => refresh().catch(failure => showTrouble(failure.message)), REFRESH_MILLIS);
repeat(() => writer.running && write(), WRITE_PAUSE_MILLIS);
