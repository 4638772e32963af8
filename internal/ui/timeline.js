/** The stacked chart of every request's window. */
class Timeline {
  canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  margin = { left: 42, top: 22, bottom: 20, right: 4 };
  /** @type {Conversation | undefined} */
  data;
  at = 1;

  /** @param {(request: number) => void} pick */
  constructor(pick) {
    const tip = byId("tip");
    this.canvas.onpointerdown = (event) => pick(this.requestAt(event.offsetX));
    this.canvas.onpointermove = (event) => {
      const n = this.requestAt(event.offsetX);
      if (event.buttons) pick(n);
      tip.textContent = `request ${n}: ${tokens(this.data?.frames[n - 1].input ?? 0)}`;
      tip.hidden = false;
      tip.style.left = `${Math.min(event.offsetX + 12, this.canvas.clientWidth - tip.offsetWidth)}px`;
    };
    this.canvas.onpointerleave = () => {
      tip.hidden = true;
    };
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
  }

  get width() {
    return this.canvas.clientWidth - this.margin.left - this.margin.right;
  }

  /** @param {number} x */
  requestAt(x) {
    const n = this.data?.frames.length ?? 1;
    return Math.max(1, Math.min(n, Math.ceil(((x - this.margin.left) / this.width) * n)));
  }

  /** @param {Conversation} data @param {number} at */
  show(data, at) {
    Object.assign(this, { data, at });
    this.canvas.ariaValueMax = `${data.frames.length}`;
    this.canvas.ariaValueNow = `${at}`;
    this.canvas.ariaValueText = `request ${at}, ${tokens(data.frames[at - 1].input)} tokens`;
    this.draw();
  }

  /** Resolves a colour of the style sheet, which depends on the scheme. @param {string} value */
  colour(value, className = "") {
    const probe = el("span", { className });
    probe.style.color = value;
    document.body.append(probe);
    const { color } = getComputedStyle(probe);
    probe.remove();
    return color;
  }

  draw() {
    const { canvas, data, margin, width } = this;
    const pen = canvas.getContext("2d");
    if (!data || !pen || width <= 0) return;
    const ratio = devicePixelRatio;
    canvas.width = canvas.clientWidth * ratio;
    canvas.height = canvas.clientHeight * ratio;
    pen.scale(ratio, ratio);
    pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;

    const n = data.frames.length;
    const floor = canvas.clientHeight - margin.bottom;
    const peak = data.frames.reduce((most, f) => Math.max(most, f.input), 1);
    /** @type {(request: number) => number} */
    const x = (request) => margin.left + ((request - 0.5) / n) * width;
    /** @type {(size: number) => number} */
    const y = (size) => floor - (size / peak) * (floor - margin.top);
    const [dim, line, text, bad] = ["dim", "line", "text", "bad"].map((name) => this.colour(`var(--${name})`));

    pen.textAlign = "right";
    for (let size = 0; size <= peak; size += roundStep(peak / 5)) {
      pen.fillStyle = line;
      pen.fillRect(margin.left, Math.round(y(size)), width, 1);
      pen.fillStyle = dim;
      pen.fillText(tokens(size), margin.left - 6, y(size) + 4);
    }
    pen.textAlign = "center";
    const every = roundStep(n / (width / 90));
    for (let request = every; request <= n; request += every) {
      pen.fillText(`${request}`, Math.min(x(request), canvas.clientWidth - 16), floor + 15);
    }
    this.drawBars(pen, data, y);

    pen.fillStyle = bad;
    for (const miss of data.report.cache_misses) pen.fillText("●", x(miss.request), 19);
    pen.fillStyle = text;
    for (const cut of data.report.cut_list) pen.fillText("▼", x(cut.request), 9);
    pen.fillRect(x(this.at) - 1, margin.top, 2, floor - margin.top + 4);
  }

  /**
   * Where requests share a pixel, it shows the largest.
   * @param {CanvasRenderingContext2D} pen @param {Conversation} data @param {(size: number) => number} y
   */
  drawBars(pen, { frames, kinds }, y) {
    const colours = kinds.map((_, kind) => this.colour("var(--kind)", `k${kind}`));
    const columns = Math.min(frames.length, Math.floor(this.width));
    const gap = this.width / columns >= 6 ? 1 : 0;
    /** @type {(column: number) => number} */
    const edge = (column) => Math.round(this.margin.left + (column / columns) * this.width);
    for (let column = 0; column < columns; column++) {
      const [from, to] = [column, column + 1].map((c) => Math.floor((c * frames.length) / columns));
      const frame = frames.slice(from, to).reduce((a, b) => (b.input > a.input ? b : a));
      let below = 0;
      frame.parts.forEach((size, kind) => {
        const [top, bottom] = [Math.round(y(below + size)), Math.round(y(below))];
        pen.fillStyle = colours[kind];
        pen.fillRect(edge(column), top, edge(column + 1) - edge(column) - gap, bottom - top);
        below += size;
      });
    }
  }
}

/** The next of 1, 2, 5, 10, 20 and so on. @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((m) => m * power >= least) ?? 10);
}
