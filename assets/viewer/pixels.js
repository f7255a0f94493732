// The film's greys, and the window that turns them into screen brightness.

/** Read a packet from components/viewer.py: a line of JSON, then the greys row by row. */
function unpackLayer(bytes) {
  const end = bytes.indexOf(10);
  const layer = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  const Greys = layer.bytes === 1 ? Uint8Array : Uint16Array;
  const body = bytes.subarray(end + 1);
  if (!layer.deflated) return { ...layer, greys: new Greys(new Uint8Array(body).buffer) };
  inflate(body, new Greys(layer.width * layer.height)).then((greys) => {
    layer.greys = greys; // until now, the preview stood in for it
    current?.redraw();
  });
  return layer;
}

/** Undo `Layer.deflated` of bonecore/imaging/display.py. The sums wrap round, as the steps did. */
async function inflate(bytes, greys) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const high = planes.subarray(-greys.length); // for 8 bits it is the low plane, which wraps away
  for (let at = 0, grey = 0; at < greys.length; at++) {
    greys[at] = grey = (grey + planes[at] + (high[at] << 8)) & 0xffff;
  }
  return greys;
}

class Painter {
  level = 0; // shift of the window's middle, in widths of the film's own window
  contrast = 0; // each unit halves the window's width
  inverted = false;
  #tile = document.createElement("canvas");
  #painted = null; // what the tile holds, so that dragging a mark does not repaint it

  /** Draw the part of the film that is in view, from the coarsest layer that still looks sharp. */
  paint(context, camera, layers) {
    const magnification = camera.zoom * devicePixelRatio;
    const ready = layers.filter(({ greys }) => greys);
    const layer = ready.find(({ step }) => step * magnification <= 1) ?? ready.at(-1);
    if (!layer) return;
    const [left, top, right, bottom] = camera.visible.map((edge) => (edge + 0.5) / layer.step);
    const [x, y] = [Math.max(Math.floor(left) - 1, 0), Math.max(Math.floor(top) - 1, 0)];
    const width = Math.min(Math.ceil(right) + 1, layer.width) - x;
    const height = Math.min(Math.ceil(bottom) + 1, layer.height) - y;
    if (width <= 0 || height <= 0) return;

    const wanted = [layer.step, x, y, width, height, this.level, this.contrast, this.inverted].join();
    if (wanted !== this.#painted) this.#fillTile(layer, x, y, width, height, layers[0].window);
    this.#painted = wanted;
    const { step } = layer;
    context.drawImage(this.#tile, x * step - 0.5, y * step - 0.5, width * step, height * step);
  }

  #fillTile(layer, x, y, width, height, [black, white]) {
    const middle = (black + white) / 2 + this.level * (white - black);
    const slope = ((this.inverted ? -255 : 255) * 2 ** this.contrast) / (white - black);
    const colours = new Uint32Array(256 ** layer.bytes);
    for (let grey = 0; grey < colours.length; grey++) {
      colours[grey] = 0xff000000 + 0x010101 * clamp(Math.round(127.5 + slope * (grey - middle)), 0, 255);
    }

    const image = new ImageData(width, height);
    const target = new Uint32Array(image.data.buffer);
    const { greys } = layer;
    for (let row = 0, to = 0; row < height; row++) {
      const start = (y + row) * layer.width + x;
      for (let from = start; from < start + width; from++) target[to++] = colours[greys[from]];
    }
    Object.assign(this.#tile, { width, height });
    this.#tile.getContext("2d").putImageData(image, 0, 0);
  }
}
