// Talks to the endpoint, and names the true cause of a failure.

const endpoint = location.origin + location.pathname.replace(/\/$/, "");
const TIMEOUT_SECONDS = 10;

const CAUSES = {
  401: "You are not signed in (401). Reload the page to sign in.",
  403: "You are not allowed to do this (403).",
  404: "The gateway has no such endpoint now (404).",
};

async function send(path, options) {
  const headers = { Accept: "application/json", "X-Requested-With": "XMLHttpRequest", ...options.headers };
  try {
    return await fetch(endpoint + path, {
      ...options,
      headers,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
    });
  } catch (cause) {
    const late = cause.name === "TimeoutError";
    throw new Error(
      late ? `The gateway has not answered for ${TIMEOUT_SECONDS} s.` : "The gateway cannot be reached.",
      { cause },
    );
  }
}

async function bodyOf(response) {
  if (response.type === "opaqueredirect")
    throw new Error("You are not signed in any more. Reload the page to sign in.");
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new Error(
    body?.message || CAUSES[response.status] || `The gateway's answer is not Headgate's (${response.status}).`,
  );
}

const withQuery = (path, query) => `${path}?${new URLSearchParams(query)}`;

export const urlOf = (path, query) => endpoint + withQuery(path, query);

export const read = async (path, query = {}) => bodyOf(await send(withQuery(path, query), {}));

/** The fields go in the body, never in the URL, since they may hold a credential. */
export async function post(path, fields) {
  const attempt = (csrf) =>
    send(path, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...csrf },
      body: JSON.stringify(fields),
    });
  const { headers } = await read("/reports/access");
  const response = await attempt(headers);
  // Where Spring Security is set up for a single-page application, it wants the token as its cookie has it.
  const cookie = /(?:^|; )XSRF-TOKEN=([^;]+)/.exec(document.cookie);
  return bodyOf(response.status === 403 && cookie ? await attempt({ "X-XSRF-TOKEN": cookie[1] }) : response);
}
