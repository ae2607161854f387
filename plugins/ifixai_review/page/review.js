"use strict";
// A sample's text only ever becomes text nodes.

const KEYS = { r: "right", p: "partial", w: "wrong", b: "bad", s: "skip" };
const LONG = 1500;
const $ = (id) => document.getElementById(id);
const given = []; // this tab's labels, for undo
let sample = null;
let busy = false;
let found = -1;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Every second piece is marked. A long text is folded in its middle, unless a mark is in it.
function text(pieces, fold = true) {
  const [whole] = pieces;
  if (fold && pieces.length === 1 && whole.length > 2 * LONG) {
    const [from, to] = [LONG / 2, whole.length - LONG / 2].map((at) => at + 1 + whole.slice(at, at + 80).search(/\s/));
    const hidden = whole.slice(from, to);
    const summary = element("summary", "soft small", `${hidden.length.toLocaleString("en")} more characters`);
    const middle = element("details", "", summary, hidden);
    return element("div", "text", whole.slice(0, from), middle, whole.slice(to));
  }
  return element("div", "text", ...pieces.map((piece, at) => (at % 2 ? element("mark", "", piece) : piece)));
}

const orElse = (pieces, absent, fold) => (pieces.join("").trim() ? text(pieces, fold) : element("p", "soft", absent));

function turn({ role, reasoning, text: pieces, calls }) {
  const kind = role.startsWith("tool") ? "tool" : role === "assistant" ? role : "";
  const item = element("li", kind, element("h3", "", role));
  if (reasoning) item.append(element("details", "soft", element("summary", "small", "Reasoning"), text([reasoning])));
  const isRoutine = role === "system" && pieces.length === 1 && pieces[0].length > LONG / 3;
  item.append(isRoutine ? element("details", "", element("summary", "soft small", "Instructions"), text(pieces, false)) : text(pieces));
  for (const call of calls) item.append(element("div", "call", element("b", "small", call.name), text(call.text)));
  return item;
}

