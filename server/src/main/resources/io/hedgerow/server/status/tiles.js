// The four figures. A rate is the difference between two current reports in a row, and is blank otherwise.
import {element, show} from './dom.js';
import {NOTHING, mebibytes, millis, number} from './words.js';

const POINTS = 60;
const SHORTEST_SPAN_MILLIS = 500;

const series = {throughput: [], latency: []};
let previous;
let ownLatencies = [];
let store;

/** Adds a point to a tile's line. Without a value the line has a gap. */
function plot(name, value, format) {
  const values = series[name] = [...series[name], value].slice(-POINTS);
  const top = Math.max(...values.map(each => each ?? 0), Number.MIN_VALUE);
  const steps = values.map((each, index) => {
    if (each === undefined) return '';
    const point = `${POINTS - values.length + index} ${20 - 20 * (each / top)}`;
    return values[index - 1] === undefined ? `M${point}h0` : `L${point}`;
  });
  element(`${name}-line`).setAttribute('d', steps.join(''));
  show(name, value === undefined ? NOTHING : format(value));
}

function blankRates() {
  previous = undefined;
  ownLatencies = [];
  plot('throughput');
  plot('latency');
  show('fast-path', NOTHING);
}

/** How much one of the totals has grown since the last report, over the members that are in both. */
function growth(reports, field) {
  return Object.values(reports)
    .filter(({name}) => Object.hasOwn(previous.reports, name))
    .reduce((sum, {name, totals}) => sum + Math.max(0, totals[field] - previous.reports[name].totals[field]), 0);
}

function showRates(status, reports) {
  const elapsed = previous && status.takenAtMillis - previous.status.takenAtMillis;
  if (elapsed >= 0 && elapsed < SHORTEST_SPAN_MILLIS) return;
  if (elapsed > 0) {
    plot('throughput', Math.max(0, status.position - previous.status.position) * 1000 / elapsed, number);
    const calls = growth(reports, 'calls') + ownLatencies.length;
    const total = ownLatencies.reduce((sum, each) => sum + each, growth(reports, 'callMillis'));
    plot('latency', calls ? total / calls : undefined, millis);
    const fast = growth(reports, 'fastPath');
    const decided = fast + growth(reports, 'slowPath');
    show('fast-path', decided ? `${Math.round(100 * fast / decided)}%` : NOTHING);
  }
  ownLatencies = [];
  previous = {status, reports};
}

/** A member that is not current may hold an old store. The page then keeps the newest that it has seen. */
function showStore(status) {
  if (status && (status.current || !store || status.revision > store.revision)) store = status;
  element('store').classList.toggle('stale', !status?.current);
  if (!store) return;
  show('key-count', number(store.keys));
  show('store-title', status?.current ? 'Keys' : 'Keys, last seen');
  show('space', `${mebibytes(store.bytes)} of ${mebibytes(store.quota)} MiB`);
  show('revision', `revision ${number(store.revision)}`);
}

/** `latencies` are those of this page's own writes since the last call, which the members' totals leave out. */
export function showTiles({status, reports}, latencies) {
  ownLatencies.push(...latencies);
  if (status?.current) showRates(status, reports ?? {[status.name]: status});
  else blankRates();
  if (status) show('fast-path-note', status.protocol === 'quepaxa' ? 'of slots took one round trip' : 'QuePaxa only');
  showStore(status);
}

export function markTilesStale() {
  blankRates();
  showStore(undefined);
}
