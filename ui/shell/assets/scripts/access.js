// What Streamlit leaves undone for the keyboard, the phone and a frame.

const find = (id) => document.querySelector(`[data-testid="${id}"]`);

// Escape closes a term's definition, and leaves the focus where it is.
addEventListener("keydown", ({ key }) => document.body.classList.toggle("rs-quiet", key === "Escape"));
addEventListener("pointerover", () => document.body.classList.remove("rs-quiet"));

// On a phone the menu lies over the page, so a choice closes it.
addEventListener("click", ({ target }) => {
  if (target.closest?.('[data-testid="stSidebarNavLink"]')) {
    find("stSidebarCollapseButton")?.querySelector("button").click();
  }
});

// Export's buttons arrive one by one, and in any order. The focus goes to whichever is first so
// far, until the visitor moves it.
let entered, placed;
function enterExport() {
  const panel = find("stPopoverBody");
  const first = panel?.querySelector("button:enabled");
  if (first && (panel !== entered || (first !== placed && document.activeElement === placed))) {
    [entered, placed] = [panel, first];
    first.focus();
  }
}

// An embedded figure takes the height that the sliders and the answer leave.
function fitFigure() {
  const figure = document.querySelector(".st-key-embedded .rs-figure");
  if (!figure) return;
  const above = figure.getBoundingClientRect().top - figure.closest(".st-key-embedded").getBoundingClientRect().top;
  figure.style.setProperty("--above", `${Math.round(above)}px`);
}

function mend() {
  // A wide script scrolls, so the keyboard must reach it.
  for (const script of document.querySelectorAll("pre:not([tabindex])")) script.tabIndex = 0;
  // The phone's menu is a list with other things between its items, which screen readers miscount.
  const menu = find("stSidebarNavItems");
  for (const part of menu ? [menu, ...menu.querySelectorAll("li")] : []) part.role = "none";
  enterExport();
  fitFigure();
}
new MutationObserver(mend).observe(document.body, { childList: true, subtree: true });
addEventListener("resize", fitFigure);
mend();
