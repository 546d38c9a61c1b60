/*{
  "DESCRIPTION": "A ray-marched porcelain lantern, with soft shadows and reflections. Drag to turn it",
  "INPUTS": [
    { "NAME": "weave", "LABEL": "Weave", "TYPE": "float", "DEFAULT": 10, "MIN": 4, "MAX": 16 },
    { "NAME": "thickness", "LABEL": "Thickness", "TYPE": "float", "DEFAULT": 0.4, "MIN": 0.1, "MAX": 1 },
    { "NAME": "spin", "LABEL": "Spin", "TYPE": "float", "DEFAULT": 0.5, "MIN": -2, "MAX": 2 },
    { "NAME": "form", "LABEL": "Form", "TYPE": "long", "DEFAULT": 0,
      "VALUES": [0, 1, 2], "LABELS": ["sphere", "cube", "ring"] },
    { "NAME": "flame", "LABEL": "Flame", "TYPE": "color", "DEFAULT": [1, 0.58, 0.24, 1] },
    { "NAME": "sun", "LABEL": "Light position", "TYPE": "point2D", "DEFAULT": [-0.6, 0.4],
      "MIN": [-1, -1], "MAX": [1, 1] }
  ]
}*/

const float FLOOR = -1.08, BOUND = 1.35;

mat3 pose = mat3(1);

mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

float smooth_max(float a, float b, float k) {
    float h = max(k - abs(a - b), 0.0) / k;
    return max(a, b) + 0.25 * k * h * h;
}

float solid(vec3 p) {
    if (form == 1) return length(max(abs(p) - 0.47, 0.0)) - 0.22;
    if (form == 2) return length(vec2(length(p.xy) - 0.68, p.z)) - 0.33;
    return length(p) - 1.0;
}

// The solid's skin, cut down to where a gyroid passes through it.
float lattice(vec3 p) {
    p = pose * p;
    vec3 q = p * weave;
    float gyroid = (abs(dot(sin(q), cos(q.yzx))) - thickness) / (1.7 * weave);
    return smooth_max(abs(solid(p) + 0.05) - 0.06, gyroid, 0.04);
}

float ember(vec3 p) { return solid(pose * p) + (form == 0 ? 0.26 : 0.2); }

float lantern(vec3 p) { return min(lattice(p), ember(p)); }

vec3 normal_at(vec3 p) {
    const vec2 e = vec2(0.001, -0.001);
    return normalize(e.xyy * lantern(p + e.xyy) + e.yyx * lantern(p + e.yyx) +
                     e.yxy * lantern(p + e.yxy) + e.xxx * lantern(p + e.xxx));
}

// Where a ray enters and leaves the bounding sphere. A miss leaves before it enters.
vec2 span(vec3 from, vec3 ray) {
    float b = dot(from, ray), h = b * b - dot(from, from) + BOUND * BOUND;
    return h < 0.0 ? vec2(1, 0) : vec2(max(-b - sqrt(h), 0.0), -b + sqrt(h));
}

// The distance to the lantern, or -1.
float march(vec3 from, vec3 ray) {
    vec2 t = span(from, ray);
    for (int i = 0; i < 96 && t.x < t.y; i++) {
        float d = lantern(from + ray * t.x);
        if (d < 0.0008) break;
        t.x += d;
    }
    return t.x < t.y ? t.x : -1.0;
}

float shadow(vec3 from, vec3 ray) {
    vec2 t = span(from, ray);
    float lit = 1.0;
    t.x += 0.02;
    for (int i = 0; i < 32 && t.x < t.y && lit > 0.01; i++) {
        float d = lantern(from + ray * t.x);
        lit = min(lit, 12.0 * d / t.x);
        t.x += max(d, 0.02);
    }
    return smoothstep(0.0, 1.0, lit);
}

vec3 backdrop(vec3 ray) {
    return mix(vec3(0.005, 0.011, 0.024), vec3(0.001, 0.002, 0.006), smoothstep(-0.1, 0.3, ray.y));
}

