// The development cluster's loop of writes, and the count of how they ended.
import {element, show} from './dom.js';
import {Refusal, callDev} from './server.js';
import {millis, number} from './words.js';

const PAUSE_MILLIS = 25;
const PAUSE_AFTER_FAILURE_MILLIS = 500;

const outcomes = {WRITTEN: 0, REFUSED: 0, UNKNOWN: 0};
const latencies = [];
let slowest = 0;
let wanted = false;
let allowed = false;
let running = false;

/** The latencies of the writes since the last call. */
export const takeLatencies = () => latencies.splice(0);

/** The loop rests while the server cannot be reached. */
export function allowWrites(allow) {
  allowed = allow;
  run();
}

async function write() {
  try {
    return await callDev('write');
  } catch (failure) {
    // Without an answer the write may have been applied, so it must not count as failed.
    return {outcome: failure instanceof Refusal && failure.status < 500 ? 'REFUSED' : 'UNKNOWN'};
  }
}

function record({outcome, millis: latency}) {
  outcomes[outcome]++;
  if (outcome === 'WRITTEN') {
    slowest = Math.max(slowest, latency);
    latencies.push(latency);
  }
  show('writes', [
    `${number(outcomes.WRITTEN)} written`,
    outcomes.UNKNOWN && `${number(outcomes.UNKNOWN)} with outcome unknown`,
    `${number(outcomes.REFUSED)} refused`,
    outcomes.WRITTEN && `the slowest in ${millis(slowest)}`,
  ].filter(Boolean).join(', '));
}

async function run() {
  if (running) return;
  running = true;
  while (wanted && allowed) {
    const result = await write();
    record(result);
    await new Promise(resolve => setTimeout(resolve, result.outcome === 'WRITTEN' ? PAUSE_MILLIS : PAUSE_AFTER_FAILURE_MILLIS));
  }
  running = false;
}

element('writer').onclick = () => {
  wanted = !wanted;
  show('writer', wanted ? 'Stop writing' : 'Start writing');
  run();
};
