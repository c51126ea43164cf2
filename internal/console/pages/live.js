// Keeps a page up to date without reloading it, so that the search box and the reader's place stay as they are.
// The server says in data-refresh how many seconds to wait each time, and 0 when there is nothing more to follow.
"use strict";

const page = document.getElementById("page");
const stale = document.getElementById("stale");
const controls = () => [...page.querySelectorAll("a, button, input, [tabindex]")];
const identity = (control) => control.closest("form")?.getAttribute("action") + control.outerHTML;
let shown = page.innerHTML;
let pressed = false;

addEventListener("pointerdown", () => { pressed = true; });
addEventListener("pointerup", () => { pressed = false; });
addEventListener("pointercancel", () => { pressed = false; });

// isInUse reports whether replacing the page would undo something that the reader is doing.
function isInUse() {
  const typing = page.querySelector("input[type=search]:focus") !== null;
  return pressed || typing || page.querySelector("input:checked") !== null || !getSelection().isCollapsed;
}

function show(fresh) {
  const focused = page.contains(document.activeElement) && identity(document.activeElement);
  shown = fresh.innerHTML;
  page.replaceChildren(...fresh.childNodes);
  controls().find((control) => identity(control) === focused)?.focus({ preventScroll: true });
}

async function refresh() {
  const answer = await fetch(location.href, { headers: { "Mailrun-Refresh": "yes" } });
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("page");
  const seconds = fresh.dataset.refresh; // This throws if the answer is not one of the console's pages.
  if (isInUse()) return;
  if (fresh.innerHTML !== shown) show(fresh);
  page.dataset.refresh = seconds;
}

async function follow() {
  while (Number(page.dataset.refresh) > 0) {
    await new Promise((resume) => setTimeout(resume, page.dataset.refresh * 1000));
    if (document.hidden) continue;
    stale.hidden = await refresh().then(() => true, () => false);
  }
}

follow();
