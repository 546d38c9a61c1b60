/*{
  "DESCRIPTION": "A drifting sea chart, with shaded relief and contour lines",
  "INPUTS": [
    { "NAME": "sea", "LABEL": "Sea level", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0.2, "MAX": 0.8 },
    { "NAME": "lines", "LABEL": "Contour lines", "TYPE": "float", "DEFAULT": 44, "MIN": 10, "MAX": 100 },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 2.6, "MIN": 0.5, "MAX": 8 },
    { "NAME": "relief", "LABEL": "Relief", "TYPE": "float", "DEFAULT": 0.6, "MIN": 0, "MAX": 1 },
    { "NAME": "drift", "LABEL": "Drift", "TYPE": "point2D", "DEFAULT": [0.4, 0.15],
      "MIN": [-1, -1], "MAX": [1, 1] },
    { "NAME": "graticule", "LABEL": "Graticule", "TYPE": "bool", "DEFAULT": true }
  ]
}*/

vec2 slope_at(ivec2 corner) {
    uint h = uint(corner.x) * 0x9e3779b1u ^ uint(corner.y) * 0x85ebca77u;
    h = (h ^ h >> 15) * 0x2c1b3c6du;
    return vec2(ivec2(h >> 20, h >> 8 & 0xfffu)) / 2048.0 - 1.0;
}

// Gradient noise: its height, and its slope in x and y.
vec3 noise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 f = fract(p), u = f * f * f * (f * (6.0 * f - 15.0) + 10.0);
    vec2 du = 30.0 * f * f * (f - 1.0) * (f - 1.0);
    vec3 corner[4];
    for (int i = 0; i < 4; i++) {
        ivec2 offset = ivec2(i & 1, i >> 1);
        vec2 slope = slope_at(cell + offset);
        corner[i] = vec3(dot(slope, f - vec2(offset)), slope);
    }
    vec3 bottom = mix(corner[0], corner[1], u.x), top = mix(corner[2], corner[3], u.x);
    float across = mix(corner[1].x - corner[0].x, corner[3].x - corner[2].x, u.y);
    return mix(bottom, top, u.y) + vec3(0, du * vec2(across, top.x - bottom.x));
}

vec3 terrain(vec2 p) {
    vec3 sum = vec3(0.5, 0, 0);
    mat2 frame = mat2(1);
    float weight = 0.55;
    for (int octave = 0; octave < 5; octave++) {
        vec3 n = noise(frame * p + 17.3 * float(octave));
        sum += weight * vec3(n.x, n.yz * frame);
        frame *= mat2(1.6, 1.2, -1.2, 1.6);
        weight *= 0.42;
    }
    return sum;
}

// Covers the pixels within `width` of where `value` is whole.
float stroke(float value, float per_pixel, float width) {
    return clamp(0.5 + 0.5 * width - abs(value - round(value)) / per_pixel, 0.0, 1.0);
}

void mainImage(out vec4 colour, in vec2 at) {
    float pixel = scale / iResolution.y, pen = max(iResolution.y / 800.0, 0.7);
    vec2 p = (at - 0.5 * iResolution.xy) * pixel + 0.15 * drift * iTime + vec2(4.2, 7.9);
    vec3 ground = terrain(p);
    float level = (ground.x - sea) * lines;
    float per_pixel = max(length(vec2(dFdx(level), dFdy(level))), 1e-5);
    float band = (floor(level) + 0.5) / lines;

    vec3 water = mix(vec3(0.56, 0.82, 0.8), vec3(0.13, 0.45, 0.58), smoothstep(-0.03, 0.11, -band));
    water = mix(water, vec3(0.04, 0.14, 0.3), smoothstep(0.06, 0.3, -band));
    vec3 land = mix(vec3(0.97, 0.93, 0.82), vec3(0.93, 0.72, 0.48), smoothstep(0.0, 0.13, band));
    land = mix(land, vec3(0.76, 0.36, 0.27), smoothstep(0.1, 0.28, band));
    float ashore = clamp(0.5 + level / per_pixel, 0.0, 1.0);
    vec3 chart = mix(water, land, ashore);

    float shade = dot(ground.yz, vec2(0.7, -0.7)) * relief * mix(0.12, 0.42, ashore);
    chart *= 1.0 + min(shade, 0.3 * shade) * vec3(1.1, 1.0, 0.7);

    float ink = max(0.3 * stroke(level, per_pixel, pen),
                    0.55 * stroke(level / 5.0, per_pixel / 5.0, 1.5 * pen));
    chart = mix(chart, mix(vec3(0.75, 0.92, 0.95), vec3(0.42, 0.2, 0.12), ashore), ink);
    chart = mix(chart, vec3(0.1, 0.18, 0.25), clamp(0.5 + pen - abs(level) / per_pixel, 0.0, 1.0));
    if (graticule) {
        float grid = max(stroke(p.x * 1.5, pixel * 1.5, pen), stroke(p.y * 1.5, pixel * 1.5, pen));
        chart = mix(chart, vec3(1.0 - 0.8 * ashore), 0.18 * grid);
    }
    colour = vec4(chart, 1);
}
