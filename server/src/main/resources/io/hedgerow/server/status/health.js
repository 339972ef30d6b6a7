// Puts the cluster's health into words: a headline, and what it means for the reader.
import {count, names, namesAre, number, sentence} from './words.js';

const LEADERLESS = ['mencius', 'rabia', 'epaxos'];
const OWN_TROUBLES = {HALTED: 'Halted', DISK_FULL: 'Disk full', REPAIRING: 'Repairing', CATCHING_UP: 'Catching up'};
const ON_HALF = 'only half of the voters store new writes, and calls stop if one of those is lost too';

export const hasLeaders = status => !LEADERLESS.includes(status.protocol);

const bad = (headline, advice) => ({tone: 'bad', headline, advice});

export function healthOf({status, conditions, groups}, members) {
  const down = members.filter(member => !member.up);
  const tally = `${number(members.length - down.length)} of ${number(members.length)} up`;
  if (!status) {
    return down.length === members.length
      ? bad(`Down: ${tally}`, 'Every member is killed. Revive any two, and the cluster goes on with all its data.')
      : bad(`Starting: ${tally}`, 'The members that are up are still reading their logs.');
  }
  if (!status.current || status.state === 'DISK_FULL') return withoutReads(status, down, tally, Boolean(conditions));

  const leader = members.find(member => member.leads);
  const lead = !hasLeaders(status) ? 'no leader needed' : leader ? `${leader.name} leads` : 'no leader yet';
  if (status.alarm) {
    return bad(`Out of space: ${tally}, ${lead}`, 'The quota is spent. Delete keys, compact, and run etcdctl alarm disarm.');
  }
  const {NO_MAJORITY: stopped, SHORT: short} = groups.states;
  if (stopped) {
    return bad(`Partly down: ${tally}, ${lead}`,
      `Calls on the keys succeed, but not those on ${count(stopped, 'group')} without a majority. Bring back their voters, listed under "Where groups live".`);
  }
  const warnings = warningsOf(status, members, down);
  if (short) warnings.push(`${count(short, 'group')} ${short === 1 ? 'is' : 'are'} short of replicas`);
  return warnings.length
    ? {tone: 'warning', headline: `Degraded: ${tally}, ${lead}`, advice: `Calls succeed, but ${warnings.join('; ')}.`}
    : {tone: 'good', headline: `Healthy: ${tally}, ${lead}`};
}

function withoutReads(status, down, tally, dev) {
  if (status.state === 'NO_MAJORITY') {
    const voters = down.filter(member => member.decides);
    const remedy = dev ? 'Revive a member.'
      : `Bring back ${voters.length ? names(voters) : 'the voters'}, or follow the runbook "Recover from a lost majority".`;
    return bad(`No majority: ${tally}, no leader`, `${remedy} Until then, a write that times out has an unknown outcome: it may still be applied.`);
  }
  const own = OWN_TROUBLES[status.state];
  if (own) return bad(`${own}: ${status.name} is not serving`, `${sentence(status.detail)} Use another member meanwhile.`.trim());
  return bad(`Stalled: ${tally}, no read gets through`,
    `Either ${status.name} is behind, or most voters are slow, halted or out of disk space. Look at the other members' pages.`);
}

function warningsOf(status, members, down) {
  const ailing = members.filter(member => member.up && member.tone);
  const byState = new Map();
  for (const member of ailing) byState.set(member.state, [...byState.get(member.state) ?? [], member]);
  return [
    down.length && `${namesAre(down)} ${down.every(member => member.state === 'killed') ? 'killed' : 'out of reach'}`,
    ...[...byState].map(([state, those]) => `${namesAre(those)} ${state}`),
    status.state === 'DEGRADED' ? ON_HALF : status.detail.replace(/\.$/, ''),
  ].filter(Boolean);
}

export function describeLevel({current, attainable, newest, waitingFor, certificateMismatches}) {
  const next = attainable > current ? `Every member is upgraded: hedgerow raise-level raises it to ${attainable}.`
    : current < newest ? `It cannot be raised to ${newest} yet: ${waitingFor.join('; ')}.` : '';
  return [`The format level is ${current}.`, next, ...certificateMismatches].join(' ').trim();
}
