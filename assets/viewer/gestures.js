// Mouse, pen, touch and keys, turned into calls on the viewer.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": "zoomIn", "=": "zoomIn", "-": "zoomOut" };
const SLIP = 4; // screen pixels that a press may wander and still be a click

function listen(canvas, viewer) {
  const pointers = new Map();
  let press = null; // { start, moved, drag }, while exactly one pointer is down

  const at = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const on = (type, handle) =>
    canvas.addEventListener(type, (event) => {
      handle(event);
      viewer.redraw();
    }, { passive: false });
  const endPress = () => {
    if (press?.moved) press.drag.end?.();
    press = null;
  };

  on("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at(event));
    endPress();
    if (pointers.size === 1) press = { start: at(event), drag: viewer.grab(at(event), event) };
  });

  on("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), at(event)];
    if (!from) return;
    if (pointers.size === 2) {
      const other = [...pointers].find(([id]) => id !== event.pointerId)[1];
      const pinch = distance(to, other) / distance(from, other) || 1;
      viewer.camera.move(mix(from, other, 0.5), mix(to, other, 0.5), pinch);
    } else if (press) {
      press.moved ||= distance(press.start, to) > SLIP;
      if (!press.moved) return;
      press.drag.move(from, to);
    }
    pointers.set(event.pointerId, to);
  });

  for (const type of ["pointerup", "pointercancel"]) {
    on(type, (event) => {
      pointers.delete(event.pointerId);
      if (type === "pointerup" && event.button === 0 && press && !press.moved) viewer.click(press.start);
      endPress();
    });
  }

  on("wheel", (event) => {
    event.preventDefault();
    viewer.camera.move(at(event), at(event), 2 ** (-clamp(event.deltaY, -120, 120) / 400));
  });

  on("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return; // the browser's own zoom and history
    if (event.key in ZOOMS) viewer.actions[ZOOMS[event.key]]();
    else if (event.key in ARROWS) viewer.arrow(ARROWS[event.key], event.shiftKey);
    else return;
    event.preventDefault();
  });

  for (const type of ["focus", "blur"]) on(type, () => {}); // the hint follows the focus

  on("contextmenu", (event) => event.preventDefault());
}

/** The toolbar is one stop for Tab, and the left and right arrows move along it. */
function rove(toolbar) {
  const buttons = [...toolbar.querySelectorAll("button")];
  const stopAt = (chosen) => buttons.forEach((button) => (button.tabIndex = button === chosen ? 0 : -1));
  stopAt(buttons[0]);
  toolbar.addEventListener("focusin", ({ target }) => stopAt(target));
  toolbar.onkeydown = ({ key, target }) => {
    const step = ARROWS[key]?.[0];
    if (step) buttons.at((buttons.indexOf(target) + step) % buttons.length).focus();
  };
}
