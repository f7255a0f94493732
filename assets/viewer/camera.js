// Where the film lies on the screen. Points are [x, y]: "file" points are in the file's own pixels,
// with pixel centres on whole numbers, and "screen" points in CSS pixels from the canvas's corner.

const mix = (a, b, share) => [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
const distance = (a, b) => Math.hypot(...minus(a, b));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function transform(matrix, [x, y]) {
  const point = matrix.transformPoint({ x, y });
  return [point.x, point.y];
}

class Camera {
  size = [1, 1]; // of the canvas
  aspect = 1; // a file pixel's height over its width
  orientation = new DOMMatrix();
  centre = [0, 0]; // the file point in the middle of the canvas
  zoom = 1; // screen pixels across one file pixel
  framed = null; // the box kept in view as the canvas resizes, until the user zooms or pans

  get matrix() {
    return new DOMMatrix()
      .translate(this.size[0] / 2, this.size[1] / 2)
      .multiply(this.orientation)
      .scale(this.zoom, this.zoom * this.aspect)
      .translate(-this.centre[0], -this.centre[1]);
  }

  toScreen(point) {
    return transform(this.matrix, point);
  }

  toFile(point) {
    return transform(this.matrix.inverse(), point);
  }

  /** The file's [left, top, right, bottom] at the canvas's edges. */
  get visible() {
    const [a, b] = [this.toFile([0, 0]), this.toFile(this.size)];
    return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[0], b[0]), Math.max(a[1], b[1])];
  }

  frame(box) {
    this.framed = box;
    if (!box) return;
    const [left, top, right, bottom] = box;
    const extent = transform(this.orientation, [right - left, (bottom - top) * this.aspect]);
    this.centre = mix([left, top], [right, bottom], 0.5);
    this.zoom = Math.min(...extent.map((length, axis) => this.size[axis] / Math.abs(length)));
  }

  resize(size) {
    this.size = size;
    this.frame(this.framed);
  }

  /** Turn or mirror what is on the screen now, whatever was done to it before. */
  reorient(matrix) {
    this.orientation = matrix.multiply(this.orientation);
    this.frame(this.framed);
  }

  /** Zoom by `factor`, and bring the file point under screen point `from` to screen point `to`. */
  move(from, to, factor = 1) {
    const held = this.toFile(from);
    this.zoom = clamp(this.zoom * factor, 0.02, 40);
    this.centre = minus(this.centre, minus(this.toFile(to), held));
    this.framed = null;
  }

  /** Bring a file point to the middle if it is out of sight. */
  follow(point) {
    if (this.toScreen(point).every((at, axis) => at >= 0 && at <= this.size[axis])) return;
    [this.centre, this.framed] = [point, null];
  }

  zoomBy(factor) {
    const middle = mix([0, 0], this.size, 0.5);
    this.move(middle, middle, factor);
  }
}
