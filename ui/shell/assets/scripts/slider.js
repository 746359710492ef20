// A slider with a box for typed values, and buttons that jump to marked ones.

import { button, element } from "./dom.js";
import { noteDraft } from "./drafts.js";
import { dragTo, endDrag } from "./drag.js";

const LOG_STOPS = 240;
const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

export function slider(root) {
  const name = element("span", {});
  const box = element("input", { type: "number", step: "any" });
  const track = element("input", { type: "range" });
  const ticks = element("div", { className: "rs-ticks" });
  const marks = element("div", { className: "rs-marks" });
  root.append(element("label", {}, name, box), track, ticks, marks);
  let data, setState, stamp = null, held = false, typing = false, trackValue = null, markList = "";

  const share = (value) => data.log
    ? Math.log(value / data.low) / Math.log(data.high / data.low)
    : (value - data.low) / (data.high - data.low);

  function valueAt(position) {
    const raw = data.log ? data.low * (data.high / data.low) ** (position / LOG_STOPS) : +position;
    const tidy = data.log ? Math.min(Math.max(+raw.toPrecision(3), data.low), data.high) : raw;
    return data.integer ? Math.round(tidy) : tidy;
  }

  function draft(text, sent) {
    for (const entry of Object.entries({ [data.name]: text, ...data.sets })) noteDraft(...entry, sent);
  }

  function commit(text, mark) {
    typing = false;
    if (mark === undefined) draft(text, true);
    setState("move", { text, mark, stamp: (stamp = Math.max(Date.now(), stamp + 1)) });
  }

  function release() {
    if (!held) return;
    held = false;
    endDrag();
    commit(box.value);
  }

  const follow = () => { box.value = track.ariaValueText = trackValue = valueAt(track.value); };
  track.oninput = () => {
    follow();
    held = true;
    // A click commits at once, and needs no frames.
    if (data.live) setTimeout(() => held && dragTo({ name: data.name, text: box.value, stamp: Date.now() }));
  };
  // Neighbouring stops may round to one value, and a typed value may lie between two.
  track.onkeydown = (event) => {
    const direction = ARROWS[event.key], start = +box.value;
    if (!direction || event.altKey) return;
    event.preventDefault();
    while ((valueAt(track.value) - start) * direction <= 0) {
      const position = track.value;
      track.stepUp(direction);
      if (track.value === position) return;
    }
    follow();
    commit(box.value);
  };
  track.onchange = track.onpointerup = track.ontouchend = release;
  box.oninput = () => {
    typing = true;
    if (box.value) draft(box.value, false);
  };
  box.onchange = box.onblur = () => typing && commit(box.value);
  box.onkeydown = ({ key }) => key === "Enter" && typing && commit(box.value);

  function drawMarks() {
    ticks.replaceChildren(...data.marks.map(([, value]) => element("i", { style: `left:${100 * share(value)}%` })));
    marks.replaceChildren(...data.marks.map(([text, value], i) => {
      const light = (on) => () => ticks.children[i]?.classList.toggle("rs-lit", on);
      const hover = { onpointerenter: light(true), onfocus: light(true), onpointerleave: light(false), onblur: light(false) };
      return button(text, () => commit(`${value}`, i), hover);
    }));
  }

  return (component) => {
    setState = component.setStateValue;
    // A run that began before the last move would put the slider back.
    if (held || (stamp !== null && component.data.stamp !== stamp)) return;
    data = component.data;
    name.textContent = track.ariaLabel = data.label;
    root.title = data.help;
    const [min, max, step] = data.log ? [0, LOG_STOPS, 1] : [data.low, data.high, data.step];
    const ends = `${data.low} ${data.high}`;
    Object.assign(track, { min, max, step });
    if (data.value !== trackValue || ends !== track.dataset.ends) {
      track.value = data.log ? share(data.value) * LOG_STOPS : data.value;
      trackValue = null;
    }
    track.dataset.ends = ends;
    if (!typing) box.value = data.text;
    track.ariaValueText = data.text;
    if (markList !== (markList = ends + JSON.stringify(data.marks))) drawMarks();
  };
}
