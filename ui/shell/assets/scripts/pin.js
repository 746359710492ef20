// Keeps the sliders and the answer in sight while an open section below them is read.
// `position: sticky` will not do, as the sections lie outside their column.

import { app } from "./dom.js";

const PINNED = [".st-key-sliders", ".st-key-answer"];
const LARGEST_SHARE = 0.45; // of the window's height
const GAP = 12; // pixels, which each part's border of background colour fills
let due = false;

function place() {
  due = false;
  // A pinned slider must not jump from under the hand.
  if (document.documentElement.hasAttribute("data-rs-dragging")) return;
  const parts = PINNED.map((part) => document.querySelector(part)).filter((part) => part?.offsetHeight);
  const ceiling = document.querySelector('[data-testid="stHeader"]')?.getBoundingClientRect().bottom ?? 0;
  const reading = [...document.querySelectorAll('[class*="-section-"] details[open]')].some((section) => {
    const { top, bottom } = section.getBoundingClientRect();
    return top < innerHeight && bottom > ceiling;
  });
  const above = parts[0]?.parentElement.getBoundingClientRect().top < ceiling;
  let top = ceiling;
  for (const part of parts) {
    const holder = part.parentElement, wasPinned = part.classList.contains("rs-pinned");
    const pinned = reading && above && top - ceiling + part.offsetHeight < LARGEST_SHARE * innerHeight;
    if (!wasPinned || !pinned) holder.style.minHeight = pinned ? `${part.offsetHeight}px` : "";
    const { left, width } = holder.getBoundingClientRect();
    Object.assign(part.style, pinned ? { top: `${top}px`, left: `${left}px`, width: `${width}px` } : { top: "", left: "", width: "" });
    part.style.setProperty("--rs-paper", getComputedStyle(app()).backgroundColor);
    part.classList.toggle("rs-pinned", pinned);
    if (pinned) top += part.offsetHeight + GAP;
  }
  // So that the keyboard's focus is never scrolled to a place behind them.
  document.querySelector('[data-testid="stMain"]')?.style.setProperty("scroll-padding-top", `${top}px`);
}

export function pin() {
  if (!due) requestAnimationFrame(place);
  due = true;
}

document.addEventListener("scroll", pin, { capture: true, passive: true });
addEventListener("resize", pin);
