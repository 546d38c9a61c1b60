/*{
  "DESCRIPTION": "Northern lights over a mountain lake",
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 4 },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 2.5 },
    { "NAME": "height", "LABEL": "Curtain height", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0.1, "MAX": 1 },
    { "NAME": "ripple", "LABEL": "Ripples", "TYPE": "float", "DEFAULT": 0.35, "MIN": 0, "MAX": 1 },
    { "NAME": "hem", "LABEL": "Lower colour", "TYPE": "color", "DEFAULT": [0.2, 1, 0.6, 1] },
    { "NAME": "crown", "LABEL": "Upper colour", "TYPE": "color", "DEFAULT": [0.6, 0.3, 1, 1] },
    { "NAME": "stars", "LABEL": "Stars", "TYPE": "bool", "DEFAULT": true }
  ]
}*/

// Light enough for a CPU: all noise is one-dimensional, there is no sin(), exp() or pow(), and the
// lake is the same sky, looked up at a mirrored position.

const float SHORE = 0.24;

float hash(float n) {
    n = fract(n * 0.1031);
    n *= n + 33.33;
    return fract(2.0 * n * n);
}

float noise(float x) {
    float cell = floor(x), f = x - cell;
    return mix(hash(cell), hash(cell + 1.0), f * f * (3.0 - 2.0 * f));
}

// Close to a sine of period 1.
float wave(float x) {
    float f = fract(x) - 0.5;
    return f * (8.0 - 16.0 * abs(f));
}

float zigzag(float x) { return abs(fract(x) - 0.5); }

// A sheet of light with a sharp hem, that fades upward in rays. Returns its two colours' weights.
vec2 curtain(vec2 p, float time, float base, float tilt, float seed) {
    float x = p.x * (1.0 + 0.3 * p.y); // rays converge overhead
    float fold = wave(x * 0.62 + time * 0.021 + seed);
    float along = x + 0.19 * fold;
    float edge = base + tilt * x + 0.06 * wave(along * 0.5 - time * 0.013 + seed * 1.7) +
                 0.03 * wave(along * 1.7 + time * 0.035);
    float coarse = noise(along * 11.0 - time * 0.35 + seed * 40.0);
    float fine = noise(along * 67.0 + time * 0.9);
    float rays = 0.3 + 0.5 * coarse + 0.25 * fine * coarse + 0.08 * fine;

    float above = p.y - edge;
    float up = max(above, 0.0) / (height * 0.5 * rays);
    float fade = 1.0 / (1.0 + up * (1.5 + up * up * 7.0));
    float sheet = smoothstep(-0.025, 0.025, above) * fade * rays;
    float halo = 0.035 / (1.0 + 60.0 * above * above);
    float presence = 0.6 + 0.4 * wave(along * 0.37 + time * 0.017 + seed * 2.3);
    return presence * vec2(sheet * fade * rays * 4.0 + halo, sheet * up * 1.7);
}

float starlight(vec2 p, float time) {
    vec2 grid = p * 46.0, cell = floor(grid);
    float a = hash(cell.x + 131.7 * cell.y), b = fract(a * 57.0), c = fract(a * 913.0);
    vec2 offset = (grid - cell - 0.15 - 0.7 * vec2(b, c)) * min(iResolution.y, 900.0) / 46.0;
    float size = a * a * a;
    return size * size * size * max(1.0 - 0.4 * dot(offset, offset), 0.0) *
           (0.35 + 0.8 * zigzag(time * 0.3 + b * 9.0));
}

void mainImage(out vec4 colour, in vec2 at) {
    float time = iTime * speed, pixel = 1.0 / iResolution.y;
    vec2 p = vec2(at.x - 0.5 * iResolution.x, at.y) * pixel - vec2(0, SHORE);

    float depth = max(-p.y, 0.0);
    float distant = 1.0 / (depth + 0.07);
    float swell = noise(distant * 13.0 + time * 0.7 + 0.7 * wave(p.x * distant * 0.3));
    p.x += (swell - 0.5) * depth * ripple * 0.2;
    p.y = abs(p.y) + depth * (0.5 + (swell - 0.5) * ripple * 0.4);

    vec2 light = curtain(p, time, 0.33, 0.13, 0.1) +
                 0.4 * curtain(p * vec2(-1.5, 1.5), time, 0.34, 0.05, 3.45);
    vec3 low = hem.rgb * hem.rgb * glow, high = crown.rgb * crown.rgb * glow;
    float horizon = 1.0 / (1.0 + 40.0 * p.y * p.y);
    vec3 haze = vec3(0.008, 0.03, 0.06) + 0.035 * low;
    vec3 scene = vec3(0.001, 0.002, 0.009) + haze * horizon + light.x * low + light.y * high;
    scene += 0.1 * glow * light.x * light.x; // the brightest folds burn toward white
    if (stars && depth == 0.0) scene += starlight(p, time) * (1.0 - horizon);

    float crags = 0.03 * zigzag(p.x * 6.7) + 0.012 * zigzag(p.x * 17.3) + 0.004 * zigzag(p.x * 47.0);
    float far = 0.015 + 0.17 * zigzag(p.x * 1.1 + 0.72) + 0.09 * zigzag(p.x * 2.9 + 0.2) + crags;
    float near = 0.2 * abs(p.x + 0.08) - 0.075 + 0.1 * zigzag(p.x * 1.9) + 0.7 * crags;
    near = min(near, 0.12 + 0.3 * near);
    scene = mix(scene, haze * max(0.62 - 2.6 * p.y, 0.1), clamp((far - p.y) / pixel, 0.0, 1.0));
    scene = mix(scene, haze * max(0.1 - 0.5 * p.y, 0.02), clamp((near - p.y) / pixel, 0.0, 1.0));

    if (depth > 0.0) scene *= 0.6 - 1.2 * depth;
    colour = vec4(sqrt(scene / (0.75 + 0.6 * scene.g)), 1);
}
