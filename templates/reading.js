// Getting about: the contents, and the order of a table's rows.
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

// Where there is no room for the sidebar, a button that stays in view opens it.
function offerContents(nav) {
  const opener = button("Contents", () => show(opener.ariaExpanded !== "true"), { className: "contents" });
  const show = (isOpen) => (opener.ariaExpanded = String(isOpen));
  nav.before(opener);
  show(false);
  addEventListener("click", ({ target }) => target === opener || target.closest("nav form") || show(false));
  addEventListener("keydown", ({ key }) => key === "Escape" && show(false));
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
    const sort = () => {
      const order = { ascending: "descending", descending: null, none: "ascending" }[head.ariaSort ?? "none"];
      const sign = order === "ascending" ? 1 : -1;
      for (const other of heads) other.ariaSort = other === head ? order : null;
      const byKey = (a, b) => Number.isNaN(key(a)) - Number.isNaN(key(b)) || sign * compare(key(a), key(b)) || 0;
      body.append(...(order ? [...original].sort(byKey) : original));
    };
    head.replaceChildren(button(head.textContent, sort, { title: "Sort" }));
  });
}

followReader();
all("nav").forEach(offerContents);
all("table:has(thead):has(tbody tr:nth-child(6))").forEach(offerSorting);
