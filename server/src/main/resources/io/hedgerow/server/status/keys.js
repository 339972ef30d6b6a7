// The development cluster's keys, a page at a time, and the dialog that shows one whole.
import {button, element, fillRow, newRow, show, showList} from './dom.js';
import {callDev} from './server.js';
import {count, number, sentence, span} from './words.js';

/** The bookmarks of the pages from the first to the one shown. */
let trail = [''];
let listing;
let upToDate = false;
let lastRequest = 0;
let loading = false;

/** On one line, so that a value which changes moves no row below it. */
const preview = ({text, cut}) => text.replace(/\r?\n|\r/g, '↵') + (cut ? '…' : '');
const textsOf = row => [preview(row.key), preview(row.value), number(row.version), number(row.revision)];

/** Fetches the page again if the store has changed. */
export function refreshKeys(status) {
  if (!status?.current) markKeysStale();
  const wanted = status && (status.current ? !upToDate || status.revision !== listing.revision : !listing);
  if (wanted && !loading) load(false);
}

export function markKeysStale() {
  // An answer that is on its way is no fresher than the report that has failed.
  if (upToDate) lastRequest++;
  describe('may be out of date');
}

/** Says which keys are shown, and why they may not be the newest if there is a `caveat`. */
function describe(caveat) {
  upToDate = !caveat;
  element('keys').classList.toggle('stale', !upToDate);
  show('matches', [listing && span(listing.before, listing.rows.length, listing.count), caveat].filter(Boolean).join(', '));
}

async function load(byUser) {
  const request = ++lastRequest;
  loading = true;
  try {
    const found = await callDev('keys', {prefix: element('prefix').value, from: trail.at(-1)});
    if (request !== lastRequest) return;
    if (!found.rows.length && trail.length > 1) await turnTo(trail.slice(0, -1));
    else if (byUser || !wouldChangeSelection(found)) draw(found);
    else describe('paused while text is selected');
  } catch (failure) {
    if (request === lastRequest) describe(`not refreshed: ${failure.message}`);
  } finally {
    loading = false;
  }
}

function wouldChangeSelection(found) {
  const selection = getSelection();
  if (selection.isCollapsed) return false;
  return [...element('keys').rows].some(row => {
    const fresh = found.rows.find(each => each.at === row.dataset.id);
    return [...row.cells].slice(0, -1).some((cell, column) =>
      selection.containsNode(cell, true) && (!fresh || textsOf(fresh)[column] !== cell.textContent));
  });
}

function draw(found) {
  listing = found;
  describe(found.current ? '' : 'may be out of date');
  element('keys-previous').disabled = trail.length === 1;
  element('keys-next').disabled = !found.next;
  showList(element('keys'), found.rows, {
    idOf: entry => entry.at,
    create: entry => {
      const row = newRow(['', '', 'version', 'revision', '']);
      row.cells[4].append(button('Open', () => open(entry.at)));
      return row;
    },
    update: (row, entry) => {
      fillRow(row, textsOf(entry));
      row.querySelector('button').setAttribute('aria-label', `Open ${preview(entry.key)}`);
    },
  });
}

async function open(at) {
  const {revision} = listing;
  showEntry('Loading…', '', '');
  element('entry').showModal();
  try {
    const {key, value} = await callDev('entry', {at, revision});
    const escapes = key.escaped || value.escaped ? ' Bytes that are not text are shown as \\xNN.' : '';
    showEntry(`The value has ${count(value.bytes, 'byte')}, as of revision ${number(revision)}.${escapes}`, key.text, value.text);
  } catch (failure) {
    showEntry(sentence(failure.message), '', '');
  }
}

function showEntry(note, key, value) {
  show('entry-note', note);
  show('entry-key', key);
  show('entry-value', value);
}

function turnTo(bookmarks) {
  trail = bookmarks;
  return load(true);
}

element('prefix').oninput = () => turnTo(['']);
element('keys-previous').onclick = () => trail.length > 1 && turnTo(trail.slice(0, -1));
element('keys-next').onclick = () => listing.next && listing.next !== trail.at(-1) && turnTo([...trail, listing.next]);
