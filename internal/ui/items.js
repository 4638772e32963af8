/**
 * Fills a box with the first rows of a list, and a button for the next.
 * @template T
 * @param {HTMLElement} box @param {T[]} list @param {(entry: T) => HTMLElement} row @param {string} empty
 */
function fill(box, list, row, empty) {
  const batch = 40;
  /** @param {number} from */
  const add = (from) => {
    const rows = list.slice(from, from + batch).map(row);
    box.append(...rows);
    if (from + batch < list.length) {
      const more = el("button", {}, `Show more of the other ${(list.length - from - batch).toLocaleString("en")}`);
      more.onclick = () => {
        more.remove();
        const [first] = add(from + batch);
        (first.querySelector("summary") ?? first).focus();
      };
      box.append(more);
    }
    return rows;
  };
  box.replaceChildren(list.length ? "" : el("p", { className: "dim" }, empty));
  add(0);
}

/** Matches words whatever their case and spacing. @param {string} words */
function patternOf(words) {
  const escaped = words.normalize().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(escaped.trim().split(/\s+/).join("\\s*"), "i");
}

/**
 * Returns text with its first match marked, from a little before that if lead is given.
 * @param {string} text @param {RegExp | undefined} pattern @param {number} [lead]
 */
function marked(text, pattern, lead) {
  const match = pattern?.exec(text);
  if (!match) return [text];
  const end = match.index + match[0].length;
  const from = lead ? Math.max(0, match.index - lead) : 0;
  const rest = lead ? text.slice(end, end + 200) : text.slice(end);
  return [(from ? "…" : "") + text.slice(from, match.index), el("mark", {}, match[0]), rest];
}

/** What one request held, beside what it had lost. */
class Panels {
  order = /** @type {HTMLSelectElement} */ (byId("order"));
  /** The items whose text is showing, which stay open as the request changes. @type {Set<number>} */
  opened = new Set();
  /** @type {number | undefined} */
  kind;
  /** @type {RegExp | undefined} */
  pattern;

  /** @param {(data: Conversation) => Promise<string[]>} textsOf */
  constructor(textsOf) {
    this.textsOf = textsOf;
  }

  /** The texts must be loaded if there is a pattern. @param {Conversation} data @param {number} at */
  show(data, at) {
    const { items, texts } = data;
    const { pattern } = this;
    const wanted = [...items.keys()].filter(
      (i) => (this.kind ?? items[i].kind) === items[i].kind && (!pattern || pattern.test(texts?.[i] ?? "") || pattern.test(items[i].name)),
    );
    if (this.order.value !== "oldest") wanted.reverse();
    if (this.order.value === "heaviest") wanted.sort((a, b) => items[b].size - items[a].size);
    /** @type {(i: number) => boolean} */
    const held = (i) => items[i].spans.some(([first, last]) => first <= at && at <= last);
    const past = wanted.filter((i) => items[i].before <= at);
    const later = pattern && wanted.length > past.length ? `; ${wanted.length - past.length} later` : "";
    const narrowed = pattern || this.kind !== undefined;

    for (const [id, list, empty] of /** @type {const} */ ([
      ["seen", past.filter(held), narrowed ? "Nothing here matches." : "The log holds none of it."],
      ["left", past.filter((i) => !held(i)), narrowed ? "Nothing here matches." : "Nothing: the model had the whole history."],
    ])) {
      const size = list.reduce((sum, i) => sum + items[i].size, 0) * data.frames[at - 1].scale;
      byId(`${id}-sum`).textContent = `${count(list.length, "item")}, about ${tokens(size)} tokens${id === "seen" ? later : ""}`;
      const focused = byId(id).contains(document.activeElement) && document.activeElement?.id;
      const { scrollTop } = byId(id);
      fill(byId(id), list, (i) => this.row(data, at, i), empty);
      byId(id).scrollTop = scrollTop;
      if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    }
  }

  /** @param {Conversation} data @param {number} at @param {number} i */
  row(data, at, i) {
    const item = data.items[i];
    const text = data.texts?.[i] ?? "";
    const span = item.spans.findLast(([first]) => first <= at);
    const seen = !span ? "never sent" : span[1] < at ? `until ${span[1]}` : `from ${item.before}`;
    const name = this.pattern?.test(text) ? marked(text, this.pattern, 24) : marked(item.name, this.pattern);
    const details = el(
      "details",
      { open: this.opened.has(i) },
      el(
        "summary",
        { id: `item-${i}`, title: item.name },
        el("span", { className: `swatch k${item.kind}` }),
        el("span", { className: "dim clip" }, data.kinds[item.kind]),
        el("bdi", { className: item.failed ? "clip failed" : "clip", dir: "ltr" }, ...name),
        el("span", { className: "dim" }, seen),
        el("span", {}, tokens(item.size * data.frames[at - 1].scale)),
      ),
    );
    details.ontoggle = async () => {
      this.opened[details.open ? "add" : "delete"](i);
      const whole = (await this.textsOf(data))[i] || "(The log holds no text for this.)";
      details.querySelector("pre")?.remove();
      if (details.open) details.append(el("pre", {}, ...marked(whole, this.pattern)));
    };
    return details;
  }
}
