// Conveniences only: the report reads fully without them.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const button = (textContent, onclick, more) => make("button", { type: "button", textContent, onclick, ...more });
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

{% include "reading.js" %}
{% include "rows.js" %}
{% include "export.js" %}
{% include "links.js" %}
