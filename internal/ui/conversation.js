/** @param {string | undefined} time */
function when(time) {
  return time ? new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" }) : "";
}

/** @param {string[]} parts */
function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** One conversation, at one of its requests. */
class ConversationView {
  /** @type {Conversation | undefined} */
  data;
  at = 1;
  timeline = new Timeline((n) => this.pick(n));

  /** @param {(data: Conversation) => Promise<string[]>} textsOf @param {(request: number) => void} picked */
  constructor(textsOf, picked) {
    this.panels = new Panels(textsOf);
    this.picked = picked;
    this.panels.order.onchange = () => this.showRequest();
  }

  /** @param {Conversation} data @param {number} at */
  show(data, at) {
    if (data.report.source !== this.data?.report.source) {
      this.panels.opened.clear();
      this.panels.kind = undefined;
    }
    this.data = data;
    const { report } = data;
    document.title = `${report.title.slice(0, 60) || report.source} · Weir`;
    byId("title").textContent = report.title || "(no words of the user's)";
    const skipped = report.skipped_lines.map((skip) => skip.line);
    byId("about").textContent = dotted(report.format, report.model, skipped.length ? `skipped lines ${skipped.slice(0, 20).join(", ")}` : "", report.source);
    const figures = {
      Requests: report.requests.toLocaleString("en"),
      Turns: report.turns.toLocaleString("en"),
      Peak: tokens(data.frames.reduce((most, f) => Math.max(most, f.input), 0)),
      "From cache": report.input_tokens ? `${Math.round((100 * report.cache_read_tokens) / report.input_tokens)}%` : "–",
      Spent: dollars(report.dollars),
    };
    byId("figures").replaceChildren(...Object.entries(figures).map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
    this.showFindings(report);
    this.showBill(report);
    this.pick(at);
  }

  /** @param {number} n */
  pick(n) {
    this.at = Math.max(1, Math.min(Math.round(n), this.data?.frames.length ?? 1));
    this.showRequest();
    this.picked(this.at);
  }

  /** Returns the request that a key leads to, if any. @param {string} key */
  target(key) {
    const { report, frames } = /** @type {Conversation} */ (this.data);
    const marks = [...report.cut_list, ...report.cache_misses].map((mark) => mark.request).sort((a, b) => a - b);
    const leap = Math.ceil(frames.length / 20);
    /** @type {Record<string, number | undefined>} */
    const anywhere = { ArrowLeft: this.at - 1, ArrowRight: this.at + 1, "[": marks.findLast((n) => n < this.at), "]": marks.find((n) => n > this.at) };
    /** @type {Record<string, number | undefined>} */
    const onSlider = { ArrowDown: this.at - 1, ArrowUp: this.at + 1, PageDown: this.at - leap, PageUp: this.at + leap, Home: 1, End: frames.length };
    return anywhere[key] ?? (document.activeElement === this.timeline.canvas ? onSlider[key] : undefined);
  }

  showRequest() {
    const { data, at } = this;
    if (!data) return;
    const frame = data.frames[at - 1];
    byId("request").textContent = `Request ${at}: ${frame.input.toLocaleString("en")} tokens`;
    byId("facts").textContent = dotted(
      frame.reported ? `as reported, parts estimated · ${tokens(frame.cache_read)} from cache` : "estimated",
      frame.dollars ? dollars(frame.dollars) : "",
      `turn ${frame.turn}`,
      when(frame.time),
    );
    const cut = data.report.cut_list.find((c) => c.request === at);
    const miss = data.report.cache_misses.find((m) => m.request === at);
    byId("events").textContent = dotted(
      cut ? `▼ ${cut.kind}, from ${tokens(cut.from_tokens)} to ${tokens(cut.to_tokens)}` : "",
      miss ? `● ${tokens(miss.tokens)} missed the cache (${dollars(miss.dollars)}): ${miss.why}` : "",
    );
    this.showLegend(data, frame);
    this.timeline.show(data, at);
    this.panels.show(data, at);
  }

  /** Each kind is a button that shows only its items. @param {Conversation} data @param {Frame} frame */
  showLegend(data, frame) {
    const focused = byId("legend").contains(document.activeElement) && document.activeElement?.id;
    const buttons = data.kinds.flatMap((name, kind) => {
      if (!data.frames.some((f) => f.parts[kind])) return [];
      const pressed = this.panels.kind === kind;
      const onclick = () => {
        this.panels.kind = pressed ? undefined : kind;
        this.showRequest();
      };
      const size = el("span", { className: "dim" }, tokens(frame.parts[kind]));
      return el("button", { id: `kind-${kind}`, ariaPressed: `${pressed}`, onclick }, el("span", { className: `swatch k${kind}` }), name, size);
    });
    byId("legend").replaceChildren(...buttons);
    if (focused) byId(focused).focus();
  }

  /** A button that shows a request. @param {number} request @param {string} className @param {(Node | string)[]} children */
  jump(request, className, ...children) {
    const onclick = () => {
      this.pick(request);
      this.timeline.canvas.focus();
    };
    return el("button", { className, onclick, title: `Show request ${request}` }, ...children);
  }

  /** @param {Inspection} report */
  showFindings(report) {
    /** @type {(finding: Inspection["findings"][number]) => HTMLElement} */
    const row = (finding) => {
      const evidence = el("div", {});
      fill(evidence, finding.evidence, (e) => this.jump(e.request, "jump", e.text), "");
      const title = el("h3", {}, `${finding.title} (${finding.harm})`);
      return el("div", { className: "finding" }, title, evidence, el("p", { className: "dim" }, ...finding.remedy.split("`").map((part, i) => (i % 2 ? el("code", {}, part) : part))));
    };
    fill(byId("findings"), report.findings, row, "None.");
  }

  /** @param {Inspection} report */
  showBill(report) {
    /** @type {(texts: string[]) => HTMLElement[]} */
    const cells = (texts) => texts.map((text) => el("span", {}, text));
    const rows = /** @type {const} */ ([
      ["cache reads", report.cache_read_tokens, report.bill.cache_read],
      ["cache writes", report.cache_write_tokens, report.bill.cache_write],
      ["uncached input", report.input_tokens - report.cache_read_tokens - report.cache_write_tokens, report.bill.input],
      ["output", report.output_tokens, report.bill.output],
    ]).map(([name, size, price]) => {
      const share = el("span", { className: "share" });
      share.style.width = `${(100 * price) / (report.dollars || 1)}%`;
      return el("div", { className: "line" }, ...cells([name, tokens(size), dollars(price)]), share);
    });
    const note = dotted(
      report.input_tokens ? "Reported tokens at list prices" : "The log reports no usage",
      report.unpriced_models ? `no price is known for ${report.unpriced_models.join(", ")}` : "",
      report.guessed_prices ? `priced as its nearest relative: ${report.guessed_prices.join(", ")}` : "",
    );
    byId("bill").replaceChildren(...rows, el("p", { className: "dim" }, note));
    /** @type {(miss: Inspection["cache_misses"][number]) => HTMLElement} */
    const row = (m) => this.jump(m.request, "jump line", ...cells([`request ${m.request}`, tokens(m.tokens), dollars(m.dollars), m.why]));
    fill(byId("misses"), report.cache_misses, row, "None.");
  }
}
