// Turning a message from the server into an image.

export function readFrame(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  frame.pixels = new Uint8Array(buffer, 4 + length);
  return frame;
}

export function fillImage(image, { pixels, palette }) {
  const words = new Int32Array(image.data.buffer);
  if (palette === null) {
    for (let at = 0, from = 0; at < words.length; at++, from += 3) {
      words[at] = opaque(pixels[from], pixels[from + 1], pixels[from + 2]);
    }
    return;
  }
  const colours = new Int32Array(256);
  colours.set(palette.match(/.{6}/g).map((hex) => opaque(...hex.match(/../g).map((part) => parseInt(part, 16)))));
  for (let at = 0; at < words.length; at++) words[at] = colours[pixels[at]];
}

function opaque(red, green, blue) {
  return (255 << 24) | (blue << 16) | (green << 8) | red;
}

// The pixels on a line, without its first.
export function lineBetween([x0, y0], [x1, y1]) {
  const steps = Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0));
  return Array.from({ length: steps }, (_, index) => [
    Math.round(x0 + ((x1 - x0) * (index + 1)) / steps),
    Math.round(y0 + ((y1 - y0) * (index + 1)) / steps),
  ]);
}
