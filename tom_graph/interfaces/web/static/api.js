// Calls to the server, with the reader's token. URLs are relative, for proxies that add a prefix.

const TOKEN = "tom-graph.token";

export class Refusal extends Error {
  /** `status` is 0 if no answer came. */
  constructor({ message, field, where }, status) {
    super(message);
    Object.assign(this, { field, where, status });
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
  const response = await fetch(path, { ...options, headers }).catch(unanswered);
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = `The server answered ${response.status}.`;
  throw new Refusal({ message, ...problem }, response.status);
}

/** A body can break off too. */
export function unanswered() {
  throw new Refusal({ message: "The server does not answer." }, 0);
}

export const read = async (route, options) =>
  (await request(`api/${route}`, options)).json().catch(unanswered);

/** The options of a request that sends some fields. */
export const sending = (fields, accept = "application/json") => ({
  method: "POST",
  headers: { "Content-Type": "application/json", Accept: accept },
  body: JSON.stringify(fields),
});

export const post = (route, fields) => read(route, sending(fields));
