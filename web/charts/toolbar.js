/** @file The controls that apply to all of a stream's charts. */

import { download, h, setText } from "../kit/dom.js";
import { percent, stepText } from "../kit/numbers.js";
import { recall, remember } from "../kit/storage.js";
import { toast } from "../kit/toast.js";
import { getPlots } from "../link/api.js";

/** The slider's first notch and its last, as shares of the steps on show. */
const [LEAST_SHARE, MOST_SHARE] = [0.001, 0.1];

/** @param {() => void} changed */
export function smoothingControl(changed) {
  const range = { type: "range", min: 0, max: 1, step: 0.025 };
  const input = h("input", { ...range, "aria-label": "Smoothing" });
  input.value = recall("localStorage", "smoothing") ?? "0";
  const text = h("output");
  input.oninput = () => {
    remember("localStorage", "smoothing", input.value);
    changed();
  };

  /** The span of the average, or 0 for none. @param {import("./axis.js").Axis} axis */
  const spanOn = ({ range: [low, high] }) => {
    const share = LEAST_SHARE * (MOST_SHARE / LEAST_SHARE) ** input.valueAsNumber;
    return input.valueAsNumber && Number((share * (high - low)).toPrecision(2));
  };
  const show = (/** @type {import("./axis.js").Axis} */ axis) => {
    input.ariaValueText = spanOn(axis) ? `${stepText(spanOn(axis))} steps` : "off";
    setText(text, input.ariaValueText);
    input.style.setProperty("--to", percent(input.valueAsNumber));
  };
  return { element: h("label", { class: "smoothing" }, "Smoothing", input, text), spanOn, show };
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
