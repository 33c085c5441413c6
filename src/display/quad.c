#include "display/quad.h"

#include "base/embedded.h"

extern const EmbeddedFile SHADER_FILES[];

static bool shader_attach(GLuint program, GLenum kind, const char *name, Error *error) {
    const GLchar *text = (const GLchar *)embedded_find(SHADER_FILES, name)->data;
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    GLchar log[512] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader); // it goes with the program
    return compiled || FAIL(error, "cannot compile %s: %s", name, log);
}

bool quad_create(Quad *quad, Error *error) {
    *quad = (Quad){.program = glCreateProgram()};
    if (!shader_attach(quad->program, GL_VERTEX_SHADER, "quad.vert", error) ||
        !shader_attach(quad->program, GL_FRAGMENT_SHADER, "quad.frag", error))
        return false;
    glLinkProgram(quad->program);
    GLint linked = GL_FALSE;
    GLchar log[512] = "";
    glGetProgramiv(quad->program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(quad->program, sizeof log, NULL, log);
    if (!linked)
        return FAIL(error, "cannot link the window's shaders: %s", log);
    quad->extent = glGetUniformLocation(quad->program, "extent");
    quad->last_texel = glGetUniformLocation(quad->program, "last_texel");
    quad->squares_per_pixel = glGetUniformLocation(quad->program, "squares_per_pixel");
    glGenVertexArrays(1, &quad->vertex_array);
    return gl_check("setting up the window's shaders", error);
}

void quad_free(Quad *quad) {
    if (quad->program) {
        glDeleteProgram(quad->program);
        glDeleteVertexArrays(1, &quad->vertex_array);
    }
    *quad = (Quad){0};
}

void quad_draw(const Quad *quad, const Canvas *canvas, const uint32_t size[2], float scale) {
    glViewport(0, 0, (GLsizei)size[0], (GLsizei)size[1]);
    if (!canvas->picture[0]) {
        glClearColor(0.11f, 0.11f, 0.12f, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        return;
    }
    float width = (float)canvas->width, height = (float)canvas->height;
    float right = (float)canvas->picture[0], bottom = (float)canvas->picture[1];
    glUseProgram(quad->program);
    glUniform2f(quad->extent, right / width, bottom / height);
    glUniform2f(quad->last_texel, (right - 0.5f) / width, (bottom - 0.5f) / height);
    glUniform1f(quad->squares_per_pixel, 1 / (12 * scale));
    glBindVertexArray(quad->vertex_array);
    glBindTexture(GL_TEXTURE_2D, canvas->texture);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glBindTexture(GL_TEXTURE_2D, 0); // it will go to OpenCL
}
