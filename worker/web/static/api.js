// The token, what its holder is looking at, and the requests that carry it.

const KEY = "fairsettle-token";
const VIEW_KEY = "fairsettle-view";
const TIMEOUT_MS = 15_000;

/** Fires `refused` when the worker does not know the token. */
export const session = new EventTarget();

export const hasToken = () => sessionStorage.getItem(KEY) !== null;

export function keepToken(token) {
  forgetToken();
  sessionStorage.setItem(KEY, token.trim());
}

export function forgetToken() {
  for (const key of [KEY, VIEW_KEY]) sessionStorage.removeItem(key);
}

/** The view lasts as long as the token. It is not in the address, so no id gets into the browser's history. */
export const recall = () => JSON.parse(sessionStorage.getItem(VIEW_KEY)) ?? {};
export const remember = (part) => sessionStorage.setItem(VIEW_KEY, JSON.stringify({ ...recall(), ...part }));

/** Reads the JSON at a path under /v1. */
export const get = async (segments, parameters) => (await getReply(segments, parameters)).json();

/** A failure that the worker explained has its HTTP `status`. */
export async function getReply(segments, parameters = {}) {
  if (segments.some((segment) => segment === "." || segment === "..")) {
    throw new Error("a browser cannot put the id “.” or “..” in an address");
  }
  const token = sessionStorage.getItem(KEY);
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  const path = ["v1", ...segments].map(encodeURIComponent).join("/") + (query && `?${query}`);
  const response = await send(path, authorization(token));
  if (response.ok) return response;
  if (response.status === 401 && token === sessionStorage.getItem(KEY)) session.dispatchEvent(new Event("refused"));
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `the answer was HTTP ${response.status}`), { status: response.status });
}

/** What this worker says is held. It answers even while the API refuses to. */
export async function holds() {
  const { problems } = await (await send("readyz")).json();
  return problems.filter(({ reason }) => reason !== "waiting");
}

/** Paths are relative, so that the page also works under a proxy's prefix. */
const send = (path, headers) =>
  fetch(path, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
    throw new Error("the worker does not answer");
  });

function authorization(token) {
  try {
    return new Headers({ Authorization: `Bearer ${token}` });
  } catch {
    return {}; // it has characters that no header can carry, so the worker will refuse
  }
}
