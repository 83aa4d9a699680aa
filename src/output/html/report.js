"use strict";

// Fewer matches of a search than this are opened.
const FEW_MATCHES = 30;

const byId = (id) => document.getElementById(id);
const filters = ["status", "kind", "origin"].map(byId);
const appButtons = [...document.querySelectorAll("nav button")];
const sections = [...document.querySelectorAll("section")].map((element) => ({
  element,
  apps: element.dataset.apps.split(" "),
  resources: [...element.querySelectorAll(".resource")],
}));
const resources = sections.flatMap((section) => section.resources);
let chosenApps = null;

// A section is found by its title and facts, and a resource by all of its text.
const texts = new Map();
function textOf(element) {
  if (!texts.has(element)) texts.set(element, element.textContent.toLowerCase());
  return texts.get(element);
}

function matches(resource, heading, words) {
  const passes = (filter) => !filter.value || resource.dataset[filter.id].split(" ").includes(filter.value);
  return filters.every(passes) && words.every((word) => heading.includes(word) || textOf(resource).includes(word));
}

function applyFilters() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const narrowed = words.length > 0 || filters.some((filter) => filter.value);
  const shown = [];
  for (const section of sections) {
    const chosen = !chosenApps || section.apps.some((app) => chosenApps.has(app));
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

function setOpen(elements, open) {
  for (const element of elements) element.open = open;
}

// An app stands for its descendants too: the buttons after it that are indented further.
function choose(button) {
  chosenApps = button === appButtons[0] ? null : new Set([button.dataset.app]);
  for (const next of chosenApps ? appButtons.slice(appButtons.indexOf(button) + 1) : []) {
    if (Number(next.dataset.depth) <= Number(button.dataset.depth)) break;
    chosenApps.add(next.dataset.app);
  }
  for (const other of appButtons) other.setAttribute("aria-pressed", other === button);
  applyFilters();
}

function toggleTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || preferred) === "dark" ? "light" : "dark";
}

for (const control of [byId("search"), ...filters]) control.addEventListener("input", applyFilters);
for (const button of appButtons) button.addEventListener("click", () => choose(button));
byId("expand").addEventListener("click", () => setOpen(resources, true));
byId("collapse").addEventListener("click", () => setOpen(resources, false));
byId("theme").addEventListener("click", toggleTheme);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
