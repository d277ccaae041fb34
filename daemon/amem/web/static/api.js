// The daemon's API. The token lives in this tab alone.
import { remember, remembered } from "./host.js";

// No event tells of a broken config, a skill edited by hand or a busy daemon, so a visible page also asks this often.
const WAIT_SECONDS = 4;
const RETRY_MS = 1500;
let token = remembered("sessionStorage", "token");

export class Refused extends Error {
  constructor(status, { error, advice }) {
    super(`${error} ${advice}`.trim());
    this.status = status;
  }
}

function notHere() {
  const advice = "Start it with `amem run`. If it has moved to another port, `amem ui` opens it there.";
  throw new Refused(0, { error: "amem is not running at this address.", advice });
}

async function call(path, options = {}, credential = token) {
  const headers = { Authorization: `Bearer ${credential}`, "Content-Type": "application/json" };
  const response = await fetch(`/v1${path}`, { ...options, headers }).catch(notHere);
  const answer = await response.json().catch(notHere);
  if (!response.ok && answer.advice === undefined) notHere();
  if (!response.ok) throw new Refused(response.status, answer);
  return answer;
}

/** The page follows the watcher's events, so it need not ask for a scan of the disk. */
export const get = (path, params = {}) => call(`${path}?${new URLSearchParams({ fresh: false, ...params })}`);

export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });

export async function signIn(ticket) {
  try {
    ({ token } = await call("/session", { method: "POST" }, ticket));
    remember("sessionStorage", "token", token);
  } catch {
    // A spent ticket does no harm if this tab has the token already; the next call will tell.
  }
}

/** Calls `onChange` after each event, wait and break. Ends if the token is refused. */
export async function follow(onChange, onTrouble) {
  let last = null;
  for (;;) {
    try {
      const news = await call(last === null ? "/events" : `/events?after=${last}&wait=${WAIT_SECONDS}`);
      await onChange();
      last = news.last;
      // A browser opens six connections to one server, so hidden tabs must not hold on to theirs.
      while (document.hidden)
        await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
    } catch (error) {
      onTrouble(error);
      if (error.status === 401) return;
      last = null;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}
