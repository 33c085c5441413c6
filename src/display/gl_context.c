#include "display/gl_context.h"

#ifdef __APPLE__

#include <OpenGL/OpenGL.h>

const char *gl_context_properties(cl_context_properties properties[GL_CONTEXT_PROPERTY_COUNT]) {
    CGLContextObj context = CGLGetCurrentContext();
    if (!context)
        return NULL;
    properties[0] = CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE;
    properties[1] = (cl_context_properties)CGLGetShareGroup(context);
    properties[2] = 0;
    return "CGL";
}

#else

#include <CL/cl_gl.h>

static bool properties_fill(cl_context_properties *properties, void *context,
                            cl_context_properties display_kind, void *display) {
    properties[0] = CL_GL_CONTEXT_KHR;
    properties[1] = (cl_context_properties)context;
    properties[2] = display_kind;
    properties[3] = (cl_context_properties)display;
    properties[4] = 0;
    return context != NULL;
}

#ifdef _WIN32

#include <windows.h>

const char *gl_context_properties(cl_context_properties properties[GL_CONTEXT_PROPERTY_COUNT]) {
    return properties_fill(properties, wglGetCurrentContext(), CL_WGL_HDC_KHR, wglGetCurrentDC()) ? "WGL"
                                                                                                  : NULL;
}

#else

#include <dlfcn.h>

// Calls a getter of a library that is loaded already. GLFW picks GLX or EGL at run time, so we link neither.
static void *loaded_get(const char *library, const char *getter) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    void *(*get)(void);
    *(void **)&get = dlsym(handle, getter);
    void *result = get ? get() : NULL;
    dlclose(handle);
    return result;
}

const char *gl_context_properties(cl_context_properties properties[GL_CONTEXT_PROPERTY_COUNT]) {
    static const struct {
        const char *name, *library, *context, *display;
        cl_context_properties display_kind;
    } apis[] = {
        {"GLX", "libGL.so.1", "glXGetCurrentContext", "glXGetCurrentDisplay", CL_GLX_DISPLAY_KHR},
        {"GLX", "libGLX.so.0", "glXGetCurrentContext", "glXGetCurrentDisplay", CL_GLX_DISPLAY_KHR},
        {"EGL", "libEGL.so.1", "eglGetCurrentContext", "eglGetCurrentDisplay", CL_EGL_DISPLAY_KHR},
    };
    for (size_t i = 0; i < sizeof apis / sizeof *apis; i++)
        if (properties_fill(properties, loaded_get(apis[i].library, apis[i].context), apis[i].display_kind,
                            loaded_get(apis[i].library, apis[i].display)))
            return apis[i].name;
    return NULL;
}

#endif
#endif
