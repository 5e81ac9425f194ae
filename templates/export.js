// Taking things out of the report: code and tables to the clipboard, figures to files.
const GUTTER = 18;
const PIXELS_PER_POINT = 4;

// The clipboard's newer interface is missing on plain http and in notebooks.
function copyButton(source, contentByType) {
  const copy = button("Copy", null, { className: "copy", ariaLive: "polite" });
  const fill = (event) => {
    event.preventDefault();
    for (const [type, content] of Object.entries(contentByType())) event.clipboardData.setData(type, content);
  };
  copy.onclick = () => {
    getSelection().selectAllChildren(source);
    document.addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (isCopied) getSelection().removeAllRanges();
    copy.textContent = isCopied ? "Copied" : "Selected";
    setTimeout(() => (copy.textContent = "Copy"), 2000);
  };
  return copy;
}

// As in the CSV files: a number whole, and an apostrophe before text that a spreadsheet would run.
function valueOf(cell) {
  if ("value" in cell.dataset) return Number.isFinite(parseFloat(cell.dataset.value)) ? Number(cell.dataset.value) : "";
  const text = cell.textContent;
  return /^(\s*[=+\-@]|[\t\r])/.test(text) && !/^[+-]\d+(\.\d+)?$/.test(text) ? `'${text}` : text;
}

function asTabbed(value) {
  return /[\t\n\r"]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
}

// The attributes tell Excel, LibreOffice and Google Sheets, in turn, that 007 or 1-2 is text and 1.5 a number.
function asCell(value) {
  const cell = make("td", { textContent: value });
  const attributes = typeof value === "number"
    ? { "x:num": value, sdval: value, "data-sheets-value": JSON.stringify({ 1: 3, 3: value }) }
    : { style: 'mso-number-format:"\\@"', sdnum: "1033;0;@", "data-sheets-value": JSON.stringify({ 1: 2, 2: value }) };
  if (value !== "") for (const [name, setting] of Object.entries(attributes)) cell.setAttribute(name, setting);
  return cell;
}

function cellsOf(table) {
  const rows = [...table.rows].map((row) => [...row.cells].map(valueOf));
  const markup = make("table", {}, ...rows.map((row) => make("tr", {}, ...row.map(asCell))));
  return {
    "text/plain": rows.map((row) => row.map(asTabbed).join("\t") + "\n").join(""),
    "text/html": `<meta charset="utf-8">${markup.outerHTML}`,
  };
}

// The panels as they stand on paper, whatever the screen's width, with the fonts that they need.
function wholeFigure(figure) {
  const { namespaceURI } = figure.querySelector("svg");
  const node = (tag, attributes, ...children) => {
    const element = document.createElementNS(namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const panels = [];
  let [width, top] = [0, GUTTER / 2];
  for (const row of all(".panels", figure)) {
    const drawings = all("svg:not(.narrow)", row);
    let left = GUTTER / 2;
    for (const svg of drawings) {
      const parts = all(":scope > :not(.chosen)", svg).map((part) => part.cloneNode(true));
      panels.push(node("g", { transform: `translate(${left} ${top})` }, ...parts));
      left += svg.viewBox.baseVal.width + GUTTER;
    }
    width = Math.max(width, left - GUTTER / 2);
    top += Math.max(...drawings.map((svg) => svg.viewBox.baseVal.height)) + GUTTER / 2;
  }
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const fonts = rules.filter((rule) => rule instanceof CSSFontFaceRule && rule.style.fontFamily.includes("Regreport Sans"));
  const style = [...fonts.map((rule) => rule.cssText), 'text { font-family: "Regreport Sans", sans-serif !important; }'];
  const whole = node(
    "svg",
    { width: `${width}pt`, height: `${top}pt`, viewBox: `0 0 ${width} ${top}`, "stroke-linejoin": "round" },
    node("title", {}, figure.querySelector("figcaption").textContent),
    node("style", {}, style.join("\n")),
    node("rect", { width, height: top, fill: "#fff" }),
    ...panels,
  );
  return { text: new XMLSerializer().serializeToString(whole), width, height: top };
}

async function asPng({ text, width, height }) {
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = make("canvas", { width: PIXELS_PER_POINT * width, height: PIXELS_PER_POINT * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function save(blob, download) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const toolsOf = (block) => block.querySelector(".tools") ?? block.appendChild(make("p", { className: "tools" }));

for (const code of all("pre > code")) code.after(copyButton(code, () => ({ "text/plain": code.textContent + "\n" })));
for (const table of all(".table table")) toolsOf(table.closest(".table")).prepend(copyButton(table, () => cellsOf(table)));
for (const figure of all("figure:has(.panels svg)")) {
  toolsOf(figure).append(
    button("Save PNG", async () => save(await asPng(wholeFigure(figure)), `${figure.id}.png`)),
    button("Save SVG", () => save(new Blob([wholeFigure(figure).text], { type: "image/svg+xml" }), `${figure.id}.svg`)),
  );
}
