"use strict";
// The address holds the place and the filters, as in #findings?status=FAIL&check=DEN003.
// A section with data-filtered has controls named after those filters. An element with data-page
// shows its items a page at a time, since laying out thousands of rows is what makes a page slow.
const MORE = 100;
const PRINTED = 200;
const OFFERED = 500;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
let subjects = [];
let sections = [];
let lists = [];

// In a notebook's frame, a bare hash would be taken as part of the address of the notebook.
const withHash = (hash) => location.href.split("#")[0] + hash;

function address() {
  const [place, query] = location.hash.slice(1).split("?");
  const id = new URLSearchParams(`id=${place}`).get("id");
  return { target: byId(id), filters: new URLSearchParams(query) };
}

// data-subjects lists numbers and spans of them, as in "1-30 32".
function numbersOf(element) {
  return (element?.dataset.subjects ?? "").split(" ").filter(Boolean).flatMap((span) => {
    const [first, last = first] = span.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => first + step);
  });
}

const about = (numbers) => (item) => numbersOf(item).some((number) => numbers.has(number));
const having = (field) => (value) => (item) => item.dataset[field].split(" ").includes(value);

function containing(words) {
  const wanted = words.trim().toLowerCase();
  return (item) => (item.searchText ??= item.textContent.toLowerCase()).includes(wanted);
}

// Each filter turns its value into a test of an item.
const TESTS = {
  status: having("status"),
  check: having("check"),
  standing: having("standing"),
  name: containing,
  subject: (number) => about(new Set([Number(number)])),
  only: (id) => about(new Set(numbersOf(byId(id)))),
  text(words) {
    const wanted = words.trim().toLowerCase();
    const named = subjects.filter((subject) => subject.label.toLowerCase().includes(wanted));
    const tests = [containing(words), about(new Set(named.map((subject) => subject.number)))];
    return (item) => tests.some((test) => test(item));
  },
};

class List {
  constructor(element) {
    this.element = element;
    this.items = [...element.querySelector("[data-items]").children];
    this.matching = this.items;
    this.limit = Number(element.dataset.page);
    this.pager = element.querySelector(":scope > .pager");
    this.pager?.querySelector("button").addEventListener("click", () => this.showMore());
  }

  draw(least = 0) {
    const shown = new Set(this.matching.slice(0, Math.max(this.limit, least)));
    for (const item of this.items) {
      if (item.hidden === shown.has(item)) item.hidden = !item.hidden;
    }
    this.shown = shown.size;
    if (!this.pager) return;
    this.pager.hidden = shown.size === this.matching.length;
    this.pager.querySelector("output").value = `Showing ${shown.size} of ${this.matching.length}`;
  }

  // The reader goes on from the first new item; the button has moved far down, or is gone.
  showMore() {
    const next = this.matching[this.shown];
    this.limit = this.shown + MORE;
    this.draw();
    focusOn(next);
  }

  include(element) {
    const at = this.matching.findIndex((item) => item.contains(element));
    if (at < this.shown) return;
    this.limit = at + 1;
    this.draw();
  }
}

class Section {
  constructor(element) {
    this.element = element;
    this.controls = all(".filters [name]", element);
    this.fields = this.controls.map((control) => control.name);
    if (element.id === "subjects") this.fields.push("only");
    this.note = element.querySelector(".filtered");
    const filterable = lists.filter((list) => "subjects" in list.items[0].dataset);
    this.lists = filterable.filter((list) => element.contains(list.element));
    element.querySelector(".filters").hidden = false;
    for (const control of this.controls) {
      control.addEventListener("input", () => this.change({ [control.name]: control.value }));
    }
    this.note.querySelector("button").addEventListener("click", () => {
      this.change(Object.fromEntries(this.fields.map((field) => [field, ""])));
      focusOn(element);
    });
  }

  change(values) {
    const { filters } = address();
    for (const [field, value] of Object.entries(values)) {
      if (value) filters.set(field, value);
      else filters.delete(field);
    }
    const query = String(filters) && `?${filters}`;
    history.replaceState(history.state, "", withHash(`#${this.element.id}${query}`));
    filter();
  }

