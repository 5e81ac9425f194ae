// Links to other files. The page fetches nothing, so its own address must tell whether they are near.
// Each link names the folder that it needs around the page: "own", "run" or "history".
function showLinks(needs) {
  for (const link of all(`a[data-needs=${needs}]`)) Object.assign(link, { href: link.dataset.path, hidden: false });
}

// A folder of the user's choosing looks like any other, so there the reader has to say.
function offerOwnLinks(place) {
  const key = `regreport ${location.pathname}`;
  const offer = button("Show links to the files beside this one", null, {
    title: "They work only while this file is in the folder that it was written to",
  });
  const accept = () => (showLinks("own"), offer.remove());
  offer.onclick = accept;
  place.append(offer);
  try {
    if (sessionStorage.getItem(key)) accept();
    offer.addEventListener("click", () => sessionStorage.setItem(key, "shown"));
  } catch {
    // Where storage is barred, the reader is asked on each visit.
  }
}

function offerLinks({ history, run, within }) {
  const decoded = (name) => new URLSearchParams(`name=${name.replace(/[+&]/g, encodeURIComponent)}`).get("name");
  const path = location.pathname.split("/").map(decoded);
  const isInPlace = path.splice(-within.length).join("/") === within.join("/");
  const isKept = isInPlace && path.at(-1)?.replace(/-\d+$/, "") === run;
  if (isKept && path.at(-2)?.normalize() === history.normalize()) showLinks("history");
  if (isKept || (isInPlace && within.length > 1)) ["run", "own"].forEach(showLinks);
  else if (location.protocol !== "about:" && all("a[data-needs=own]").length) all(".related").forEach(offerOwnLinks);
}

// Only the index knows in which folder a run is kept, so a link to a baseline passes through it.
function forwardToRun() {
  const link = document.getElementById(location.hash.slice(1));
  if (link?.matches(".table a[href]")) location.replace(link.href);
}

if (embedded("whereabouts")) offerLinks(embedded("whereabouts"));
forwardToRun();
