// Calls to the server. Each has a deadline, since a frozen server accepts connections and never answers.

const PATIENCE_MILLIS = 3000;

let token = '';

/** The server answered, but with an error. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** No answer came. */
export class Silence extends Error {}

async function exchange(path, options, patience) {
  try {
    const response = await fetch(path, {...options, signal: AbortSignal.timeout(patience)});
    return {response, text: await response.text()};
  } catch (failure) {
    throw new Silence(failure instanceof TypeError ? 'the connection failed' : `no answer came in ${patience / 1000} s`);
  }
}

/** The answer, parsed if it is JSON. */
export async function call(path, {method = 'GET', query, patience = PATIENCE_MILLIS} = {}) {
  const url = query ? `${path}?${new URLSearchParams(query)}` : path;
  const {response, text} = await exchange(url, {method, headers: token ? {authorization: token} : {}}, patience);
  if (!response.ok) throw new Refusal(response.status, text.trim());
  return response.headers.get('content-type').includes('json') ? JSON.parse(text) : text;
}

/** Calls one of the development cluster's own paths. It waits longer than the server does, to hear its reason. */
export const callDev = (name, query) => call(`dev/${name}`, {method: 'POST', query, patience: 2 * PATIENCE_MILLIS});

export async function signIn(name, password) {
  const options = {method: 'POST', body: JSON.stringify({name, password})};
  const answer = JSON.parse((await exchange('v3/auth/authenticate', options, 5 * PATIENCE_MILLIS)).text);
  if (!answer.token) throw new Error(answer.message);
  token = answer.token;
}
