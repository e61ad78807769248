"use strict";
// Zooms and searches the picture. Names are only ever read and set as text.
const element = (id) => document.getElementById(id);
const graph = element("frames");
const measure = (of, name) => Number(of.getAttribute("data-" + name));
const left = measure(graph, "left"), width = measure(graph, "width"), letter = measure(graph, "letter");
// Each frame comes after its caller, and from the left.
const frames = new Map(Array.from(graph.children, (group) => {
  const [title, box, label] = group.children;
  return [group, {
    group, box, label, lines: title.textContent.split("\n"), name: group.getAttribute("data-name"),
    x: measure(group, "x"), w: measure(group, "w"), depth: measure(group, "d"),
  }];
}));
const root = frames.get(graph.firstElementChild);
let sought = "";

function fit(text, pixels) {
  const room = Math.floor((pixels - 6) / letter), letters = Array.from(text);
  if (letters.length <= room) return text;
  return room < 3 ? "" : letters.slice(0, room - 1).join("") + "…";
}

function zoom(to) {
  for (const frame of frames.values()) {
    const from = Math.max(frame.x, to.x), until = Math.min(frame.x + frame.w, to.x + to.w);
    frame.group.style.display = from < until ? "" : "none";
    if (from >= until) continue;
    const x = left + (from - to.x) / to.w * width, pixels = (until - from) / to.w * width;
    frame.group.classList.toggle("outer", frame.depth < to.depth);
    frame.box.setAttribute("x", x);
    frame.box.setAttribute("width", Math.max(pixels - 1, pixels / 2));
    frame.label.setAttribute("x", x + 3);
    frame.label.textContent = fit(frame.lines[0], pixels);
  }
}

function matcher(text) {
  const holds = (name) => name.toLowerCase().includes(text.toLowerCase());
  if (text.startsWith("[") && text.endsWith("]")) return holds;
  try {
    const pattern = new RegExp(text, "i");
    return (name) => holds(name) || pattern.test(name);
  } catch {
    return holds;
  }
}

function search(text) {
  sought = text;
  const matches = matcher(text);
  let matched = 0, countedTo = 0;
  for (const frame of frames.values()) {
    const found = text !== "" && frame !== root && matches(frame.name);
    frame.group.classList.toggle("match", found);
    if (found && frame.x >= countedTo) {
      matched += frame.w;
      countedTo = frame.x + frame.w;
    }
  }
  const share = (100 * matched / Math.max(measure(graph, "total"), 1)).toFixed(2);
  element("matched").textContent = text === "" ? "" : `${share} % matches ${text}`;
}

function ask() {
  const text = prompt("Search for a name or a regular expression", sought);
  if (text !== null) search(text);
}

function reset() {
  zoom(root);
  search("");
}

graph.addEventListener("click", (event) => zoom(frames.get(event.target.parentNode)));
graph.addEventListener("mouseover", (event) => {
  element("details").textContent = fit(frames.get(event.target.parentNode).lines.join("  ·  "), width);
});
element("search").addEventListener("click", ask);
element("reset").addEventListener("click", reset);
window.addEventListener("keydown", (event) => {
  if (event.key === "Escape") reset();
  if (event.key === "/" || event.key === "f" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    ask();
  }
});
