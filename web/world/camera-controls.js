/** @file Turns movements on the screen into moves of the 3-D camera. */

import { Pose } from "./pose.js";
import { dot, unit } from "./vectors.js";

/** @import { Session } from "../link/session.js" */
/** @import { Values } from "../link/types.js" */
/** @import { Navigator, Point } from "../view/navigator.js" */
/** @import { Vector } from "./vectors.js" */

const DEGREES_PER_PIXEL = 0.35;
/** A point that was probed counts as under the cursor while it is seen this near to it. */
const ANCHOR_PIXELS = 12;
/** Where to look for a thing when the cursor has just missed it, as with points and lines. */
const NEARBY = [2, 4, 7].flatMap((radius) =>
  [0, 1, 2, 3, 4, 5].map((i) => [radius * Math.cos(i + radius), radius * Math.sin(i + radius)]),
);

/** It sends a "turn" event when the camera turns, or gets a new point to turn about. */
export class CameraControls extends EventTarget {
  #session;
  #navigator;
  #isProbing = false;

  /**
   * @param {Session} session
   * @param {Navigator} navigator
   */
  constructor(session, navigator) {
    super();
    this.#session = session;
    this.#navigator = navigator;
  }

  /** From the values and not from the picture on show, which lags behind them. */
  get #pose() {
    return new Pose(this.#session.values);
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  orbit(dx, dy) {
    const yaw = this.#session.number("camera.yaw") - dx * DEGREES_PER_PIXEL;
    const pitch = this.#session.number("camera.pitch") + dy * DEGREES_PER_PIXEL;
    this.#set({ "camera.yaw": yaw - 360 * Math.round(yaw / 360), "camera.pitch": pitch });
    this.dispatchEvent(new Event("turn"));
  }

  /**
   * Magnifies by `factor` towards what lies at `from`, and moves that to `to`.
   * @param {Point} from
   * @param {Point} to
   * @param {number} factor
   */
  move(from, to, factor) {
    const [start, end] = [from, to].map((point) => this.#placeOf(point));
    const pan = this.#session.vector("camera.pan").map((share, i) => share + end[i] - start[i]);
    const distance = this.#session.number("camera.distance");
    const allowed = distance / this.#session.limit("camera.distance", distance / factor);
    const zoom = allowed !== 1 && this.#pose.zoom(start, this.#depthAt(from), allowed);
    this.#set({ "camera.pan": pan, ...zoom });
  }

  /**
   * Makes the thing at `point` the one that the camera turns about.
   * @param {Point} point
   * @returns {Promise<boolean>} Whether there is one.
   */
  async turnAbout(point) {
    const around = () =>
      Promise.all(NEARBY.map(([x, y]) => this.#positionAt({ x: point.x + x, y: point.y + y })));
    const position = (await this.#positionAt(point)) ?? (await around()).find(Boolean);
    if (!position) return false;
    this.#set(this.#pose.turnAbout(position));
    this.dispatchEvent(new Event("turn"));
    return true;
  }

  /** @param {Vector} steps To the right, up and forward, in picture heights. */
  fly(steps) {
    this.#set(this.#pose.fly(steps));
  }

  /**
   * Looks from one end of an axis, or from the other if the camera is there already.
   * @param {number} axis
   * @param {number} sign
   */
  viewAlong(axis, sign) {
    if (!this.#navigator.hasCamera) return;
    const pose = this.#pose;
    const isThere = dot(pose.axes[2], unit(axis, sign)) < -0.99999;
    this.#set(pose.lookFrom(unit(axis, isThere ? -sign : sign)));
  }

  toggleOrthographic() {
    this.#set({ "camera.orthographic": !this.#session.values["camera.orthographic"] });
  }

  fit() {
    this.#set({ "camera.fit": true });
  }

  reset() {
    const angles = ["camera.yaw", "camera.pitch"].flatMap(
      (name) => this.#session.params.get(name) ?? [],
    );
    const defaults = Object.fromEntries(angles.map((param) => [param.name, param.default]));
    this.#set({ ...defaults, "camera.fit": true });
  }

  /** @param {Point} point */
  #placeOf(point) {
    const { middle, box } = this.#navigator;
    return [(point.x - middle.x) / box.height, (point.y - middle.y) / box.height];
  }

  /** @param {Point} point */
  async #positionAt(point) {
    const at = this.#navigator.locate(point);
    return at && (await this.#session.probe(Math.floor(at.x), Math.floor(at.y)))?.position;
  }

  /**
   * The depth of what lies at `point`, so that a zoom nears it and does not pass through. A zoom
   * cannot wait for the server, so it uses the last answer, which the cursor's reading has usually
   * asked for already. Where that is of another place, it uses the target's depth.
   * @param {Point} point
   */
  #depthAt(point) {
    if (!this.#isProbing) {
      this.#isProbing = true;
      this.#positionAt(point).then(() => {
        this.#isProbing = false;
      });
    }
    const [pose, anchor] = [this.#pose, this.#session.lastProbedPosition];
    if (!anchor || pose.depthOf(anchor) <= 0) return pose.reach;
    const [seen, place] = [pose.placeOf(anchor), this.#placeOf(point)];
    const pixels = Math.hypot(seen[0] - place[0], seen[1] - place[1]) * this.#navigator.box.height;
    return pixels <= ANCHOR_PIXELS ? pose.depthOf(anchor) : pose.reach;
  }

  /** @param {Values} values */
  #set(values) {
    const limited = Object.entries(values).map(([name, value]) => [
      name,
      typeof value === "number" ? this.#session.limit(name, value) : value,
    ]);
    this.#session.set(Object.fromEntries(limited));
  }
}
