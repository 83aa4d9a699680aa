"use strict";

// The address holds all that the reader has chosen, as #PLACE?q=WORDS&kind=KIND, and `show` draws
// the page from it. So a reload, Back and a pasted link all take the same way.

// Further matches are marked as they come near the screen.
const MARKED_AT_ONCE = 50;
const MOST_NAMED = 12;
// What a search looks at. The manifest around a change is not what changed.
const SEARCHED = ".text:not(.context .text)";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/**
 * @param {string} selector
 * @param {ParentNode} root
 */
const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
/** @param {string | undefined} list */
const itemsOf = (list) => list?.split(" ") ?? [];

const search = /** @type {HTMLInputElement} */ (byId("search"));
const filters = /** @type {HTMLSelectElement[]} */ (["status", "kind", "origin"].map(byId));
const branches = all("nav a");
const notes = all(".alert, .edit");
const sections = all("section").map((element) => ({
  element,
  heading: all(".heading", element)[0],
  cards: all(".resource", element).map((card) => {
    const [names] = all(".names", card);
    return { card, names, title: names?.textContent, members: names ? all(".members li", card) : [card] };
  }),
}));
/** @typedef {(typeof sections)[0]["cards"][0]} Card */
/** @typedef {{ words: string[], apps: Set<string | undefined> | null }} Choice */

/** @param {HTMLElement[]} members */
const countResources = (members) => new Set(members.flatMap((member) => member.dataset.resource ?? [])).size;
const total = countResources(all("[data-resource]"));

// Searching

/** @type {Map<Element, string>} */
const texts = new Map();
/** @param {HTMLElement} element */
function textOf(element) {
  const parts = () => all(SEARCHED, element).map((part) => part.textContent);
  const text = texts.get(element) ?? parts().join("\n").toLowerCase();
  texts.set(element, text);
  return text;
}

/** @param {HTMLElement} member */
const nameOf = (member) => member.querySelector(".name")?.textContent ?? "";
/** @param {string} word */
const stepsOf = (word) => word.split("/").filter(Boolean);

/**
 * Findings spell a resource as Kind/name, and the JSON as group/Kind/namespace/name.
 * @param {HTMLElement} member
 * @param {string} word
 */
function isCalled(member, word) {
  if (nameOf(member).toLowerCase().includes(word)) return true;
  const id = member.dataset.name?.toLowerCase();
  if (!id || stepsOf(word).length === 0) return false;
  const [, kind, namespace, name] = id.split("/");
  return id === word || `${kind}/${name}`.includes(word) || `${kind}/${namespace}/${name}`.includes(word);
}

/**
 * A match can span the elements that set off the changed words.
 * @param {HTMLElement} element
 * @param {RegExp} pattern
 */
function markIn(element, pattern) {
  const found = [...element.textContent.matchAll(pattern)];
  if (found.length === 0) return false;
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  let start = 0;
  for (const node of nodes) {
    const { data } = node;
    const pieces = document.createDocumentFragment();
    let copied = 0;
    for (const match of found) {
      const from = Math.max(match.index - start, 0);
      const to = Math.min(match.index + match[0].length - start, data.length);
      if (from >= to) continue;
      const mark = document.createElement("mark");
      mark.textContent = data.slice(from, to);
      pieces.append(data.slice(copied, from), mark);
      copied = to;
    }
    pieces.append(data.slice(copied));
    if (copied > 0) node.replaceWith(pieces);
    start += data.length;
  }
  return true;
}

/** @param {string[]} words */
function patternOf(words) {
  const longestFirst = [...words].sort((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "gi");
}

/**
 * Marks the words, and opens whatever would hide a mark.
 * @param {HTMLElement} result
 * @param {string[]} words
 */
function mark(result, words) {
  const [inText, inName] = [words, words.flatMap((word) => [word, ...stepsOf(word)])].map(patternOf);
  for (const part of all(`${SEARCHED}, .names, .name:not([hidden] .name)`, result)) {
    const isFound = markIn(part, part.matches(".text") ? inText : inName);
    if (isFound && !part.closest("summary")) reveal(part);
  }
}

/** @type {IntersectionObserver | undefined} */
let marker;

/**
 * @param {HTMLElement[]} results
 * @param {string[]} words
 */
function markAll(results, words) {
  marker?.disconnect();
  for (const old of all("mark")) {
    const parent = old.parentNode;
    old.replaceWith(old.textContent);
    parent?.normalize();
  }
  if (words.length === 0) return;
  for (const result of results.slice(0, MARKED_AT_ONCE)) mark(result, words);
  marker = new IntersectionObserver(
    (entries, observer) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        observer.unobserve(target);
        mark(/** @type {HTMLElement} */ (target), words);
      }
    },
    { rootMargin: "100%" },
  );
  for (const result of results.slice(MARKED_AT_ONCE)) marker.observe(result);
}

