// Fetches a report each second and hands it to the parts of the page. Without a fresh one, it marks them all as stale.
import {element, show} from './status/dom.js';
import {groupQuery, showGroups} from './status/groups.js';
import {describeLevel, healthOf} from './status/health.js';
import {markKeysStale, refreshKeys} from './status/keys.js';
import {markMembersStale, membersIn, showMembers} from './status/members.js';
import {Refusal, Silence, call, signIn} from './status/server.js';
import {markTilesStale, showTiles} from './status/tiles.js';
import {number, sentence} from './status/words.js';
import {allowWrites, takeLatencies} from './status/writer.js';

const REFRESH_MILLIS = 1000;
const FRESH_MILLIS = 4500;

let answeredAt;
let stale = true;
let endPause = () => {};

function announce({tone, headline, advice = '', summary = ''}) {
  element('banner').className = tone;
  show('health', headline);
  show('trouble', advice);
  show('summary', summary);
  document.title = `${headline} · Hedgerow`;
}

/** The development cluster knows of a kill at once, and so may know better than a report that was on its way. */
function withKnownKills(report) {
  const all = Object.values(report.conditions ?? {});
  const lost = all.length && 2 * all.filter(condition => condition === 'KILLED').length >= all.length;
  return lost && report.status ? {...report, status: {...report.status, current: false, leader: '', state: 'NO_MAJORITY'}} : report;
}

function showReport(report) {
  const {status, conditions} = report;
  answeredAt = new Date();
  stale = false;
  element('report').hidden = false;
  element('report').classList.remove('stale');
  for (const section of document.querySelectorAll('.dev')) section.hidden = !conditions;

  const members = membersIn(report);
  const health = healthOf(report, members);
  const summary = health.advice ? '' :
    `Hedgerow runs ${status.protocol} at format level ${status.formatLevel.current}. ` +
    `The store is at revision ${number(status.revision)}, as member ${status.name} sees it.`;
  announce({...health, summary});
  showMembers(members, Boolean(conditions), () => endPause());
  showGroups(report, members, () => endPause());
  showTiles(report, takeLatencies());
  if (status) show('level', describeLevel(status.formatLevel));
  allowWrites(true);
  if (conditions) refreshKeys(status);
}

function markStale(tone, headline, advice) {
  stale = true;
  const age = answeredAt ? `The figures below are stale: they are from ${answeredAt.toLocaleTimeString()}.` : '';
  announce({tone, headline, advice: `${advice} ${age}`.trim()});
  element('report').classList.add('stale');
  markMembersStale();
  markTilesStale();
  markKeysStale();
  allowWrites(false);
}

function showFailure(failure) {
  if (failure instanceof Silence) markStale('bad', 'Cannot reach the server', `${sentence(failure.message)} This page keeps trying.`);
  else if (!(failure instanceof Refusal)) markStale('bad', 'This page cannot show the report', `${sentence(failure.message)} Try reloading it.`);
  else if (failure.status === 401) markStale('warning', 'Not signed in', sentence(failure.message));
  else markStale('bad', 'The server gives no report', sentence(failure.message));
}

/** A hidden tab or a sleeping computer runs no timers, so what it last showed may be of any age. */
function checkAge() {
  if (!stale && Date.now() - answeredAt > FRESH_MILLIS) markStale('', 'Waiting for a fresh report', '');
}

async function poll() {
  for (;;) {
    const pause = new Promise(resolve => {
      endPause = resolve;
      setTimeout(resolve, REFRESH_MILLIS);
    });
    try {
      showReport(withKnownKills(await call('status.json', {query: groupQuery()})));
      element('sign-in').hidden = true;
    } catch (failure) {
      showFailure(failure);
      if (failure.status === 401) element('sign-in').hidden = false;
    }
    await pause;
  }
}

element('sign-in').onsubmit = async event => {
  event.preventDefault();
  const password = element('password').value;
  element('password').value = '';
  try {
    await signIn(element('user').value, password);
    show('sign-in-trouble', '');
    endPause();
  } catch (failure) {
    show('sign-in-trouble', failure.message);
  }
};
document.onvisibilitychange = () => {
  checkAge();
  endPause();
};
setInterval(checkAge, REFRESH_MILLIS / 2);
poll();
