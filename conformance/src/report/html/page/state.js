/** @import { Entry, Messages, Part } from "./data.d.ts" */
import { dotted, el, figure } from "./dom.js";

/** A group shows no more parts than this, and always those that the step changed. */
const MOST_PARTS = 24;

/** @type {Record<string, string>} */
export const MODES = {
  auto: "auto-ack",
  client: "client-ack",
  "dups-ok": "dups-ok",
  transacted: "transacted",
};

/** @param {Entry} entry */
function chip(entry) {
  const notes = [
    entry.arrives && `${entry.arrives} arrive`,
    entry.seen && "delivered before",
    entry.non_persistent && "non-persistent",
    entry.expires && "expires",
    entry.delayed && "delayed",
    entry.branch && `in ${entry.branch}`,
  ].filter(Boolean);
  const note = notes.length > 0 && el("small", "", ` ${notes.join(", ")}`);
  return el("li", `chip ${entry.arrives ?? ""}`, entry.id, note);
}

/**
 * @param {string} label
 * @param {Messages | undefined} messages
 */
function messageList(label, messages) {
  if (!messages) return null;
  const { count, oldest, newest = [] } = messages;
  const unnamed = count - oldest.length - newest.length;
  const gap = unnamed > 0 && el("li", "muted", `${figure(unnamed)} more`);
  const chips = el("ul", { "aria-label": label }, oldest.map(chip), gap, newest.map(chip));
  return el("div", "messages", el("span", "muted", label), chips);
}

/**
 * @param {string} kind
 * @param {string} text
 */
const flag = (kind, text) => el("div", `flag ${kind}`, text);

/**
 * @param {string} key
 * @param {Part} part
 * @returns {[title: string, about: string, ...details: (HTMLElement | null)[]]}
 */
function describe(key, part) {
  switch (part.kind) {
    case "store": {
      const isQueue = key === part.destination;
      const about = dotted([
        !isQueue && `topic ${part.destination}`,
        part.durable && "durable",
        part.shared && `shared as ${part.shared}`,
        part.selector && `where ${part.selector}`,
        part.no_local && "no-local",
        !part.waiting && "empty",
        !!part.waiting?.newest && part.unsure > 0 && `${figure(part.unsure)} need not arrive`,
      ]);
      const title = isQueue ? `Queue ${key}` : `Subscription ${key.replace(/^subscription /, "")}`;
      return [title, about, messageList("Queued", part.waiting)];
    }
    case "session": {
      const received = part.mode === "transacted" ? "Uncommitted receipts" : "Unacknowledged";
      const idle = part.mode === "transacted" ? "nothing uncommitted" : "nothing unacknowledged";
      const isIdle = ["client", "transacted"].includes(part.mode) && !part.received && !part.sent;
      const code = part.held?.startsWith("p") ? "completion callback" : "listener";
      return [
        `Session ${key}`,
        dotted([
          MODES[part.mode],
          `on ${part.connection}`,
          part.closed && "closed",
          isIdle && idle,
        ]),
        part.held ? flag("held", `Held inside the ${code} of ${part.held}`) : null,
        messageList(received, part.received),
        messageList("Uncommitted sends", part.sent),
        messageList("Awaiting callback", part.incomplete),
      ];
    }
    case "consumer": {
      const about = [
        `in ${part.session}`,
        `reads ${part.reads === `subscription of ${key}` ? "its subscription" : part.reads}`,
        part.selector && `where ${part.selector}`,
        part.listening && "has a listener",
      ];
      return [`Consumer ${key}`, dotted(about)];
    }
    case "connection": {
      const cause = part.broken === "cut" ? "Broken: its socket was cut" : "Broken by the crash";
      return [
        `Connection ${key}`,
        dotted([
          part.started ? "started" : "stopped",
          part.client_id && `client id ${part.client_id}`,
        ]),
        part.broken ? flag("broken", cause) : null,
      ];
    }
    case "branch":
      return [`XA branch ${key}`, dotted([part.phase, `in ${part.session}`])];
    case "task":
      return [`Call ${key}`, "", flag("pending", `Pending: ${part.call}`)];
  }
}

/**
 * The model's state, with what holds messages first.
 * @param {Map<string, Part>} state
 * @param {Set<string>} changed
 */
export function stateView(state, changed) {
  const groups = ["store", "task", "session", "branch", "consumer", "connection"].map((kind) => {
    const all = [...state].filter(([, part]) => part.kind === kind);
    const touched = all.filter(([key]) => changed.has(key));
    const shown = [...new Set([...touched, ...all])].slice(0, MOST_PARTS);
    shown.sort(([one], [other]) => one.length - other.length || (one < other ? -1 : 1));
    const items = shown.map(([key, part]) => {
      const [title, about, ...details] = describe(key, part);
      const attributes = { class: changed.has(key) ? "part changed" : "part", "data-key": key };
      return el("li", attributes, el("b", "", title), " ", el("span", "muted", about), details);
    });
    const rest = all.length - shown.length;
    if (rest > 0) items.push(el("li", "part muted", `and ${figure(rest)} more`));
    return items;
  });
  return state.size > 0 ? el("ul", "parts", ...groups) : el("p", "muted", "Nothing is open.");
}
