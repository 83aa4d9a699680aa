"use strict";

// Fewer matches of a search than this are opened.
const FEW_MATCHES = 30;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const filters = /** @type {HTMLSelectElement[]} */ (["status", "kind", "origin"].map(byId));
const appButtons = /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll("nav button")]);
const sections = [...document.querySelectorAll("section")].map((element) => ({
  element,
  apps: listIn(element, "apps"),
  resources: /** @type {HTMLDetailsElement[]} */ ([...element.querySelectorAll(".resource")]),
}));
const resources = sections.flatMap((section) => section.resources);
/** @type {Set<string | undefined> | null} */
let chosenApps = null;

/**
 * @param {HTMLElement} element
 * @param {string} key
 */
function listIn(element, key) {
  return element.dataset[key]?.split(" ") ?? [];
}

// A section is found by its title and facts, and a resource by all of its text.
/** @type {Map<Element, string>} */
const texts = new Map();
/** @param {Element} element */
function textOf(element) {
  const text = texts.get(element) ?? element.textContent.toLowerCase();
  texts.set(element, text);
  return text;
}

/**
 * @param {HTMLElement} resource
 * @param {string} heading
 * @param {string[]} words
 */
function matches(resource, heading, words) {
  const passes = filters.every((filter) => !filter.value || listIn(resource, filter.id).includes(filter.value));
  return passes && words.every((word) => heading.includes(word) || textOf(resource).includes(word));
}

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const narrowed = words.length > 0 || filters.some((filter) => filter.value);
  const shown = [];
  for (const section of sections) {
    const chosen = !chosenApps || section.apps.some((app) => chosenApps?.has(app));
    const heading = [...section.element.children].slice(0, 2).map(textOf).join(" ");
    const before = shown.length;
    for (const resource of section.resources) {
      resource.hidden = !(chosen && matches(resource, heading, words));
      if (!resource.hidden) shown.push(resource);
    }
    section.element.hidden = !chosen || (narrowed && shown.length === before);
  }
  if (words.length > 0 && shown.length < FEW_MATCHES) setOpen(shown, true);
  byId("matches").hidden = !narrowed && !chosenApps;
  byId("matches").textContent = `Showing ${shown.length} of ${resources.length} changes`;
  if (!byId("matches").hidden) byId("matches").scrollIntoView();
}

/**
 * @param {HTMLDetailsElement[]} elements
 * @param {boolean} open
 */
function setOpen(elements, open) {
  for (const element of elements) element.open = open;
}

/**
 * An app stands for its descendants too: the buttons after it that are indented further.
 * @param {HTMLButtonElement} button
 */
function choose(button) {
  chosenApps = button === appButtons[0] ? null : new Set([button.dataset.app]);
  for (const next of chosenApps ? appButtons.slice(appButtons.indexOf(button) + 1) : []) {
    if (Number(next.dataset.depth) <= Number(button.dataset.depth)) break;
    chosenApps?.add(next.dataset.app);
  }
  for (const other of appButtons) other.setAttribute("aria-pressed", String(other === button));
  applyFilters();
}

function toggleTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || preferred) === "dark" ? "light" : "dark";
}

for (const control of [search, ...filters]) control.addEventListener("input", applyFilters);
for (const button of appButtons) button.addEventListener("click", () => choose(button));
byId("expand").addEventListener("click", () => setOpen(resources, true));
byId("collapse").addEventListener("click", () => setOpen(resources, false));
byId("theme").addEventListener("click", toggleTheme);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== search) {
    event.preventDefault();
    search.focus();
  }
});
