/** @file One stream's picture, and all that lies over it. */

import { h } from "../kit/dom.js";
import { Session } from "../link/session.js";
import { MeasureTool } from "../measure/tool.js";
import { overlayLayer } from "../overlays/layer.js";
import { maskLegend } from "../overlays/mask-legend.js";
import { linkButton } from "../shell/linked-tiles.js";
import { axes } from "../world/axes.js";
import { colourBars } from "../world/colour-bars.js";
import { followFlight } from "../world/flight.js";
import { Guides } from "../world/guides.js";
import { worldTools } from "../world/tools.js";
import { captureInput } from "./capture.js";
import { Fit } from "./fit.js";
import { followGestures } from "./gestures.js";
import { forwardKeys } from "./keys.js";
import { displayWarning, legend } from "./legend.js";
import { marks } from "./marks.js";
import { endedBanner, stateMessages } from "./messages.js";
import { Navigator } from "./navigator.js";
import { caption, wipe, zoomBar } from "./picture-controls.js";
import { Player } from "./player.js";
import { probe } from "./probe.js";

export class View {
  #life = new AbortController();

  /**
   * @param {string} name
   * @param {() => void} dismissed The user has closed this tile.
   */
  constructor(name, dismissed) {
    const { signal } = this.#life;
    const canvas = h("canvas", {
      class: "picture",
      width: 1,
      height: 1,
      tabindex: 0,
      role: "application",
      "aria-roledescription": "live picture",
      "aria-describedby": "picture-help",
    });
    this.canvas = canvas;
    this.session = new Session(name, canvas);
    this.navigator = new Navigator(this.session, canvas);
    this.fit = new Fit(this.session, canvas, signal);
    this.player = new Player(this.session, signal);
    // The guides keep clear of these two, so these must hear of each picture first.
    const [bars, corner] = [colourBars(this.session), axes(this)];
    this.guides = new Guides(this, signal);
    this.measure = new MeasureTool(this, signal);

    const { tiles, scale } = marks(this.session, this.navigator, canvas, signal);
    this.element = h(
      "section",
      { class: "view" },
      canvas,
      overlayLayer(this.session, signal),
      tiles,
      this.guides.element,
      this.measure.outline,
      wipe(this.session, this.navigator),
      caption(this.session, dismissed),
      forwardKeys(this.session, canvas),
      captureInput(this.session, this.navigator, canvas, signal),
      h(
        "div",
        { class: "readings" },
        probe(this.session, this.navigator, canvas, signal),
        displayWarning(this.session),
        this.measure.card,
        scale,
        maskLegend(this.session, signal),
        legend(this.session),
        bars,
      ),
      corner,
      zoomBar(this, [linkButton(signal), ...this.measure.buttons, ...worldTools(this)], signal),
      ...stateMessages(this.session),
      endedBanner(this.session),
    );
    followFlight(canvas, this.navigator, signal);
    followGestures(canvas, this.session, this.navigator);
    this.session.watch(["params", "state"], () => {
      canvas.ariaLabel = this.session.label;
      this.element.ariaLabel = `Stream ${this.session.label}`;
      canvas.dataset.drag = this.navigator.drag;
      this.element.dataset.state = this.session.state;
    });
    // For programs that drive the page, such as its tests.
    this.session.watch(["values", "stats", "frame"], () => {
      canvas.toggleAttribute("data-settled", this.session.isSettled);
    });
    this.#restWhileUnseen(signal);
  }

  close() {
    this.#life.abort();
    this.session.close();
    this.element.remove();
  }

  /**
   * A background tab is unseen, and so is a notebook's cell that has scrolled away.
   * @param {AbortSignal} signal
   */
  #restWhileUnseen(signal) {
    let isOnScreen = true;
    const update = () => this.session.setHidden(document.hidden || !isOnScreen);
    const observer = new IntersectionObserver((entries) => {
      isOnScreen = entries[entries.length - 1].isIntersecting;
      update();
    });
    observer.observe(document.body); // a view is out of sight while its curves take its room
    signal.addEventListener("abort", () => observer.disconnect());
    document.addEventListener("visibilitychange", update, { signal });
    update();
  }
}
