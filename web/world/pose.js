/**
 * @file The camera as its parameters describe it, and the changes to them that move it. The maths
 * is that of server/view/world/camera.h. A place on the picture is [right, down] from its middle,
 * in picture heights.
 */

import { clamp } from "../kit/numbers.js";
import { combine, cross, dot, minus, normalised, unit } from "./vectors.js";

/** @import { Values } from "../link/types.js" */
/** @import { Vector } from "./vectors.js" */

const DEGREE = Math.PI / 180;

/**
 * The directions that yaw and pitch are measured from.
 * @param {Values} values
 */
function horizonOf(values) {
  const name = String(values["camera.up"]);
  const up =
    name === "custom"
      ? normalised(/** @type {Vector} */ (values["camera.up_vector"]))
      : unit("xyz".indexOf(name.slice(-1)), name.startsWith("-") ? -1 : 1);
  const along = unit(Math.abs(up[0]) > Math.cos(25 * DEGREE) ? 1 : 0);
  const x = normalised(combine([1, -dot(along, up)], [along, up]));
  return { x, up, front: cross(x, up) };
}

export class Pose {
  #horizon;
  #distance;
  #scale;
  #pan;
  #isOrthographic;
  #heightAtUnitDepth;

  /** @param {Values} values */
  constructor(values) {
    const [yaw, pitch, fov] = ["yaw", "pitch", "fov"].map(
      (name) => Number(values[`camera.${name}`]) * DEGREE,
    );
    this.#horizon = horizonOf(values);
    const { x, up, front } = this.#horizon;
    const level = combine([Math.sin(yaw), Math.cos(yaw)], [x, front]);
    const right = combine([Math.cos(yaw), -Math.sin(yaw)], [x, front]);
    const forward = combine([-Math.cos(pitch), -Math.sin(pitch)], [level, up]);
    /** Right, down and forward. */
    this.axes = [right, cross(forward, right), forward];
    this.target = /** @type {Vector} */ (values["camera.target"]);
    this.#distance = Number(values["camera.distance"]);
    this.#scale = Number(values["camera.scale"]);
    this.#pan = /** @type {number[]} */ (values["camera.pan"]);
    this.#isOrthographic = values["camera.orthographic"] === true;
    this.#heightAtUnitDepth = 2 * Math.tan(fov / 2);
  }

  /** The target's depth. */
  get reach() {
    return this.#distance * this.#scale;
  }

  /** @param {Vector} point */
  depthOf(point) {
    return this.reach + dot(minus(point, this.target), this.axes[2]);
  }

  /** @param {Vector} point */
  placeOf(point) {
    return this.#across(point).map((length) => length / this.#heightAt(this.depthOf(point)));
  }

  /**
   * Magnifies by `factor` towards the point at that place and depth, which stays where it is seen.
   * @param {number[]} place
   * @param {number} depth
   * @param {number} factor
   * @returns {Values}
   */
  zoom(place, depth, factor) {
    const across = place.map(
      (share, i) => share * this.#heightAt(depth) - this.#pan[i] * this.#heightAt(this.reach),
    );
    const toPoint = combine([...across, depth - this.reach], this.axes);
    return {
      "camera.distance": this.#distance / factor,
      "camera.target": combine([1, 1 - 1 / factor], [this.target, toPoint]),
    };
  }

  /**
   * Makes `point` the target, and leaves the picture as it is.
   * @param {Vector} point
   * @returns {Values}
   */
  turnAbout(point) {
    const reach = this.#isOrthographic ? this.reach : this.depthOf(point);
    const pan = this.#across(point).map((length) => length / this.#heightAt(reach));
    return { "camera.target": point, "camera.distance": reach / this.#scale, "camera.pan": pan };
  }

  /**
   * Moves to the right, up along the world's own vertical, and forward, in picture heights at the
   * target. An orthographic picture would not change by going forward, so it is magnified.
   * @param {Vector} steps
   * @returns {Values}
   */
  fly([right, up, forward]) {
    const steps = [right, up, this.#isOrthographic ? 0 : forward];
    const lengths = steps.map((step) => step * Math.max(this.#heightAtUnitDepth, 0.1) * this.reach);
    const directions = [this.axes[0], this.#horizon.up, this.axes[2], this.target];
    return {
      "camera.target": combine([...lengths, 1], directions),
      ...(this.#isOrthographic && { "camera.distance": this.#distance * 2 ** -forward }),
    };
  }

  /**
   * Looks from that side of the target.
   * @param {Vector} side A unit vector.
   * @returns {Values}
   */
  lookFrom(side) {
    const { x, up, front } = this.#horizon;
    const level = [dot(side, x), dot(side, front)];
    return {
      "camera.yaw": Math.hypot(...level) < 1e-9 ? 0 : Math.atan2(level[0], level[1]) / DEGREE,
      "camera.pitch": Math.asin(clamp(dot(side, up), -1, 1)) / DEGREE,
    };
  }

  /**
   * How far a point lies to the right of the line of sight, and below it.
   * @param {Vector} point
   */
  #across(point) {
    return this.#pan.map(
      (share, i) =>
        dot(minus(point, this.target), this.axes[i]) + share * this.#heightAt(this.reach),
    );
  }

  /** @param {number} depth */
  #heightAt(depth) {
    return this.#heightAtUnitDepth * (this.#isOrthographic ? this.reach : depth);
  }
}