// Filtering

/**
 * @param {HTMLElement} element
 * @param {Choice} choice
 */
function concerns(element, { apps }) {
  return !apps || element.dataset.apps === undefined || itemsOf(element.dataset.apps).some((app) => apps.has(app));
}

/**
 * Shows those of a card's resources that are chosen, and returns them.
 * @param {Card} card
 * @param {Choice} choice
 */
function filterCard({ card, names, title, members }, { words, apps }) {
  const [status, kind, origin] = filters.map((filter) => filter.value);
  const fits = (!status || card.dataset.status === status) && (!origin || itemsOf(card.dataset.origin).includes(origin));
  const unfound = fits ? words.filter((word) => !textOf(card).includes(word)) : [];
  const shown = members.filter(
    (member) =>
      fits &&
      (!apps || apps.has(member.dataset.app)) &&
      (!kind || member.dataset.kind === kind) &&
      unfound.every((word) => isCalled(member, word)),
  );
  card.hidden = shown.length === 0;
  if (card.hidden || !names) return shown;

  const isShown = new Set(shown);
  for (const member of members) member.hidden = !isShown.has(member);
  const resources = new Set(shown.map((member) => member.dataset.resource));
  for (const finding of all("[data-resources]", card)) {
    finding.hidden = !itemsOf(finding.dataset.resources).some((resource) => resources.has(resource));
  }
  const labels = [...new Set(shown.map((member) => all("a", member)[0].textContent))];
  const rest = labels.length > MOST_NAMED ? ` and ${labels.length - MOST_NAMED} more` : "";
  names.textContent = shown.length === members.length ? title : labels.slice(0, MOST_NAMED).join(", ") + rest;
  return shown;
}

/**
 * A branch stands for its descendants too: those after it that are indented further.
 * @param {HTMLElement} branch
 */
function subtree(branch) {
  const later = branches.slice(branches.indexOf(branch) + 1);
  const end = later.findIndex((next) => Number(next.dataset.depth) <= Number(branch.dataset.depth));
  return [branch, ...(end < 0 ? later : later.slice(0, end))];
}

/**
 * @param {number} shown
 * @param {HTMLElement[]} chosen
 * @param {boolean} isNarrowed
 */
function count(shown, chosen, isNarrowed) {
  const failed = chosen.filter((branch) => "failed" in branch.dataset).length;
  // A failed app has no count: its heading says that its changes are unknown.
  if (chosen.length === 1 && failed === 1 && shown === 0) return "";
  if (chosen.length === 0 && !isNarrowed) return "";
  const unknown = failed > 0 && chosen.length > 1 ? `; the changes of ${failed} that failed are unknown` : "";
  return `Showing ${shown} of ${total} ${total === 1 ? "resource" : "resources"}${unknown}`;
}

/** @param {HTMLElement | undefined} branch */
function filter(branch) {
  const chosen = branch ? subtree(branch) : [];
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const choice = { words, apps: branch ? new Set(chosen.map((it) => it.dataset.app)) : null };
  const isNarrowed = words.length > 0 || filters.some((it) => it.value);

  for (const note of notes) {
    const isFound = words.length > 0 && words.every((word) => textOf(note).includes(word));
    note.hidden = !concerns(note, choice) || (isNarrowed && !isFound);
  }
  for (const row of all("tr[data-apps]")) row.hidden = !concerns(row, choice);
  for (const table of all(".wide")) {
    table.hidden = isNarrowed || (!!branch && !table.querySelector("tr[data-apps]:not([hidden])"));
  }
  for (const group of all(".more, .edits")) group.hidden = !group.querySelector(":is(.alert, .edit):not([hidden])");

  const results = notes.filter((note) => !note.hidden);
  const shown = [];
  for (const { element, heading, cards } of sections) {
    const unfound = words.filter((word) => !textOf(heading).includes(word));
    const members = cards.flatMap((card) => filterCard(card, { ...choice, words: unfound }));
    element.hidden = !concerns(element, choice) || (isNarrowed && members.length === 0);
    if (!element.hidden) results.push(heading, ...cards.map(({ card }) => card).filter((card) => !card.hidden));
    shown.push(members);
  }
  if (words.length > 0) setOpen(results, true);
  for (const failure of all(".alert:has(.failure)")) {
    if (itemsOf(failure.dataset.apps).includes(branch?.dataset.app ?? "")) setOpen(all(".failure", failure), true);
  }
  markAll(results, words);

  byId("matches").textContent = count(countResources(shown.flat()), chosen, isNarrowed);
  byId("matches").hidden = !byId("matches").textContent;
}

