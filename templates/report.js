// Conveniences only: the report reads fully without them.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function followReader() {
  const links = all("nav a[href^='#']").filter((link) => document.getElementById(link.hash.slice(1)));
  const top = (link) => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top;
  const mark = () => {
    const atEnd = scrollY > 0 && innerHeight + scrollY >= document.documentElement.scrollHeight - 2;
    const current = atEnd ? links.at(-1) : links.findLast((link) => top(link) < 80) ?? links[0];
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
}

function offerCopy(pre) {
  const button = make("button", { type: "button", className: "copy", textContent: "Copy", ariaLive: "polite" });
  const code = pre.querySelector("code");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent + "\n");
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  };
  pre.append(button);
}

// A head sorts up, then down, then back to the report's own order. Blanks stay last.
function offerSorting(table) {
  const body = table.tBodies[0];
  const original = [...body.rows];
  const heads = all("thead th", table);
  const collator = new Intl.Collator("en", { numeric: true });
  heads.forEach((head, column) => {
    if (!head.textContent) return;
    const numeric = head.classList.contains("n");
    const key = (row) => (numeric ? parseFloat(row.cells[column].dataset.value) : row.cells[column].textContent);
    const compare = numeric ? (a, b) => a - b : collator.compare;
    const button = make("button", { type: "button", title: "Sort", textContent: head.textContent });
    button.onclick = () => {
      const order = { ascending: "descending", descending: null, none: "ascending" }[head.ariaSort ?? "none"];
      const sign = order === "ascending" ? 1 : -1;
      for (const other of heads) other.ariaSort = other === head ? order : null;
      const byKey = (a, b) => Number.isNaN(key(a)) - Number.isNaN(key(b)) || sign * compare(key(a), key(b)) || 0;
      body.append(...(order ? [...original].sort(byKey) : original));
    };
    head.replaceChildren(button);
  });
}

// The dots of a panel are a few paths, so the nearest is found from their coordinates.
function nameDots() {
  const ids = JSON.parse(document.getElementById("row-ids").textContent);
  const tip = document.body.appendChild(make("div", { className: "tip", role: "tooltip", hidden: true }));
  const hide = () => (tip.hidden = true);
  addEventListener("scroll", hide, { passive: true });
  for (const svg of all("[data-rows] svg")) {
    let dots;
    const show = (event) => {
      dots ??= all("g path", svg).flatMap((path) => [...path.getAttribute("d").matchAll(/M ([-\d.]+) ([-\d.]+)/g)]);
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
      const distances = dots.map(([, x, y]) => Math.hypot(x - at.x, y - at.y));
      const nearest = distances.reduce((best, distance, index) => (distance < distances[best] ? index : best), 0);
      tip.hidden = !(distances[nearest] < 7);
      if (tip.hidden) return;
      tip.textContent = ids[svg.parentNode.dataset.rows.split(",")[nearest]];
      tip.style.left = `${Math.max(0, Math.min(event.clientX + 10, innerWidth - tip.offsetWidth - 20))}px`;
      tip.style.top = `${event.clientY - tip.offsetHeight - 8}px`;
    };
    svg.onpointermove = svg.onpointerdown = show;
    svg.onpointerleave = (event) => event.pointerType === "mouse" && hide();
  }
}

followReader();
all("pre:has(code)").forEach(offerCopy);
all("table:has(thead):has(tbody tr:nth-child(6))").forEach(offerSorting);
nameDots();
