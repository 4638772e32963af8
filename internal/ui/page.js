/** The conversation of a saved page, which has no server. */
const saved = /** @type {Conversation | null} */ (embedded());
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const place = () => new URLSearchParams(location.hash.slice(1));
const view = new ConversationView(textsOf, remember);
/** Counts changes of place, so that a slow answer can't overwrite a later one. */
let visit = 0;
let listed = "";
let typing = 0;
let noting = 0;

/** @param {Conversation} data */
async function textsOf(data) {
  data.texts ??= /** @type {string[]} */ (await ask("texts", { log: data.report.source, version: data.version }));
  return data.texts;
}

/** Puts the request in the address, at a pace that browsers allow. @param {number} at */
function remember(at) {
  const latest = at === view.data?.frames.length;
  byId("live").hidden = !latest || saved !== null;
  const next = place();
  if (latest && !saved) next.delete("at");
  else next.set("at", `${at}`);
  clearTimeout(noting);
  noting = setTimeout(() => history.replaceState(null, "", `#${next}`), 300);
}

/** @param {Overview} o */
function listRow(o) {
  const to = new URLSearchParams({ log: o.source, ...(o.quote && { q: searchBox.value }) });
  const below = o.quote ? marked(o.quote, patternOf(searchBox.value), 40) : [dotted(o.format, o.model, o.source)];
  const name = el("span", { className: "clip" }, o.title || "(no words of the user's)", el("small", { className: "dim clip" }, ...below));
  const cells = [when(o.updated), o.requests.toLocaleString("en"), `${o.cuts}`, o.peak_tokens ? tokens(o.peak_tokens) : "–", dollars(o.dollars)];
  return el("a", { className: "row", href: `#${to}`, id: `log-${o.source}` }, name, ...cells.map((text) => el("span", {}, text)));
}

/** @param {() => boolean} current says whether the page is still where it was */
async function refreshList(current) {
  const q = searchBox.value.trim();
  if (q && listed) return; // a search reads every log, so it isn't repeated
  if (!listed) byId("list-note").textContent = q ? "Searching…" : "Reading the logs…";
  const listing = /** @type {Listing} */ (await (q ? ask("search", { q }) : ask("conversations")));
  if (!current()) return;
  if (listed !== JSON.stringify(listing)) {
    listed = JSON.stringify(listing);
    const focused = document.activeElement?.id ?? "";
    const none = "None yet. Run an agent here, with or without “weir wrap”, and it will appear; “weir ui --all” lists every project.";
    byId("list-note").textContent = listing.rows.length || q ? `${count(listing.rows.length, "conversation")}${q ? " with these words" : ""}` : none;
    fill(byId("rows"), listing.rows, listRow, "");
    document.getElementById(focused)?.focus();
  }
  if (listing.trouble) throw new Error(listing.trouble);
}

/** @param {string} log @param {() => boolean} current */
async function refreshConversation(log, current) {
  const old = byId("conversation").hidden ? undefined : view.data;
  const data = saved ?? /** @type {Conversation | null} */ (await ask("conversation", { log, version: old?.version ?? "" }));
  if (data && view.panels.pattern) await textsOf(data);
  if (!data || !current()) return;
  const held = old && view.at < old.frames.length ? view.at : 0;
  byId("conversation").hidden = false;
  view.show(data, (old ? held : Number(place().get("at"))) || data.report.window.request);
  if (!old && document.activeElement !== searchBox) view.timeline.canvas.focus({ preventScroll: true });
}

/** Shows the place in the address, and keeps it up to date until the next change. */
async function follow() {
  const mine = ++visit;
  const current = () => mine === visit;
  const log = place().get("log") ?? "";
  listed = "";
  do {
    const began = performance.now();
    try {
      if (!document.hidden || saved) await (log || saved ? refreshConversation(log, current) : refreshList(current));
      byId("trouble").textContent = "";
    } catch (error) {
      if (current()) byId("trouble").textContent = /** @type {Error} */ (error).message;
    }
    // A large log that keeps changing must not take all of the machine.
    await new Promise((resume) => setTimeout(resume, Math.max(1000, 4 * (performance.now() - began))));
  } while (current() && !saved);
}

function arrive() {
  const listing = !saved && !place().has("log");
  clearTimeout(noting);
  searchBox.value = place().get("q") ?? "";
  searchBox.placeholder = listing ? "Search every conversation" : "Search this conversation";
  view.panels.pattern = searchBox.value ? patternOf(searchBox.value) : undefined;
  byId("list").hidden = !listing;
  byId("conversation").hidden = byId("live").hidden = true;
  document.title = "Weir";
  follow();
}

async function search() {
  if (!byId("list").hidden) return follow();
  if (view.data) await textsOf(view.data);
  view.panels.pattern = searchBox.value.trim() ? patternOf(searchBox.value) : undefined;
  view.showRequest();
}

searchBox.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, 200);
};

searchBox.onkeyup = (event) => {
  const first = document.querySelector("main > :not([hidden]) :is(summary, a.row)");
  if (event.key === "Enter" && first instanceof HTMLElement) first.focus();
};

document.onkeydown = (event) => {
  const inField = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (inField || event.ctrlKey || event.metaKey) return;
  if (event.altKey && event.key.startsWith("Arrow")) return; // the browser's back and forward
  const request = byId("conversation").hidden ? undefined : view.target(event.key);
  if (event.key === "/") searchBox.focus();
  else if (request !== undefined) view.pick(request);
  else return;
  event.preventDefault();
};

window.onhashchange = arrive;
arrive();
