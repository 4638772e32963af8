/**
 * Makes an element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} id of an element that the page has */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @returns {unknown} the data that the page was rendered with, or null */
function embedded() {
  return JSON.parse(byId("embedded").textContent ?? "null");
}

/**
 * Asks the page's own server, and throws what it says on failure.
 * @param {string} name
 * @param {Record<string, string>} [query]
 * @returns {Promise<unknown>}
 */
async function ask(name, query) {
  const response = await fetch(`/api/${name}?${new URLSearchParams(query)}`).catch(() => {
    throw new Error("Weir isn't answering. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {number} n */
function tokens(n) {
  if (n >= 999_500) return `${(n / 1e6).toFixed(1)}M`;
  if (n >= 9950) return `${Math.round(n / 1e3)}k`;
  return n >= 1000 ? `${(n / 1e3).toFixed(1)}k` : `${Math.round(n)}`;
}

/** @param {number} amount which is 0 where the price is unknown */
function dollars(amount) {
  return amount ? `$${amount.toFixed(amount < 0.01 ? 4 : 2)}` : "–";
}

/** @param {number} n @param {string} noun */
function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}
