// Preloaded into pinhole, it lets any OpenCL driver share textures with GLX, by copying them. It ends the
// program at the first call that breaks the OpenCL specification's portable order of synchronisation.
#define _GNU_SOURCE

#include <CL/cl_gl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// The function that this one stands in for.
#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

typedef enum Owner {
    OPENGL_IDLE, // there has been a glFinish since OpenGL last used it
    OPENGL_BUSY,
    OPENCL_ACQUIRED,
    OPENCL_RELEASED, // but there has been no clFinish yet
} Owner;

typedef struct Shared {
    cl_mem image; // NULL for a free slot
    GLuint texture;
    GLint width, height;
    Owner owner;
    void *pixels; // NULL, or what OpenCL wrote and the texture lacks
} Shared;

enum { SLOTS = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Shared slots[SLOTS];
static GLuint bound, unfinished; // the second has been bound since the last glFinish

static void demand(int condition, const char *rule) {
    if (condition)
        return;
    fprintf(stderr, "sharing rule broken: %s\n", rule);
    _Exit(99);
}

__attribute__((constructor)) static void start(void) {
    unsetenv("LD_PRELOAD"); // for the driver's linker
}

static Shared *slot_of_image(cl_mem image) {
    for (Shared *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->image == image)
            return slot;
    return NULL;
}

static Shared *slot_of_texture(GLuint texture) {
    for (Shared *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->image && slot->texture == texture)
            return slot;
    return NULL;
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                             cl_GLuint texture, cl_int *errcode_ret) {
    pthread_mutex_lock(&lock);
    Shared *slot = slot_of_image(NULL);
    demand(slot != NULL, "images are released");
    demand(glXGetCurrentContext() != NULL, "images are made where the OpenGL context is current");
    demand(texture != unfinished, "glFinish comes before a texture is shared");
    *slot = (Shared){.texture = texture};
    REAL(glBindTexture)(target, texture);
    glGetTexLevelParameteriv(target, miplevel, GL_TEXTURE_WIDTH, &slot->width);
    glGetTexLevelParameteriv(target, miplevel, GL_TEXTURE_HEIGHT, &slot->height);
    REAL(glBindTexture)(target, bound);
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = slot->width, .image_height = slot->height};
    cl_mem image = slot->image =
        clCreateImage(context, flags, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, errcode_ret);
    pthread_mutex_unlock(&lock);
    return image;
}

cl_int clReleaseMemObject(cl_mem memobj) {
    pthread_mutex_lock(&lock);
    Shared *slot = slot_of_image(memobj);
    if (slot) {
        demand(glXGetCurrentContext() != NULL, "images are released where the OpenGL context is current");
        demand(slot->owner <= OPENGL_BUSY, "an image is released only after it has come back");
        free(slot->pixels);
        *slot = (Shared){0};
    }
    pthread_mutex_unlock(&lock);
    return REAL(clReleaseMemObject)(memobj);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects,
                                 const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event) {
    (void)command_queue, (void)num_events_in_wait_list, (void)event_wait_list, (void)event;
    pthread_mutex_lock(&lock);
    Shared *slot = slot_of_image(*mem_objects);
    demand(num_objects == 1 && slot && slot->owner == OPENGL_IDLE, "glFinish comes before an acquire");
    slot->owner = OPENCL_ACQUIRED;
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue command_queue, cl_uint num_objects,
                                 const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event) {
    pthread_mutex_lock(&lock);
    Shared *slot = slot_of_image(*mem_objects);
    demand(num_objects == 1 && slot && slot->owner == OPENCL_ACQUIRED, "an acquire comes before a release");
    size_t origin[3] = {0}, region[3] = {slot->width, slot->height, 1};
    free(slot->pixels);
    slot->pixels = malloc(4 * region[0] * region[1]);
    slot->owner = OPENCL_RELEASED;
    cl_int status = clEnqueueReadImage(command_queue, slot->image, CL_TRUE, origin, region, 0, 0,
                                       slot->pixels, num_events_in_wait_list, event_wait_list, event);
    pthread_mutex_unlock(&lock);
    return status;
}

cl_int clFinish(cl_command_queue command_queue) {
    cl_int status = REAL(clFinish)(command_queue);
    pthread_mutex_lock(&lock);
    for (Shared *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->owner == OPENCL_RELEASED)
            slot->owner = OPENGL_IDLE;
    pthread_mutex_unlock(&lock);
    return status;
}

// OpenGL can use a texture only while it is bound, and sees another's writes only after binding it anew.
void glBindTexture(GLenum target, GLuint texture) {
    pthread_mutex_lock(&lock);
    REAL(glBindTexture)(target, texture);
    bound = texture;
    unfinished = texture ? texture : unfinished;
    Shared *slot = slot_of_texture(texture);
    if (slot) {
        demand(slot->owner <= OPENGL_BUSY, "a release and clFinish come before OpenGL uses a texture");
        if (slot->pixels)
            glTexSubImage2D(target, 0, 0, 0, slot->width, slot->height, GL_RGBA, GL_UNSIGNED_BYTE,
                            slot->pixels);
        free(slot->pixels);
        slot->pixels = NULL;
        slot->owner = OPENGL_BUSY;
    }
    pthread_mutex_unlock(&lock);
}

void glFinish(void) {
    REAL(glFinish)();
    pthread_mutex_lock(&lock);
    unfinished = bound;
    for (Shared *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->owner == OPENGL_BUSY && slot->texture != bound)
            slot->owner = OPENGL_IDLE;
    pthread_mutex_unlock(&lock);
}

void glDeleteTextures(GLsizei n, const GLuint *textures) {
    pthread_mutex_lock(&lock);
    demand(n == 1 && !slot_of_texture(*textures), "an image is released before its texture is deleted");
    pthread_mutex_unlock(&lock);
    REAL(glDeleteTextures)(n, textures);
}