  apply({ target, filters }) {
    const active = this.fields.filter((field) => filters.get(field));
    const tests = active.map((field) => TESTS[field](filters.get(field)));
    for (const control of this.controls) {
      const value = filters.get(control.name) ?? "";
      if (control.value !== value) control.value = value;
    }
    // A symptom is told with its cause, unless it is what the reader asks for.
    const asked = active.some((field) => field !== "subject");
    for (const list of this.lists) {
      const folded = list.element.closest("[data-folded]");
      const wanted = (item) => !folded || asked || item === target || item.closest(".check") === target;
      list.matching = list.items.filter((item) => wanted(item) && tests.every((test) => test(item)));
      list.draw(active.length ? 20 : 0);
    }
    const filled = this.lists.filter((list) => list.matching.length);
    for (const group of all("[data-group]", this.element)) {
      group.hidden = !filled.some((list) => group.contains(list.element));
      const sought = active.length && (asked || "unfold" in group.dataset);
      if (group.matches("details") && sought) group.open = true;
    }
    this.description = active.map((field) => this.describe(field, filters.get(field))).join("; ");
    this.note.hidden = !active.length;
    this.note.querySelector("output").value = `${filled.length ? "Filtered by" : "Nothing matches"} ${this.description}`;
  }

  describe(field, value) {
    if (field === "only") {
      const source = byId(value);
      const said = source?.querySelector("p") ?? source;
      return `“${said?.textContent.trim().replace(/\s+/g, " ").slice(0, 120) ?? value}”`;
    }
    const control = this.controls.find((each) => each.name === field);
    const name = control.closest("label").firstChild.textContent.toLowerCase();
    return `${name} ${control.selectedOptions?.[0]?.textContent ?? `“${value}”`}`;
  }
}

// The menu starts with the worst subjects, and gains any other that a link leads to.
function offer(number) {
  const menu = document.querySelector("select[name=subject]");
  const subject = subjects[number - 1];
  if (!menu || !subject || subject.offered) return;
  subject.offered = true;
  menu.append(new Option(subject.label, subject.number));
}

function filter() {
  const now = address();
  offer(Number(now.filters.get("subject")));
  for (const section of sections) section.apply(now);
  const described = sections.map((section) => section.description).filter(Boolean);
  byId("print-notice").hidden = !described.length;
  byId("print-notice").textContent = `This print is filtered by ${described.join("; ")}. It is not the whole report.`;
}

function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

function reveal() {
  const { target } = address();
  if (!target) return;
  for (const list of lists) if (list.element.contains(target)) list.include(target);
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
  focusOn(target);
}

// Back returns to the link that was followed, wherever unfolding has moved it since.
const departures = new Map();

function arrive() {
  filter();
  if (!history.state) {
    history.replaceState({ visit: Math.random() }, "");
    return reveal();
  }
  const { link, top } = departures.get(history.state.visit) ?? {};
  if (!link) return;
  requestAnimationFrame(() => setTimeout(() => {
    scrollBy(0, link.getBoundingClientRect().top - top);
    link.focus({ preventScroll: true });
  }));
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  departures.set(history.state?.visit, { link, top: link.getBoundingClientRect().top });
  history[link.hash === location.hash ? "replaceState" : "pushState"](null, "", withHash(link.hash));
  arrive();
});
addEventListener("popstate", arrive);

// Until the lists are paged, the style sheet keeps their tails out of the layout.
document.documentElement.classList.add("loading");
addEventListener("DOMContentLoaded", () => {
  subjects = all("#subjects [data-standing]").map((row) => ({
    number: Number(row.dataset.subjects),
    label: `${row.querySelector(".name").textContent}: ${row.querySelector(".about").textContent}`,
  }));
  for (const { number } of subjects.slice(0, OFFERED)) offer(number);
  lists = all("[data-page]").map((element) => new List(element)).filter((list) => list.items.length);
  for (const list of lists) list.draw();
  sections = all("[data-filtered]").map((element) => new Section(element));
  document.documentElement.classList.remove("loading");
  history.replaceState(null, "");
  arrive();
});

// Paper cannot be unfolded or paged.
let unfolded = [];
addEventListener("beforeprint", () => {
  for (const list of lists) list.draw(PRINTED);
  unfolded = all("details[data-print]:not([open])");
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
  for (const list of lists) list.draw();
  filter();
});