vec3 shade_lantern(vec3 p, vec3 ray, vec3 light, vec3 fire) {
    vec3 n = normal_at(p);
    float facing = max(-dot(n, ray), 0.0);
    if (ember(p) < lattice(p)) return fire * (0.7 + 9.0 * pow(facing, 5.0));

    float lit = shadow(p + n * 0.01, light);
    float open = clamp(lantern(p + n * 0.08) / 0.08, 0.0, 1.0);
    float inward = clamp((ember(p) - ember(p + n * 0.02)) / 0.02 * 0.6 + 0.45, 0.0, 1.0);
    float fresnel = 0.04 + 0.96 * pow(1.0 - facing, 5.0);
    vec3 mirror = reflect(ray, n);

    vec3 colour = vec3(0.8, 0.88, 1.0) * max(dot(n, light), 0.0) * lit;
    colour += vec3(0.04, 0.07, 0.13) * (0.6 + 0.4 * n.y) * open;
    colour += fire * (2.2 * inward * inward * inward + 0.05 * max(-n.y, 0.0));
    colour += 3.0 * pow(max(dot(mirror, light), 0.0), 70.0) * lit;
    return colour + vec3(0.4, 0.6, 1.0) * fresnel * open * smoothstep(-0.2, 0.6, mirror.y);
}

vec3 shade_floor(vec3 p, vec3 light, vec3 fire) {
    float reach = dot(p, p);
    vec3 colour = vec3(0.025, 0.045, 0.085) * light.y * shadow(p, light) / (1.0 + 0.12 * reach);
    colour += vec3(0.002, 0.005, 0.012) * (1.0 - 1.0 / reach);
    // The flame throws the lattice's pattern, which blurs with distance.
    vec3 q = pose * normalize(p) * weave * 0.95;
    float blur = 0.08 + 0.05 * reach;
    float gap = smoothstep(-blur, blur, abs(dot(sin(q), cos(q.yzx))) - thickness - 0.25);
    return colour + fire * (0.04 + gap) * 1.1 / (reach * reach + 0.8);
}

void mainImage(out vec4 colour, in vec2 at) {
    vec2 uv = (2.0 * at - iResolution.xy) / min(iResolution.x, iResolution.y);
    vec2 drag = iMouse.x > 0.0 ? iMouse.xy / iResolution.xy - 0.5 : vec2(0);
    mat2 yaw = turn(6.0 * drag.x), pitch = turn(clamp(0.3 - drag.y, 0.0, 1.2));
    vec3 from = vec3(0, -0.2, -4.6), ray = normalize(vec3(uv, 2.9));
    from.yz = pitch * from.yz, ray.yz = pitch * ray.yz;
    from.xz = yaw * from.xz, ray.xz = yaw * ray.xz;

    pose = mat3(turn(0.5)) * mat3(1, 0, 0, 0, 0.8, 0.6, 0, -0.6, 0.8);
    float angle = 0.5 * spin * iTime;
    pose *= mat3(cos(angle), 0, sin(angle), 0, 1, 0, -sin(angle), 0, cos(angle));
    vec3 light = normalize(vec3(1.6 * sun.x, 0.8 + 0.7 * sun.y, -0.45));
    vec3 fire = pow(flame.rgb, vec3(2.2));

    // The lantern, or the floor and then the lantern's reflection in it.
    vec3 sum = vec3(0), start = from, direction = ray;
    float share = 1.0;
    for (int bounce = 0; bounce < 2; bounce++) {
        float t = march(start, direction);
        if (t > 0.0) {
            sum += share * shade_lantern(start + direction * t, direction, light, fire);
            break;
        }
        if (direction.y >= 0.0) {
            sum += share * backdrop(direction);
            break;
        }
        start += direction * (FLOOR - start.y) / direction.y;
        float clarity = exp(-0.012 * dot(start.xz, start.xz));
        sum = mix(backdrop(direction), shade_floor(start, light, fire), clarity);
        share = 0.06 * clarity;
        direction.y = -direction.y;
    }

    float miss = length(cross(from, ray));
    sum += fire * 0.02 / (0.6 + miss * miss * miss * miss);
    sum *= 1.0 - 0.35 * smoothstep(0.8, 2.4, length(uv));
    colour = vec4(pow(1.0 - exp(-1.5 * sum), vec3(1.0 / 2.2)), 1);
}
