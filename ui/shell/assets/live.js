// Passes slider values to Python and draws what comes back. No mathematics lives here.

const LOG_STOPS = 240;
const zooms = new Map();
const figures = new Map();
const drag = { on: false, busy: false, waiting: null, send: null };
let plotlyLoaded;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (textContent, onclick) => element("button", { type: "button", textContent, onclick });

// A drag keeps one request in flight, and then sends only its latest position.
function ask(move) {
  drag.waiting = drag.busy ? move : null;
  if (drag.busy || !move) return;
  drag.busy = true;
  drag.send?.("move", move);
}

// Lays a drag's answer and figures over the page's own, or with null takes them away.
function overlay(preview) {
  document.querySelector(".rs-preview")?.remove();
  if (preview?.answer) {
    const sentence = element("p", { className: "rs-preview", innerHTML: preview.answer });
    document.querySelector(".st-key-answer")?.append(sentence);
  }
  for (const [id, show] of figures) show(preview?.figures[id]);
}

function slider(root) {
  const name = element("span", {});
  const box = element("input", { type: "number", step: "any" });
  const track = element("input", { type: "range" });
  const ticks = element("div", { className: "rs-ticks" });
  const marks = element("div", { className: "rs-marks" });
  root.append(element("label", {}, name, box), track, ticks, marks);
  let data, setState, stamp = null, held = false, trackValue = null, markList = "";

  const share = (value) => data.log
    ? Math.log(value / data.low) / Math.log(data.high / data.low)
    : (value - data.low) / (data.high - data.low);
  const commit = (text, mark) => setState("move", { text, mark, stamp: (stamp = Date.now()) });
  const release = () => {
    if (!held) return;
    Object.assign(drag, { on: (held = false), busy: false, waiting: null });
    commit(box.value);
  };
  track.oninput = () => {
    const raw = data.log ? data.low * (data.high / data.low) ** (track.value / LOG_STOPS) : +track.value;
    const tidy = data.log ? Math.min(Math.max(+raw.toPrecision(3), data.low), data.high) : raw;
    box.value = track.ariaValueText = trackValue = data.integer ? Math.round(tidy) : tidy;
    drag.on = held = true;
    // A key press commits at once, and needs no preview.
    if (data.live) setTimeout(() => held && ask({ name: data.name, text: box.value, stamp: Date.now() }));
  };
  track.onchange = track.onpointerup = track.ontouchend = release;
  box.onchange = () => commit(box.value);

  return (component) => {
    setState = component.setStateValue;
    if (held || (stamp !== null && component.data.stamp !== stamp)) return;
    data = component.data;
    name.textContent = track.ariaLabel = data.label;
    root.title = data.help;
    const [min, max, step] = data.log ? [0, LOG_STOPS, 1] : [data.low, data.high, data.step];
    const ends = `${data.low} ${data.high}`;
    Object.assign(track, { min, max, step });
    if (data.value !== trackValue || ends !== track.dataset.ends) {
      track.value = data.log ? share(data.value) * LOG_STOPS : data.value;
    }
    track.dataset.ends = ends;
    if (document.activeElement !== box) box.value = data.text;
    track.ariaValueText = data.text;
    if (markList === (markList = ends + JSON.stringify(data.marks))) return;
    ticks.replaceChildren(...data.marks.map(([, value]) => element("i", { style: `left:${100 * share(value)}%` })));
    marks.replaceChildren(...data.marks.map(([text, value], i) => {
      const light = (on) => () => ticks.children[i]?.classList.toggle("rs-lit", on);
      const hover = { onpointerenter: light(true), onfocus: light(true), onpointerleave: light(false), onblur: light(false) };
      return Object.assign(button(text, () => commit(`${value}`, i)), hover);
    }));
  };
}

// Plotly's layout for a figure in the given colours. The exported report calls this too.
export function dressed(spec, ink, paper, family = "sans-serif") {
  const grid = "rgba(138,143,152,0.22)";
  const axis = { gridcolor: grid, zerolinecolor: grid, automargin: true, exponentformat: "power", minorloglabels: "complete" };
  const template = {
    layout: {
      colorway: [ink], font: { color: ink, family, size: 13 }, xaxis: axis, yaxis: axis,
      paper_bgcolor: paper, plot_bgcolor: paper, margin: { l: 56, r: 16, t: 16, b: 44 },
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal" },
      shapedefaults: { line: { color: ink } }, annotationdefaults: { arrowcolor: ink },
    },
  };
  const { data, layout } = JSON.parse(spec);
  return { data, layout: { ...layout, template } };
}