// Addresses

/**
 * @param {HTMLElement[]} elements
 * @param {boolean} open
 */
function setOpen(elements, open) {
  for (const element of elements) {
    if (!(element instanceof HTMLDetailsElement)) continue;
    element.open = open;
    if (open) unpack(element);
  }
}

/**
 * The manifests are most of a large page. In a noscript element they stay unparsed until opened.
 * @param {HTMLElement} fold
 */
function unpack(fold) {
  const packed = fold.lastElementChild;
  if (packed?.localName === "noscript") packed.outerHTML = packed.textContent;
}

/** @param {HTMLElement} element */
function reveal(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
}

function readAddress() {
  const [, place, query] = location.hash.match(/^#?([^?]*)\??(.*)$/) ?? [];
  const branch = place ? branches.find((link) => link.getAttribute("href") === `#${place}`) : undefined;
  return { place, branch, query: new URLSearchParams(query) };
}

/** @param {string} place */
function addressOf(place) {
  const chosen = [["q", search.value], ...filters.map((it) => [it.id, it.value])].filter(([, value]) => value);
  return chosen.length > 0 ? `#${place}?${new URLSearchParams(chosen)}` : `#${place}`;
}

/** Returns the element that the address names. */
function show() {
  const { place, branch, query } = readAddress();
  const words = query.get("q") ?? "";
  if (search.value !== words) search.value = words;
  for (const it of filters) {
    it.value = query.get(it.id) ?? "";
    if (it.selectedIndex < 0) it.value = "";
  }
  for (const link of branches) link.setAttribute("aria-current", String(link === (branch ?? branches[0])));
  for (const heading of all(".chosen")) heading.hidden = heading.id !== place;
  filter(branch);

  const target = document.getElementById(place);
  for (const old of all(".target")) old.classList.remove("target");
  if (target && !branch) {
    target.classList.add("target");
    reveal(target);
    setOpen(all(".failure", target), true);
  }
  return target;
}

/** @param {HTMLElement | null} target */
function scrollToPlace(target) {
  // One of a card's several resources is in a list that scrolls by itself.
  target?.scrollIntoView({ block: "center" });
  (target?.closest(".resource") ?? target)?.scrollIntoView();
}

/** @param {string} address */
function go(address) {
  if (address !== (location.hash || "#")) history.pushState(null, "", address);
  const target = show();
  if (target) scrollToPlace(target);
  else scrollTo(0, 0);
}

/** @param {Event} event */
function choose(event) {
  const { place, branch, query } = readAddress();
  const address = addressOf(branch ? place : "");
  // One search is one step back, however many keys it took.
  const isTyping = event.target === search && query.has("q") && search.value !== "";
  history[isTyping ? "replaceState" : "pushState"](null, "", address);
  show();
  if (scrollY > byId("matches").offsetTop) scrollTo(0, 0);
}

for (const control of [search, ...filters]) control.addEventListener("input", choose);
addEventListener("popstate", () => scrollToPlace(show()));
document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const place = link.hash.slice(1);
  // Any other link drops the filters, which could hide what it leads to.
  go(link.closest("nav") ? addressOf(place) : `#${place}`);
});

// The other controls

document.addEventListener("toggle", (event) => unpack(/** @type {HTMLElement} */ (event.target)), true);

/** @type {HTMLElement[]} */
let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = all("main details:not([open], .context)");
  setOpen(openedToPrint, true);
});
addEventListener("afterprint", () => setOpen(openedToPrint, false));

byId("expand").addEventListener("click", () => setOpen(all("main details"), true));
byId("collapse").addEventListener("click", () => setOpen(all("main details"), false));
byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || preferred) === "dark" ? "light" : "dark";
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== search) {
    event.preventDefault();
    search.focus();
  }
});

if (matchMedia("(max-width: 760px)").matches) setOpen([byId("tree")], false);
// The header's height changes as its controls wrap, and what is scrolled to must clear it.
const [header] = all("header");
const measure = () => document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`);
measure();
addEventListener("resize", measure);
if (location.hash) scrollToPlace(show());
// While it loads, the browser scrolls to the resource itself, past the title of its card.
addEventListener("load", () => requestAnimationFrame(() => scrollToPlace(document.querySelector("li.target"))));
