/*{
    "DESCRIPTION": "Lights a surface of which only the depth and its slopes are known.",
    "INPUTS": [
        { "NAME": "inputImage", "TYPE": "image" },
        { "NAME": "depth", "TYPE": "image" },
        { "NAME": "paint", "TYPE": "image" },
        { "NAME": "gloss", "TYPE": "float", "DEFAULT": 0.6, "MIN": 0, "MAX": 1 }
    ]
}*/

void main()
{
    // How wide a pixel is on the surface. The camera sees 30 degrees across the shorter side.
    float ahead = IMG_THIS_PIXEL(depth).r;
    float width = ahead * 2.0 * tan(radians(15.0)) / min(RENDERSIZE.x, RENDERSIZE.y);

    // The slopes have y downward, and GLSL has it upward.
    vec2 slope = IMG_THIS_PIXEL(inputImage).rg;
    vec3 normal = normalize(vec3(slope.x, -slope.y, width + 1e-12));

    vec3 lamp = normalize(vec3(-0.7 * cos(TIME), 0.6 + 0.3 * sin(TIME), 0.7));
    float matte = 0.25 * normal.z + 0.85 * max(dot(normal, lamp), 0.0);
    float shine = pow(max(dot(normal, normalize(lamp + vec3(0, 0, 1))), 0.0), 70.0);
    vec3 lit = IMG_THIS_PIXEL(paint).rgb * matte + gloss * shine;
    gl_FragColor = vec4(ahead > 0.0 ? lit : vec3(0.02, 0.025, 0.04), 1.0);
}