function figure(root) {
  const plot = element("div", { role: "img" });
  let data, preview, drawing = false, stale = false, drawn = null, listening = false;
  const zoom = () => zooms.get(data.id + data.revision) ?? {};
  const setZoom = (ranges) => zooms.set(data.id + data.revision, ranges);
  const zoomed = (shown) => {
    for (const [axis, range] of Object.entries(zoom())) {
      shown.layout[axis] = { ...shown.layout[axis], range: [...range], autorange: false };
    }
    return shown;
  };

  async function draw() {
    stale = true;
    if (drawing) return;
    drawing = true;
    try {
      await (plotlyLoaded ??= new Promise((onload, onerror) =>
        document.head.append(element("script", { src: data.plotly, onload, onerror }))));
      while (stale && root.isConnected) {
        stale = false;
        const style = getComputedStyle(root);
        const paper = style.getPropertyValue("--st-background-color");
        const look = [preview ?? data.spec, style.color, paper, root.clientWidth, JSON.stringify(zoom())].join();
        if (look === drawn || !root.clientWidth) continue;
        drawn = look;
        const shown = zoomed(dressed(preview ?? data.spec, style.color, paper, style.fontFamily));
        shown.layout.width = root.clientWidth;
        // On a touch screen a swipe across the figure should scroll the page.
        if (matchMedia("(pointer: coarse)").matches) shown.layout.dragmode = false;
        await Plotly.react(plot, { ...shown, config: { displayModeBar: false, doubleClick: false, showTips: false } });
        root.dataset.draws = +(root.dataset.draws ?? 0) + 1;
        reset.hidden = !Object.keys(zoom()).length;
        if (!listening) plot.on("plotly_relayout", remember).on("plotly_doubleclick", unzoom);
        listening = true;
      }
    } finally {
      drawing = false;
    }
  }

  // Plotly's `uirevision` drops a zoom as soon as Python sends a new range, so keep it here.
  function remember(change) {
    for (const key of Object.keys(change).filter((key) => /^[xy]axis\d*\.range/.test(key))) {
      const axis = key.split(".")[0];
      setZoom({ ...zoom(), [axis]: [...plot.layout[axis].range] });
      reset.hidden = false;
    }
  }
  const unzoom = () => { setZoom({}); drawn = null; draw(); };
  const save = (format) => Plotly.downloadImage(zoomed(dressed(data.spec, "#222", "#fff")), {
    format, filename: data.filename, width: 900, height: data.height + 100, scale: format === "png" ? 2 : 1,
  });
  const reset = Object.assign(button("Reset zoom", unzoom), { hidden: true });
  const title = element("span", {});
  const tools = [title, reset, button("SVG", () => save("svg")), button("PNG", () => save("png"))];
  root.append(plot, element("div", { className: "rs-tools" }, ...tools));
  const show = (spec) => { preview = spec; setTimeout(draw); }; // after the next request has left
  const watcher = new ResizeObserver(draw);
  watcher.observe(root);

  return (component) => {
    data = component.data;
    title.textContent = plot.ariaLabel = data.title;
    plot.style.height = `${data.height}px`;
    figures.set(data.id, show);
    show(drag.on ? preview : undefined);
    return () => {
      watcher.disconnect();
      if (figures.get(data.id) === show) figures.delete(data.id);
      window.Plotly?.purge(plot);
      root.remove();
    };
  };
}

function share(root) {
  let data;
  const message = element("div", { role: "status", hidden: true });
  const copy = button("Share", async () => {
    const link = element("input", { readOnly: true, value: data.link, ariaLabel: "Link" });
    const copied = !data.tooLarge && await navigator.clipboard?.writeText(data.link).then(() => true, () => false);
    const lead = data.tooLarge ? "" : copied ? "Link copied. " : "Copy this link. ";
    message.replaceChildren(lead + data.caveat, ...(data.tooLarge ? [] : [link]));
    message.hidden = false;
    if (!data.tooLarge) link.select();
  });
  root.append(copy, message);
  root.addEventListener("focusout", (event) => { message.hidden ||= !root.contains(event.relatedTarget); });
  root.onkeydown = (event) => { message.hidden ||= event.key === "Escape"; };
  return (component) => {
    data = component.data;
    root.dataset.run = data.run;
    // This part is mounted last in every run, and alone during a drag.
    Object.assign(drag, { send: component.setStateValue, busy: false });
    ask(drag.waiting);
    if (data.preview ? drag.on : !drag.on) overlay(data.preview);
  };
}

export function mount(component) {
  const { parentElement, data } = component;
  let root = parentElement.querySelector(`.rs-${data.kind}`);
  if (!root) {
    root = parentElement.appendChild(element("div", { className: `rs-${data.kind}` }));
    root.update = { slider, figure, share }[data.kind](root);
  }
  return root.update(component);
}
