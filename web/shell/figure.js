/** @file Draws a view as it is on the screen into one picture, with its legends, scale and bounds. */

/** @import { View } from "../view/view.js" */

/** The panels and lines that explain a picture. Buttons and the cursor's values are left out. */
const PANELS = ".legend, .classes, .scale, .tiles span";
const LINES = ".guides path, .region path";

/**
 * @param {View} view
 * @param {string} selector
 */
const visibleIn = ({ element }, selector) =>
  [...element.querySelectorAll(selector)].filter((each) => each.checkVisibility());

/**
 * Whether a figure would have more in it than the picture alone.
 * @param {View} view
 */
export const hasLegends = (view) => visibleIn(view, `${PANELS}, ${LINES}`).length > 0;

/**
 * @param {OffscreenCanvasRenderingContext2D} context
 * @param {Element} path In an SVG that covers the picture, in CSS pixels.
 */
function drawPath(context, path) {
  const style = getComputedStyle(path);
  context.strokeStyle = style.stroke;
  context.lineWidth = Number.parseFloat(style.strokeWidth);
  context.setLineDash(style.strokeDasharray.match(/[\d.]+/g)?.map(Number) ?? []);
  context.stroke(new Path2D(path.getAttribute("d") ?? ""));
}

/**
 * The hues of a colour bar or a direction wheel, or else the element's plain background.
 * @param {OffscreenCanvasRenderingContext2D} context
 * @param {Element} element
 * @param {DOMRect} box
 */
function backgroundOf(context, element, { x, y, width, height }) {
  const colours = element.getAttribute("data-colours")?.split(" ");
  if (!colours) return getComputedStyle(element).backgroundColor;
  const gradient = element.matches(".wheel")
    ? context.createConicGradient(0, x + width / 2, y + height / 2)
    : context.createLinearGradient(x, 0, x + width, 0);
  for (const [i, colour] of colours.entries()) {
    gradient.addColorStop(i / Math.max(colours.length - 1, 1), colour);
  }
  return gradient;
}

/**
 * A direction wheel is black in the middle, where vectors have no length.
 * @param {OffscreenCanvasRenderingContext2D} context Its path is the wheel's outline.
 * @param {DOMRect} box
 */
function shadeWheel(context, { x, y, width }) {
  const radius = width / 2;
  const shade = context.createRadialGradient(
    x + radius,
    y + radius,
    0,
    x + radius,
    y + radius,
    radius,
  );
  shade.addColorStop(0, "black");
  shade.addColorStop(1, "transparent");
  context.fillStyle = shade;
  context.fill();
}

/**
 * @param {OffscreenCanvasRenderingContext2D} context
 * @param {Element} element
 * @param {DOMRect} box
 */
function drawSwatch(context, element, { x, y, height }) {
  const swatch = getComputedStyle(element, "::before");
  const side = Number.parseFloat(swatch.width);
  const left = x + Number.parseFloat(getComputedStyle(element).paddingLeft);
  context.fillStyle = swatch.backgroundColor;
  context.fillRect(left, y + (height - side) / 2, side, side);
}

/**
 * @param {OffscreenCanvasRenderingContext2D} context
 * @param {Element} element
 */
function drawElement(context, element) {
  const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
  context.fillStyle = backgroundOf(context, element, box);
  context.beginPath();
  context.roundRect(
    box.x,
    box.y,
    box.width,
    box.height,
    Number.parseFloat(style.borderTopLeftRadius),
  );
  context.fill();
  if (element.matches(".wheel")) shadeWheel(context, box);
  if (element.matches(".swatch:not([aria-pressed=false])")) drawSwatch(context, element, box);
  for (const child of element.childNodes) {
    if (child instanceof Text) drawText(context, child, style, style.color);
    else if (child instanceof Element && child.checkVisibility()) drawElement(context, child);
  }
}

/**
 * @param {OffscreenCanvasRenderingContext2D} context
 * @param {Node} text
 * @param {CSSStyleDeclaration} style
 * @param {string} colour
 */
function drawText(context, text, style, colour) {
  const range = new Range();
  range.selectNodeContents(text);
  const { x, y, height } = range.getBoundingClientRect();
  context.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  context.fillStyle = colour;
  context.textBaseline = "middle";
  context.fillText(text.textContent ?? "", x, y + height / 2);
}

/**
 * @param {View} view
 * @returns {Promise<Blob>} A PNG, in the screen's pixels.
 */
export async function drawFigure(view) {
  const picture = await view.session.overlays.capture("view");
  if (!picture) throw new Error("no picture has come");
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.drawImage(picture, 0, 0);
  picture.close();

  const { x, y, width, height } = view.canvas.getBoundingClientRect();
  context.scale(canvas.width / width, canvas.height / height);
  for (const path of visibleIn(view, LINES)) drawPath(context, path);
  context.translate(-x, -y);
  for (const label of visibleIn(view, ".guides text")) {
    const style = getComputedStyle(label);
    drawText(context, label, style, style.fill);
  }
  for (const panel of visibleIn(view, PANELS)) drawElement(context, panel);
  return canvas.convertToBlob({ type: "image/png" });
}
