/** @file The controls that apply to all of a stream's charts. */

import { download, h, setText } from "../kit/dom.js";
import { percent } from "../kit/numbers.js";
import { recall, remember } from "../kit/storage.js";
import { toast } from "../kit/toast.js";
import { getPlots } from "../link/api.js";

/** At its end, the slider averages over 10 to this power samples. */
const DECADES = 4;

/** @param {() => void} changed */
export function smoothingControl(changed) {
  const input = h("input", { type: "range", min: 0, max: 1, step: 0.025 });
  input.value = recall("localStorage", "smoothing") ?? "0";
  const text = h("output");
  const weight = () => 1 - Number((10 ** (-DECADES * input.valueAsNumber)).toPrecision(2));
  const show = () => {
    input.ariaValueText = weight() ? String(Number(weight().toFixed(DECADES + 1))) : "off";
    setText(text, input.ariaValueText);
    input.style.setProperty("--to", percent(input.valueAsNumber));
  };
  input.oninput = () => {
    remember("localStorage", "smoothing", input.value);
    show();
    changed();
  };
  show();
  input.ariaLabel = "Smoothing";
  return { element: h("label", { class: "smoothing" }, "Smoothing", input, text), weight };
}

/** @param {string} name The stream's. */
export function csvButton(name) {
  const save = async () => {
    button.disabled = true;
    try {
      download(await getPlots(name), `${name}.csv`);
    } catch (error) {
      toast(`The curves could not be saved. ${/** @type {Error} */ (error).message}`, "error");
    }
    button.disabled = false;
  };
  const title = "Save every sample of every curve";
  const button = h("button", { class: "button", title, onclick: save }, "Save CSV");
  return button;
}
