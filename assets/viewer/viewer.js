// One film on one canvas. Only a finished ROI or a calibration goes back to the server.

const HINTS = {
  roi: matchMedia("(pointer: coarse)").matches
    ? "Tap or drag the circle. Pinch to zoom."
    : "Click or drag the circle; arrows nudge it. Scroll to zoom.",
  poles: "Click the patella's upper pole.",
  lowerPole: "Now click its lower pole.",
  ruler: "Drag from one end to the other.",
  window: "Drag up for brighter, right for more contrast.",
};
const KEY_HINTS = {
  roi: "Arrows move the circle, faster with Shift. + and − zoom.",
  window: "↑ for brighter, → for more contrast.",
};

class Viewer {
  camera = new Camera();
  painter = new Painter();
  tool = "roi";
  roi = null;
  poles = [];
  ruler = null;
  #film = null; // as described by components/viewer.py
  #report = null;
  #frame = 0;
  #nudging = 0;

  /** `inbox` holds the pixels and the overlay, which arrive apart from the film's description. */
  constructor(root, inbox) {
    this.inbox = inbox;
    this.find = (selector) => root.querySelector(selector);
    this.canvas = this.find("canvas");
    this.toolButtons = root.querySelectorAll("[data-tool]");

    listen(this.canvas, this);
    rove(this.find(".toolbar"));
    this.find(".toolbar").onclick = ({ target }) => {
      const { tool, action } = target.closest("button")?.dataset ?? {};
      if (tool) this.tool = tool;
      if (action) this.actions[action]();
      this.redraw();
    };
    this.find(".overlay input").oninput = () => this.redraw();
    this.find(".calibration").onsubmit = (event) => {
      event.preventDefault();
      this.#calibrate(this.find(".calibration input").valueAsNumber);
    };
    new ResizeObserver(() => {
      const { width, height } = this.canvas.getBoundingClientRect();
      if (width && height) this.camera.resize([width, height]);
      this.redraw();
    }).observe(this.canvas);
  }

  actions = {
    zoomIn: () => this.camera.zoomBy(1.5),
    zoomOut: () => this.camera.zoomBy(1 / 1.5),
    fullResolution: () => {
      this.camera.centre = this.roi ?? this.camera.centre;
      this.camera.zoomBy(1 / this.camera.zoom);
    },
    wholeFilm: () => this.camera.frame(this.#edges),
    invert: () => (this.painter.inverted = !this.painter.inverted),
    flip: () => this.camera.reorient(new DOMMatrix().flipX()),
    rotate: () => this.camera.reorient(new DOMMatrix([0, 1, -1, 0, 0, 0])),
    reset: () => {
      this.painter = new Painter();
      this.ruler = null;
      this.camera.orientation = new DOMMatrix();
      this.camera.frame(this.#film.focus ?? this.#edges);
    },
  };

  /** Take the server's word on the film. Its marks are taken only when it changed them itself. */
  update(film, report) {
    const before = this.#film;
    [this.#film, this.#report] = [film, report];
    this.camera.aspect = this.#spacing[1] / this.#spacing[0];
    if (film.id !== before?.id) {
      this.tool = "roi";
      this.actions.reset();
      this.#takeLostFocus();
    }
    if (film.id !== before?.id || film.revision !== before.revision) {
      [this.roi, this.poles] = [film.roi, film.poles ?? []];
    }
    this.redraw();
  }

  /** What a drag that starts at this screen point does. */
  grab(start, { button, pointerType }) {
    const { camera } = this;
    const reach = pointerType === "touch" ? 22 : 9;
    const near = (point, radius = reach) => point && distance(camera.toScreen(point), start) <= radius;
    const pan = { move: (from, to) => camera.move(from, to) };

    if (button === 1) return pan;
    if (button === 2 || this.tool === "window") {
      return { move: (from, to) => this.#window(minus(to, from)) };
    }
    if (this.tool === "ruler") {
      const held = this.ruler?.findIndex((end) => near(end)) ?? -1;
      const fixed = held < 0 ? camera.toFile(start) : this.ruler[1 - held];
      return { move: (_, to) => (this.ruler = [fixed, camera.toFile(to)]) };
    }
    if (this.tool === "roi" && near(this.roi, Math.max(this.#roiRadius, reach))) {
      const offset = minus(start, camera.toScreen(this.roi));
      return {
        move: (_, to) => (this.roi = this.#pixel(camera.toFile(minus(to, offset)))),
        end: () => this.#reportMarks(),
      };
    }
    const pole = this.poles.length === 2 ? this.poles.findIndex((point) => near(point)) : -1;
    if (pole < 0) return pan;
    return {
      move: (_, to) => this.#setPoles(this.poles.with(pole, this.#pixel(camera.toFile(to)))),
      end: () => this.#reportMarks(),
    };
  }

  click(screenPoint) {
    const point = this.camera.toFile(screenPoint);
    const pixel = this.#pixel(point);
    if (distance(point, pixel) > 1) return; // beside the film
    if (this.tool === "roi") {
      this.roi = pixel;
      this.#reportMarks();
    } else if (this.tool === "poles" && this.poles.length === 1) {
      this.#setPoles([this.poles[0], pixel]);
      this.tool = "roi";
      this.#reportMarks();
    } else if (this.tool === "poles") {
      this.poles = [pixel];
    }
  }

  /** An arrow key, as a direction on the screen. */
  arrow(direction, far) {
    if (this.tool === "window") this.#window(direction.map((step) => step * (far ? 40 : 10)));
    else this.#nudge(direction, far);
  }

  /** Move the ROI one file pixel, or a millimetre. With none, it starts in the middle of the view. */
  #nudge(direction, far) {
    this.roi ??= this.#pixel(this.camera.centre);
    const step = transform(this.camera.orientation.inverse(), direction);
    const pixels = this.#spacing.map((mm) => (!far ? 1 : this.#film.spacing ? Math.max(1 / mm, 1) : 10));
    this.roi = this.#pixel(this.roi.map((value, axis) => value + step[axis] * pixels[axis]));
    this.camera.follow(this.roi);
    clearTimeout(this.#nudging);
    this.#nudging = setTimeout(() => this.#reportMarks(), 200);
  }

  redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #window([across, down]) {
    const { painter } = this;
    painter.contrast = clamp(painter.contrast + across / 150, -3, 10);
    painter.level += down / 400 / 2 ** painter.contrast;
  }

  /** The button that opened the film is going. Someone who pressed it by key carries on from here. */
  #takeLostFocus() {
    const opener = document.activeElement;
    const look = () => {
      if (document.activeElement === opener && opener !== document.body) return;
      watch.disconnect();
      if (document.activeElement !== document.body) return;
      this.canvas.focus({ preventScroll: true });
      if (!this.canvas.matches(":focus-visible")) this.canvas.blur();
    };
    const watch = new MutationObserver(look);
    watch.observe(document.body, { childList: true, subtree: true });
    look();
  }

  get #edges() {
    return [-0.5, -0.5, this.#film.width - 0.5, this.#film.height - 0.5];
  }

  /** Millimetres a pixel along x and y. With no scale, lengths are in pixels and labelled so. */
  get #spacing() {
    const { spacing } = this.#film;
    return spacing ? [spacing.column, spacing.row] : [1, 1];
  }

  get #pixelsPerMm() {
    return this.#film.spacing ? this.camera.zoom / this.#spacing[0] : 0;
  }

  get #roiRadius() {
    return this.#film.radius_mm * this.#pixelsPerMm;
  }

  get #rulerLength() {
    return Math.hypot(...minus(...this.ruler).map((pixels, axis) => pixels * this.#spacing[axis]));
  }

  /** The film's pixel nearest to a file point. */
  #pixel([x, y]) {
    const { width, height } = this.#film;
    return [clamp(Math.round(x), 0, width - 1), clamp(Math.round(y), 0, height - 1)];
  }

  #setPoles(poles) {
    this.poles = poles;
    this.roi = this.#pixel(mix(...poles, 2 / 3));
  }

  #reportMarks() {
    this.#report("marks", { roi: this.roi, poles: this.poles.length === 2 ? this.poles : null });
  }

