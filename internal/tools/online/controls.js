// @ts-check
// Lists what can be clicked or typed in, each with a selector.
[...document.querySelectorAll("a[href], button, input, textarea, select, [role=button]")]
  .filter((element) => element.getClientRects().length > 0)
  .slice(0, 80)
  .map((/** @type {Element} */ element, /** @type {number} */ i) => {
    element.setAttribute("data-w", String(i));
    const label = ["aria-label", "placeholder", "name", "value"].map((name) => element.getAttribute(name)).find(Boolean);
    return `[data-w="${i}"] ${element.localName} ${(element.textContent?.trim() || label || "").replace(/\s+/g, " ").slice(0, 60)}`;
  })
  .join("\n");
