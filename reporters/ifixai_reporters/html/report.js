"use strict";
// A list is an element with data-page. Its controls filter its items, and a long list
// is shown a page at a time, since laying out thousands of rows is what makes a page slow.
function manage(list) {
  const own = (selector) =>
    [...list.querySelectorAll(selector)].filter((node) => node.closest("[data-page]") === list);
  const items = list.querySelectorAll(list.dataset.items);
  const controls = own("[data-filter]");
  const [count] = own(".pager output");
  const [more] = own(".pager button");
  let limit = Number(list.dataset.page);

  function matches(item, control) {
    const field = control.dataset.filter;
    if (field === "text") {
      item.searchText ??= item.textContent.toLowerCase();
      return item.searchText.includes(control.value.trim().toLowerCase());
    }
    if (field === "status") return item.dataset.status.split(" ").includes(control.value);
    return item.dataset[field] === control.value;
  }

  function refresh() {
    const active = controls.filter((control) => control.value);
    const most = active.length ? Math.max(limit, 100) : limit;
    let found = 0;
    for (const item of items) {
      const shown = active.every((control) => matches(item, control)) && ++found <= most;
      if (item.hidden === shown) item.hidden = !shown;
    }
    count.value = found ? `Showing ${Math.min(found, most)} of ${found}` : "Nothing matches";
    more.hidden = found <= most;
  }

  function showAtLeast(rows) {
    limit = Math.max(limit, rows);
    refresh();
  }

  list.showAll = () => {
    for (const control of controls) control.value = "";
    showAtLeast(items.length);
  };
  for (const control of controls) control.addEventListener("input", refresh);
  more.addEventListener("click", () => showAtLeast(limit + 500));
  addEventListener("beforeprint", () => showAtLeast(200));
  for (const bar of own(".filters, .pager")) bar.hidden = false;
  refresh();
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!(target instanceof HTMLDetailsElement)) return;
  if (target.hidden) target.closest("[data-page]").showAll();
  target.open = true;
}

// Until the lists are paged, the style sheet keeps their tails out of the layout.
document.documentElement.classList.add("loading");
addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[data-page]").forEach(manage);
  document.documentElement.classList.remove("loading");
  reveal(location.hash);
});
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));

// Paper cannot be unfolded, so every finding is opened for printing.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details[data-print]:not([open])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