  #calibrate(knownMm) {
    const [column, row] = this.#spacing.map((mm) => (mm * knownMm) / this.#rulerLength);
    this.#report("calibration", { row, column });
    this.tool = "roi";
    this.redraw();
  }

  #draw() {
    const { camera, canvas, inbox } = this;
    const film = this.#film;
    const layers = inbox.film === film.id ? inbox.layers : [];
    const overlay = inbox.overlay?.film === film.id ? inbox.overlay : null;

    [canvas.width, canvas.height] = camera.size.map((length) => Math.round(length * devicePixelRatio));
    const context = canvas.getContext("2d");
    context.scale(canvas.width / camera.size[0], canvas.height / camera.size[1]);
    context.save();
    context.setTransform(context.getTransform().multiply(camera.matrix));
    if (layers.length) this.painter.paint(context, camera, layers);
    if (overlay) {
      const [left, top, right, bottom] = overlay.box;
      context.globalAlpha = this.find(".overlay input").valueAsNumber;
      context.drawImage(overlay.image, left, top, right - left, bottom - top);
    }
    context.restore();

    const pen = new Pen(context, camera);
    pen.poles(this.poles);
    if (this.roi) pen.roi(this.roi, this.#roiRadius, film.unsure);
    if (film.spacing) pen.scaleBar(this.#pixelsPerMm);
    if (this.ruler) pen.ruler(this.ruler, `${this.#rulerLength.toFixed(1)} ${film.spacing ? "mm" : "pixels"}`);
    this.#showControls(layers, overlay);
  }

  #showControls(layers, overlay) {
    const halfMarked = this.tool === "poles" && this.poles.length === 1;
    for (const button of this.toolButtons) button.ariaPressed = button.dataset.tool === this.tool;
    this.canvas.ariaBusy = layers.at(-1)?.step !== 1;
    const keyHint = this.canvas.matches(":focus-visible") && KEY_HINTS[this.tool];
    this.find(".hint").textContent = keyHint || HINTS[halfMarked ? "lowerPole" : this.tool];
    this.find("output").textContent = this.roi ? `ROI ${this.roi.join(", ")}` : "";
    this.find(".stamp").hidden = !this.#film.simulated;
    this.find(".calibration").hidden = !(this.tool === "ruler" && this.ruler && this.#rulerLength);
    this.find(".overlay").hidden = !overlay;
    this.find(".overlay .name").textContent = overlay?.name;
  }
}
