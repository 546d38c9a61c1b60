// What stands after a user's shader, and after the fg_run() that calls its entry point.

void main()
{
#ifdef FG_VERTEX
    isf_vertShaderInit();
    fg_run();
#else
    fg_run();
    vec4 colour = fg_is_discarded ? vec4(0) : fg_frag_data[0];
    bool is_kept = fg_is_discarded && FG_KEEPS_DISCARDED;
#ifdef FG_COMPUTE
    // Invocations past the edge have run too, as their neighbours' derivatives need.
    if (!is_kept && all(lessThan(fg_frag_coord.xy, fg_size)))
        imageStore(fg_target, ivec2(gl_GlobalInvocationID.xy), colour);
#else
    if (is_kept)
        discard;
    fg_target = colour;
#endif
#endif
}
