// Calls to the server, with the reader's token. URLs are relative, for proxies that add a prefix.

const TOKEN = "tom-graph.token";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

/** Keep a token for this tab, or none. Reloading drops all that the last reader was shown. */
export function becomeReader(token) {
  if (token) sessionStorage.setItem(TOKEN, token);
  else sessionStorage.removeItem(TOKEN);
  location.reload();
}

export async function request(path, { token = sessionStorage.getItem(TOKEN), ...options } = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  headers["X-Requested-With"] = "fetch"; // A 401 then opens no password dialogue.
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Refusal("The server does not answer.", 0);
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(problem.message ?? `The server answered ${response.status}.`, response.status);
}

export const read = async (route, options) => (await request(`api/${route}`, options)).json();

export function post(route, fields) {
  const headers = { "Content-Type": "application/json" };
  return read(route, { method: "POST", headers, body: JSON.stringify(fields) });
}
