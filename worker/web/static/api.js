// The token, and the requests that carry it.

const KEY = "fairsettle-token";
const TIMEOUT_MS = 15_000;

export class Refused extends Error {}

export const hasToken = () => sessionStorage.getItem(KEY) !== null;
export const keepToken = (token) => sessionStorage.setItem(KEY, token.trim());
export const forgetToken = () => sessionStorage.removeItem(KEY);

/** Paths are relative, so that the page also works under a proxy's prefix. */
export async function get(...segments) {
  if (segments.some((segment) => segment === "." || segment === "..")) {
    throw new Error("a browser cannot put the id “.” or “..” in an address");
  }
  const response = await fetch(["v1", ...segments].map(encodeURIComponent).join("/"), {
    headers: authorization(),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("the worker does not answer");
  });
  if (response.status === 401) throw new Refused();
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `the answer was HTTP ${response.status}`);
}

function authorization() {
  try {
    return new Headers({ Authorization: `Bearer ${sessionStorage.getItem(KEY)}` });
  } catch {
    throw new Refused(); // it has characters that no header can carry
  }
}
