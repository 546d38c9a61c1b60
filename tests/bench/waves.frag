// A light shader, in which every pixel moves.
void mainImage(out vec4 color, in vec2 at)
{
    color = vec4(0.5 + 0.5 * cos(8.0 * iTime + at.xyx / iResolution.xyx + vec3(0, 2, 4)), 1);
}