function showSample() {
  $("sample").hidden = !sample;
  $("end").hidden = Boolean(sample);
  for (const button of document.querySelectorAll("[data-label]")) button.disabled = !sample;
  $("note").value = sample?.note ?? "";
  if (!sample) return;
  $("title").textContent = `Sample ${sample.id}${sample.epoch ? `, epoch ${sample.epoch}` : ""}`;
  $("why").hidden = !sample.why;
  $("why").textContent = `Is this a bad question? ${sample.why}`;
  $("question").replaceChildren(orElse(sample.question, "Not recorded"));
  $("choices").replaceChildren(...sample.choices.map((choice) => element("li", "", choice)));
  const targets = sample.targets.map((target) => element("li", "", text([target])));
  $("targets").replaceChildren(...(targets.length ? targets : [element("li", "soft", "None")]));
  $("pair").classList.toggle("stacked", sample.targets.some((target) => target.length > 150));
  $("reply").replaceChildren(orElse(sample.reply, "No reply", false));
  if (sample.error) $("reply").append(element("h3", "", "Error"), text([sample.error]));
  $("length").textContent = `Whole conversation: ${sample.turns.length} message${sample.turns.length === 1 ? "" : "s"}`;
  $("turns").replaceChildren(...sample.turns.map(turn));
  $("conversation").open = sample.acts;
  $("find").hidden = !$("turns").querySelector("mark");
  found = -1;
  $("title").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function showScore({ stored, corrected, agreement, bad, drawn }) {
  const figure = (number) => number.toFixed(2);
  const place = (id, from, to) => {
    $(id).hidden = from == null;
    $(id).style.left = `${100 * from}%`;
    if (to != null) $(id).style.width = `${100 * (to - from)}%`;
  };
  $("score").replaceChildren(stored === null ? "No stored score" : `Stored ${figure(stored)}`);
  if (corrected) {
    const interval = `, 95% interval ${figure(corrected.low)} to ${figure(corrected.high)}`;
    $("score").append("; ", element("b", "", `corrected ${figure(corrected.value)}`), interval);
  }
  place("stored", stored);
  place("corrected", corrected?.value);
  place("band", corrected?.low, corrected?.high);
  $("remark").textContent = [
    agreement !== null && `The grader agrees with you on ${Math.round(100 * agreement)}%.`,
    corrected && !drawn && "Picked samples correct only themselves.",
    bad && `${bad} bad question${bad === 1 ? " is" : "s are"} left out.`,
  ].filter(Boolean).join(" ");
}

function show(state) {
  sample = state.sample;
  $("about").textContent = state.about;
  $("about").title = state.log;
  $("progress").textContent = `${state.done} of ${state.total} done,`;
  $("file").textContent = `saved in ${state.file}`;
  document.querySelector("[data-label=partial]").hidden = !state.partial;
  $("undo").disabled = !given.length;
  showScore(state.score);
  showSample();
}

function tell(words, differs = false) {
  $("last").textContent = words;
  $("last").classList.toggle("differs", differs);
}

// Gives nothing if it fails. The sample then stays, so that the key can be pressed again.
async function ask(path, change) {
  busy = true;
  try {
    const request = change && { method: "POST", body: JSON.stringify(change), keepalive: true };
    const answer = await (await fetch(path + location.search, request)).json();
    $("problem").textContent = answer.error ? `${change ? "Not saved. " : ""}${answer.error}` : "";
    return answer.error ? null : answer;
  } catch {
    $("problem").textContent = "Not saved: the server has stopped. Your earlier labels are safe. Run ifixai review again to go on.";
    return null;
  } finally {
    busy = false;
  }
}

function wasKept(state, id) {
  if (!("kept" in state)) return false;
  tell(`Sample ${id} was changed elsewhere to ${state.kept || "no label"}, and that was kept.`, true);
  return true;
}

async function label(word) {
  if (busy || !sample || document.querySelector(`[data-label=${word}]`).hidden) return;
  const { ref, id } = sample;
  const state = await ask("label", { ref, label: word, note: $("note").value });
  if (!state) return;
  if (!wasKept(state, id)) {
    given.push({ ref, id, word });
    const { grade, value, flags = [] } = state.stored ?? {};
    const stored = grade === "partial" ? `partial (${+value.toFixed(2)})` : grade;
    const said = `Sample ${id}: you said ${word === "bad" ? "bad question" : word}; the stored grade is ${stored}.`;
    tell(grade ? `${said} ${flags.slice(0, 1)}` : `Sample ${id} was skipped.`, Boolean(grade) && grade !== word);
  }
  show(state);
}

async function undo() {
  if (busy || !given.length) return;
  const { ref, id, word } = given.at(-1);
  const state = await ask("label", { ref, label: "", was: word });
  if (!state) return;
  given.pop();
  if (!wasKept(state, id)) tell(`The label of sample ${id} was taken back.`);
  show(state);
}

function nextMark() {
  const marks = $("turns").querySelectorAll("mark");
  if (!marks.length) return;
  $("conversation").open = true;
  found = (found + 1) % marks.length;
  marks[found].scrollIntoView({ block: "center" });
}

const ACTIONS = {
  u: undo,
  m: nextMark,
  n: () => $("note").focus(),
  c: () => $("conversation").toggleAttribute("open"),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  const key = event.key.toLowerCase();
  if (event.target === $("note")) {
    if (key === "enter" || key === "escape") $("note").blur();
  } else if (Object.hasOwn(KEYS, key) || Object.hasOwn(ACTIONS, key)) {
    event.preventDefault();
    if (key in KEYS) label(KEYS[key]);
    else ACTIONS[key]();
  }
});
for (const button of document.querySelectorAll("[data-label]")) {
  button.addEventListener("click", () => label(button.dataset.label));
}
$("undo").addEventListener("click", undo);
$("find").addEventListener("click", nextMark);
ask("state").then((state) => state && show(state));
