// Choosing a row of the data: by its point, by its line in a table, or by its id. A row is its place in `rowIds`.
const rowIds = embedded("row-ids") ?? [];
const rowValues = embedded("row-values") ?? { heads: [], rows: [] };
const plots = all("[data-rows] svg");
const dotsByPlot = new Map();
const card = make("aside", { className: "chosen-row", ariaLabel: "The chosen row", ariaLive: "polite" });

// The dots of a panel are a few paths, so they are known by their coordinates. A matrix has several for each row.
function dotsOf(svg) {
  if (!dotsByPlot.has(svg)) {
    const rows = svg.parentNode.dataset.rows.split(",").map(Number);
    const places = all("g path", svg).flatMap((path) => [...path.getAttribute("d").matchAll(/M ([-\d.]+) ([-\d.]+)/g)]);
    const each = places.length / rows.length;
    dotsByPlot.set(svg, places.map(([, x, y], index) => ({ x, y, row: rows[Math.floor(index / each)] })));
  }
  return dotsByPlot.get(svg);
}

function rowAt(svg, event) {
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  let [row, nearest] = [null, event.pointerType === "touch" ? 12 : 7];
  for (const dot of dotsOf(svg)) {
    const distance = Math.hypot(dot.x - at.x, dot.y - at.y);
    if (distance < nearest) [row, nearest] = [dot.row, distance];
  }
  return row;
}

function ring({ x, y }) {
  const circle = document.createElementNS(plots[0].namespaceURI, "circle");
  for (const [name, value] of Object.entries({ class: "chosen", cx: x, cy: y, r: 4.5 })) circle.setAttribute(name, value);
  return circle;
}

// null chooses none.
function chooseRow(row) {
  all("circle.chosen").forEach((circle) => circle.remove());
  for (const line of all("tr[data-row]")) line.classList.toggle("chosen", Number(line.dataset.row) === row);
  if (row === null) return card.replaceChildren();
  for (const svg of plots) svg.append(...dotsOf(svg).filter((dot) => dot.row === row).map(ring));
  const pairs = (rowValues.rows[row] ?? []).flatMap((value, at) => [
    make("dt", { textContent: rowValues.heads[at] }),
    make("dd", { textContent: value }),
  ]);
  const clear = button("Clear", () => chooseRow(null));
  card.replaceChildren(make("p", {}, make("b", { textContent: rowIds[row] }), clear), make("dl", {}, ...pairs));
}

function offerPoints() {
  const tip = document.body.appendChild(make("div", { className: "tip", role: "tooltip", hidden: true }));
  const hide = () => (tip.hidden = true);
  addEventListener("scroll", hide, { passive: true });
  for (const svg of plots) {
    svg.onclick = (event) => chooseRow(rowAt(svg, event));
    svg.onpointerleave = hide;
    svg.onpointermove = (event) => {
      const row = rowAt(svg, event);
      tip.hidden = row === null;
      svg.style.cursor = tip.hidden ? "" : "pointer";
      if (tip.hidden) return;
      tip.textContent = rowIds[row];
      tip.style.left = `${Math.max(0, Math.min(event.clientX + 10, innerWidth - tip.offsetWidth - 20))}px`;
      tip.style.top = `${event.clientY - tip.offsetHeight - 8}px`;
    };
  }
}

function offerLine(line) {
  const [head] = line.cells;
  head.replaceChildren(button(head.textContent, null, { title: "Mark this row in the plots" }));
  line.onclick = () => chooseRow(line.classList.contains("chosen") ? null : Number(line.dataset.row));
}

function offerFinding(nav) {
  const field = make("input", { type: "search", autocomplete: "off", ariaKeyShortcuts: "/" });
  const [hints, answer] = [make("datalist", { id: "row-hints" }), make("output")];
  const form = make("form", { role: "search" }, make("label", {}, "Find a row by its id", field), hints, answer);
  const opener = document.querySelector("button.contents");
  field.setAttribute("list", hints.id);
  field.onfocus = () => hints.firstChild || rowIds.forEach((value) => hints.append(make("option", { value })));
  form.onsubmit = (event) => {
    event.preventDefault();
    const id = field.value.trim();
    const row = rowIds.includes(id) ? rowIds.indexOf(id) : rowIds.findIndex((each) => each.toLowerCase() === id.toLowerCase());
    answer.value = row < 0 && id ? "No plot or table shows that row." : "";
    chooseRow(row < 0 ? null : row);
    if (row < 0) return;
    opener.ariaExpanded = "false";
    const marks = all(".chosen").filter((mark) => mark.getBoundingClientRect().width);
    (marks.find((mark) => mark.getBoundingClientRect().top > 0) ?? marks[0])?.scrollIntoView({ block: "center" });
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === field) return;
    event.preventDefault();
    opener.ariaExpanded = "true";
    field.select();
    field.focus();
  });
  nav.append(form);
}

document.body.append(card);
offerPoints();
all("tr[data-row]").forEach(offerLine);
if (rowValues.heads.length) all("nav").slice(0, 1).forEach(offerFinding);
addEventListener("keydown", ({ key }) => key === "Escape" && chooseRow(null));
