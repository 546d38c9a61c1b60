/*{
  "DESCRIPTION": "A Julia set, embossed in gold on enamel",
  "INPUTS": [
    { "NAME": "seed", "LABEL": "Seed", "TYPE": "point2D", "DEFAULT": [-0.765, 0.135],
      "MIN": [-1.2, -1], "MAX": [0.6, 1] },
    { "NAME": "wander", "LABEL": "Wander", "TYPE": "float", "DEFAULT": 0.3, "MIN": 0, "MAX": 1 },
    { "NAME": "zoom", "LABEL": "Zoom", "TYPE": "float", "DEFAULT": 1.1, "MIN": 0.5, "MAX": 8 },
    { "NAME": "detail", "LABEL": "Iterations", "TYPE": "float", "DEFAULT": 160, "MIN": 20, "MAX": 600 },
    { "NAME": "metal", "LABEL": "Metal", "TYPE": "color", "DEFAULT": [1, 0.78, 0.42, 1] },
    { "NAME": "enamel", "LABEL": "Enamel", "TYPE": "color", "DEFAULT": [0.08, 0.42, 0.55, 1] }
  ]
}*/

vec2 times(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

void mainImage(out vec4 colour, in vec2 at) {
    float pixel = 2.0 / (zoom * min(iResolution.y, 0.6 * iResolution.x));
    vec2 start = (at - 0.5 * iResolution.xy) * pixel;
    vec2 c = seed + 0.04 * wander * vec2(sin(0.23 * iTime), sin(0.31 * iTime));

    // The derivative gives the distance to the set, and which way it lies.
    vec2 z = start, dz = vec2(1, 0);
    float steps = 0.0;
    for (; steps < detail && dot(z, z) < 1e4; steps++) {
        dz = 2.0 * times(z, dz);
        z = times(z, z) + c;
    }

    vec3 gold = pow(metal.rgb, vec3(2.2)), glaze = pow(enamel.rgb, vec3(2.2));
    vec3 sum = gold * 0.55;
    float radius = length(z), rate = length(dz);
    if (radius >= 100.0 && rate < 1e18) {
        float gap = radius * log(radius) / rate;
        float depth = steps - log2(log2(radius)) + 3.0;
        vec2 away = times(z / radius, vec2(dz.x, -dz.y) / rate);
        float lit = 0.5 + 0.5 * dot(away, vec2(cos(0.4 * iTime + 2.2), sin(0.4 * iTime + 2.2)));

        float closeness = 1.0 / (1.0 + 14.0 * gap);
        float engraving = 0.5 + 0.5 * cos(6.2832 * depth);
        sum = glaze * closeness * (0.1 + lit * lit * (0.5 + 0.025 * depth));
        sum *= 1.0 - 0.25 * engraving * smoothstep(4.0, 16.0, gap / pixel);
        vec3 relief = gold * (0.06 + 1.5 * lit * lit * lit) + 0.8 * pow(lit, 40.0);
        relief = mix(gold * 0.55, relief, smoothstep(0.0, 0.6, gap / pixel));
        sum = mix(relief, sum, smoothstep(0.0004, 0.0004 + 1.2 * pixel, gap));
    }
    colour = vec4(pow(1.0 - exp(-1.6 * sum), vec3(1.0 / 2.2)), 1);
}
