// libpinhole: pinhole's path tracer, for use in another program. It needs OpenCL, but no display.
//
// Compatibility. Later releases of libpinhole.so.1 only add: functions, settings, properties, passes, values
// of enums, and members at the end of a struct. Every struct begins with `struct_size`. Zero the struct and
// set that member before passing it in or having it filled:
//
//     pinhole_camera camera = {.struct_size = sizeof camera};
//
// Failure. A function that can fail returns a pinhole_status, and pinhole_error_message gives the reason. It
// then leaves NULL in place of any handle that it would have made, and the handles that it was given stay
// usable. No pointer may be NULL, except where its function says so.
//
// Threads. Renderers share nothing, so each may have a thread of its own. A renderer takes one call at a
// time, from any thread. It refuses a second one, and a call from its own callback, with PINHOLE_BUSY; only
// pinhole_renderer_cancel is allowed then. Several threads may use any other handle at once where it is
// passed as const. No handle may be destroyed while another thread may still pass it.
//
// The process. The library never exits, prints or keeps a signal handler, and depends neither on the locale
// nor on the floating-point mode. The first use of a renderer sets a few environment variables for OpenCL
// drivers, unless they are set already (the manual's troubleshooting.md lists them), so no other thread may
// use the environment just then. Drivers do not survive fork(): once a process has used a renderer, its
// forked children can use only settings, camera lists, and frames of which a pass was got before the fork.
//
// Conventions. The axes and units are glTF's: +Y is up, lengths are in metres, and colours are linear
// Rec. 709. Rows of pixels run from the top. Names and messages are UTF-8. A relative path starts
// at the working folder of the call that first reads it.
#ifndef PINHOLE_PINHOLE_H
#define PINHOLE_PINHOLE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A scene, its settings, and the device that traces it.
typedef struct pinhole_renderer pinhole_renderer;

// Changes to a renderer's settings. Those that it does not name stay as they are.
typedef struct pinhole_settings pinhole_settings;

// A finished picture with its passes. It never changes, and may outlive its renderer.
typedef struct pinhole_frame pinhole_frame;

// The cameras of a NeRF-style transforms.json.
typedef struct pinhole_camera_list pinhole_camera_list;

// ---- Results and messages ----

// Treat any value that you do not know as PINHOLE_FAILED.
typedef enum pinhole_status {
    PINHOLE_OK = 0,
    PINHOLE_FAILED = 1,        // a file, the scene or the device cannot do what was asked
    PINHOLE_INVALID = 2,       // an argument is NULL, not finite, out of range, or at odds with another
    PINHOLE_NOT_FOUND = 3,     // no item, property or pass has that name or index
    PINHOLE_OUT_OF_MEMORY = 4, // on the host
    PINHOLE_BUSY = 5,          // the renderer is in the middle of another call
    PINHOLE_CANCELLED = 6,
} pinhole_status;

// Why this thread's latest failure happened, in the words of the program `pinhole`. The text lasts until the
// thread's next failure. It is empty before the first.
const char *pinhole_error_message(void);

// The release, such as "1.0.0".
const char *pinhole_version(void);

typedef enum pinhole_log_level {
    PINHOLE_LOG_ERROR = 0, // details of a failure, such as a compiler's output
    PINHOLE_LOG_WARNING = 1,
    PINHOLE_LOG_NOTE = 2,
    PINHOLE_LOG_DETAIL = 3,
} pinhole_log_level;

// Gets a line without a newline, which lasts until it returns. It runs only during a call of the library, but
// perhaps on the library's own threads, and on several at once. Wherever one is taken, NULL drops messages.
// No callback may throw or jump out.
typedef void (*pinhole_log_callback)(void *context, pinhole_log_level level, const char *line);

// The kinds of value that settings and properties take.
typedef enum pinhole_type {
    PINHOLE_TYPE_NUMBERS = 0,
    PINHOLE_TYPE_WHOLE_NUMBERS = 1,
    PINHOLE_TYPE_SWITCH = 2, // 0 or 1; as text, "false" or "true"
    PINHOLE_TYPE_CHOICE = 3, // one word of a few; as a property's number, its index
    PINHOLE_TYPE_TEXT = 4,
    PINHOLE_TYPE_WORDS = 5, // separated by commas
} pinhole_type;

// ---- Cameras ----

// A view, as a transforms.json has it.
typedef struct pinhole_camera {
    size_t struct_size;
    double to_world[4][4];  // by rows; the camera looks along its -Z, with +Y up
    uint32_t width, height; // of the picture; zeros leave the renderer's size
    // The focal lengths and the principal point, in pixels from the top left corner. The first pixel's centre
    // is 0.5, 0.5. With zeros for these and for `ortho_height`, the renderer keeps the lens of its settings.
    double fx, fy, cx, cy;
    double ortho_height; // above 0: an orthographic view of this full height, with zeros for the four above
} pinhole_camera;

// ---- Settings ----
//
// Settings are the program's flags that say what to render and how, without the leading dashes: "size",
// "spp", "env-rotation". An underscore may stand for a dash. They have the program's defaults, and the same
// settings give the program's pixels.
//
// Changes override a renderer's settings as flags do those of a set-up file. A "preset" comes first, so that
// the others override it. What would defeat a change gives way to it: all of the former view to a "camera",
// one kind of lens to another, and "transparent" to a "background".

typedef struct pinhole_setting_info {
    size_t struct_size;
    const char *name, *help; // these last for good
    pinhole_type type;
    uint32_t flags; // PINHOLE_SETTING_ bits
} pinhole_setting_info;

// Its flag may repeat, as with "hide" and "section". As text, its values have PINHOLE_SEPARATOR between them,
// and as numbers they simply follow each other. It is always set whole, and "" empties it.
enum { PINHOLE_SETTING_LIST = 1 };
#define PINHOLE_SEPARATOR "\037"

// Describes the settings one by one, from index 0. Past the last it returns PINHOLE_NOT_FOUND. Indices may
// differ between releases.
pinhole_status pinhole_setting_describe(uint32_t index, pinhole_setting_info *info);

pinhole_status pinhole_settings_create(pinhole_settings **settings);

// Like the other functions that destroy, it clears the handle, and does nothing if that is NULL.
void pinhole_settings_destroy(pinhole_settings **settings);

// `value` is written as after the flag: "640x480", "0,1.5,9", "depth,id". NULL stands for the default. A
// second value replaces the first, and one that is refused changes nothing.
pinhole_status pinhole_settings_set(pinhole_settings *settings, const char *name, const char *value);

// The same for a value that consists of numbers.
pinhole_status pinhole_settings_set_numbers(pinhole_settings *settings, const char *name,
                                            const double *numbers, size_t count);

// Places the camera as --cameras does, until a later change names "camera", "eye", "target" or "up". It sets
// "size" too, unless these settings name one; the lens is scaled to fit whatever size is in force. A "fov",
// "intrinsics" or "ortho-height" that is given here or later replaces its lens.
pinhole_status pinhole_settings_set_camera(pinhole_settings *settings, const pinhole_camera *camera);

typedef enum pinhole_motion {
    PINHOLE_CIRCLE = 0, // the camera circles its target
    PINHOLE_SPIN = 1,   // the models turn, while the camera and the light stay, as with --spin
} pinhole_motion;

// Chooses one frame, from 0, of a --turntable of `frames`. Only a render takes such settings.
pinhole_status pinhole_settings_set_turntable(pinhole_settings *settings, uint32_t frames, uint32_t frame,
                                              pinhole_motion motion);

// ---- Renderers ----

// The renderer has an empty scene and the default settings. It opens a device only when it is first used.
// `log_context` must last as long as it does.
pinhole_status pinhole_renderer_create(pinhole_log_callback log, void *log_context,
                                       pinhole_renderer **renderer);

// Its only failure is PINHOLE_BUSY, which destroys nothing.
pinhole_status pinhole_renderer_destroy(pinhole_renderer **renderer);

// Replaces the scene, with all its edits, by the one in a file, or for NULL by an empty one. `settings` may
// be NULL, and are applied in the same step. The first scene of its kind on a device takes some seconds
// longer, while kernels are compiled and cached. If the file or a setting is refused, nothing changes.
//
// A .pinhole set-up file brings its models, edits, lights and cameras. It also replaces all settings but
// those that it cannot hold, such as "device". A name in it that the models lack is a warning.
pinhole_status pinhole_renderer_load(pinhole_renderer *renderer, const char *path,
                                     const pinhole_settings *settings);

// Writes a .pinhole set-up file, whole or not at all, that gives the picture that a render would give now. It
// names the models' files, so a scene with a mesh or a material that was added from memory is refused.
pinhole_status pinhole_renderer_save(pinhole_renderer *renderer, const char *path);

// Puts all of the settings in force, or none. A change of "scene" or "allow-outside-files" loads the models
// again. Edits stay, but meshes and materials that were added from memory are lost.
pinhole_status pinhole_renderer_apply(pinhole_renderer *renderer, const pinhole_settings *settings);

// Gives a setting as pinhole_settings_set takes it, or NULL where it has no value. The text lasts until the
// next call on this renderer.
pinhole_status pinhole_renderer_get_setting(pinhole_renderer *renderer, const char *name, const char **value);

// The view that a render would have now, wherever it came from.
pinhole_status pinhole_renderer_get_camera(pinhole_renderer *renderer, pinhole_camera *camera);

// Sets the view so that the object of this name just fills it with all below it, or for NULL the whole scene.
// The direction and the lens stay.
pinhole_status pinhole_renderer_fit_view(pinhole_renderer *renderer, const char *object);

// The name lasts until the next call on this renderer.
pinhole_status pinhole_renderer_get_device(pinhole_renderer *renderer, const char **name);

typedef enum pinhole_answer {
    PINHOLE_CONTINUE = 0,
    PINHOLE_FINISH = 1, // stop, and give a frame of the samples so far; each pixel gets at least one
    PINHOLE_CANCEL = 2, // stop, and return PINHOLE_CANCELLED
} pinhole_answer;

// Runs on the thread that renders: once before tracing, and after each round of samples. A round takes about
// a fifth of a second, but has at least one sample for every pixel. `fraction` goes from 0 to about 1.
typedef pinhole_answer (*pinhole_progress_callback)(void *context, double fraction, uint32_t samples);

// Renders a picture from the start, until "spp", "time" or "noise" is reached. Without any of these, the
// limits are 256 samples and 30 seconds. `settings` hold for this render only, and may not be such as load
// the file again. They and `progress` may be NULL.
//
// The frame's passes may still be on their way from the device; getting or saving one waits for them. So a
// series of pictures is quickest if each frame is read only once the next render has begun, or ended.
pinhole_status pinhole_renderer_render(pinhole_renderer *renderer, const pinhole_settings *settings,
                                       pinhole_progress_callback progress, void *progress_context,
                                       pinhole_frame **frame);

// Has the render that is under way return PINHOLE_CANCELLED after its present round. It does not wait, and
// has no effect on a render that starts later. Any thread or signal handler may call it. It ignores NULL.
void pinhole_renderer_cancel(pinhole_renderer *renderer);

// ---- The scene ----
//
// Each kind of item is numbered from 0. An item keeps its index, its name and its id until the scene is
// loaded again, which adding or removing a model does too, or until one of its kind is removed. Edits win
// over animation. A name that an earlier model has taken becomes "MODEL/NAME"; that long form finds any
// object, material or light of a model.

typedef enum pinhole_kind {
    // A node of the scene's tree: a mesh, a light, a camera or a group. Its "translation", "rotation" (a
    // quaternion, x y z w) and "scale" are within its "parent" (an index, or -1). "visible" affects all that
    // is below it too. Its "id" is what the pass "id" shows for it, and its "material" the index of the one
    // that pinhole_object_set_material has given it, or -1.
    PINHOLE_OBJECT = 0,
    // Its properties are glTF's factors, such as "base_color" and "roughness", which multiply its textures.
    // Without "visible" its triangles are gone. Its "id" is what the pass "material" shows for it.
    PINHOLE_MATERIAL = 1,
    // It has a "type", a "color", an "intensity", "visible", and a "position" and a "target" in world space.
    // An area light has a "size"; a spot an "inner_cone" and an "outer_cone" in degrees; a spot or a point a
    // "range". A model's light follows its "object" until it is placed; an added one has -1 there.
    PINHOLE_LIGHT = 2,
    // The next three are chosen with the settings of the same name, and may have empty or equal names.
    // The cameras of pinhole_renderer_add_camera follow those of the models, and go by name only.
    PINHOLE_CAMERA = 3,
    PINHOLE_VARIANT = 4,
    PINHOLE_ANIMATION = 5, // it has a "duration" in seconds
    // What the pass "id" tells apart; an instance's id is its index plus 1. It has the name of its "object".
    // An object with a mesh has one instance, or several if the file repeats it with GPU instancing.
    PINHOLE_INSTANCE = 6,
    // One of the scene's files. Its "object" is a root above all its own, which moves and hides it whole.
    PINHOLE_MODEL = 7,
    // A name such as "brushed-steel", for wherever the name of a material is taken. When it is first used it
    // becomes a PINHOLE_MATERIAL. A model's material of the same name wins, unless "ready/" is put in front.
    PINHOLE_READY_MATERIAL = 8,
} pinhole_kind;

typedef struct pinhole_property_info {
    size_t struct_size;
    const char *name;           // it lasts for good, as do the choices
    const char *const *choices; // of PINHOLE_TYPE_CHOICE, ended by NULL; otherwise NULL
    double least, most;         // of each number
    uint32_t count;             // of numbers
    pinhole_type type;
    uint64_t flags; // PINHOLE_PROPERTY_ bits
} pinhole_property_info;

enum { PINHOLE_PROPERTY_READ_ONLY = 1 };

// Describes a kind's properties one by one, as pinhole_setting_describe does the settings.
pinhole_status pinhole_property_describe(pinhole_kind kind, uint32_t index, pinhole_property_info *info);

pinhole_status pinhole_item_count(pinhole_renderer *renderer, pinhole_kind kind, uint32_t *count);

// The name lasts as long as the item keeps its index. Objects, materials and lights always have unique names.
pinhole_status pinhole_item_name(pinhole_renderer *renderer, pinhole_kind kind, uint32_t index,
                                 const char **name);

// Finds the first item of this name. For a camera, a variant or an animation, it takes what the setting does.
pinhole_status pinhole_item_find(pinhole_renderer *renderer, pinhole_kind kind, const char *name,
                                 uint32_t *index);

// `count` must be that of the property. An edit is quick: the next render takes it to the device.
pinhole_status pinhole_item_get(pinhole_renderer *renderer, pinhole_kind kind, uint32_t index,
                                const char *property, double *numbers, size_t count);
pinhole_status pinhole_item_set(pinhole_renderer *renderer, pinhole_kind kind, uint32_t index,
                                const char *property, const double *numbers, size_t count);

// Returns a property to the model's own value, or an added light's to its default. NULL returns them all.
pinhole_status pinhole_item_reset(pinhole_renderer *renderer, pinhole_kind kind, uint32_t index,
                                  const char *property);

// Removes a model with its edits, or a light or a camera that was added. Later ones move down by one.
pinhole_status pinhole_item_remove(pinhole_renderer *renderer, pinhole_kind kind, uint32_t index);

// Gives the object and all below it a material of the scene or a ready one, in place of their own. Objects
// below it that have been given another keep that. NULL takes it away again.
pinhole_status pinhole_object_set_material(pinhole_renderer *renderer, uint32_t object, const char *material);

// The corners of the box in world space around what the object shows, with all below it. If that is nothing,
// both are its origin.
pinhole_status pinhole_object_get_bounds(pinhole_renderer *renderer, uint32_t object, double least[3],
                                         double most[3]);

typedef struct pinhole_model {
    size_t struct_size;
    const char *path;
    const char *name; // NULL for the file's without its extension; if taken, it gets a suffix such as ".001"
    const double *translation, *rotation, *scale; // each NULL, or the 3, 4 and 3 numbers of its root object
} pinhole_model;

// Adds a file to the scene. All models are loaded again, and their edits stay; so it is refused once a mesh
// or a material has been added from memory. A view that frames the scene takes it in. `index` may be NULL.
pinhole_status pinhole_renderer_add_model(pinhole_renderer *renderer, const pinhole_model *model,
                                          uint32_t *index);

// Adds a light whose `type` is "area", "point", "spot" or "directional". It is white, of intensity 1, and
// shines from 0,1,0 at the origin; an area is 1 by 1, and a spot reaches 45 degrees. `name` and `light` are
// as for pinhole_renderer_add_material.
pinhole_status pinhole_renderer_add_light(pinhole_renderer *renderer, const char *type, const char *name,
                                          uint32_t *light);

// Keeps the view that a render with these `settings` would have, for the setting "camera" and the set-up
// file. They may be NULL. It replaces one of the same name that was kept before.
pinhole_status pinhole_renderer_add_camera(pinhole_renderer *renderer, const char *name,
                                           const pinhole_settings *settings);

// Adds a light grey, double-sided plastic. `name` may be NULL, and gets a suffix such as ".001" if it is
// taken. `material` may be NULL, or gets the index.
pinhole_status pinhole_renderer_add_material(pinhole_renderer *renderer, const char *name,
                                             uint32_t *material);

// Triangles whose front is counter-clockwise.
typedef struct pinhole_mesh {
    size_t struct_size;
    const char *name;     // as for a material
    const char *material; // the name of one, also a ready one; NULL adds one that is named after the object
    uint32_t vertex_count, triangle_count;
    const float *positions;  // 3 a vertex
    const uint32_t *indices; // 3 a triangle
    const float *normals;    // 3 a vertex, or NULL for flat shading
    const float *uvs;        // 2 a vertex, or NULL
    const float *colors;     // 4 a vertex from 0 to 1, which multiply the base colour; or NULL
} pinhole_mesh;

// Copies the mesh into a new object at the origin. `object` may be NULL, or gets the index. A view that
// frames the scene takes it in.
pinhole_status pinhole_renderer_add_mesh(pinhole_renderer *renderer, const pinhole_mesh *mesh,
                                         uint32_t *object);

// ---- Frames ----

typedef struct pinhole_frame_info {
    size_t struct_size;
    uint32_t width, height;
    uint32_t samples, most_samples; // the fewest and the most in a pixel, which differ only with "noise"
    double trace_seconds;
    double exposure;           // of the sRGB pixels, in EV
    const char *stopped_by;    // "spp", "time", "noise" or "progress"; it lasts as long as the frame
    const char *const *passes; // "color" and those that "aov" named, ended by NULL; likewise
} pinhole_frame_info;

// The renderer's next picture reuses the memory, so destroy frames as soon as they are done with.
void pinhole_frame_destroy(pinhole_frame **frame);

pinhole_status pinhole_frame_get_info(const pinhole_frame *frame, pinhole_frame_info *info);
pinhole_status pinhole_frame_get_camera(const pinhole_frame *frame, pinhole_camera *camera);

// Lends width x height pixels of `channels` floats each, which last as long as the frame.
//     "color"     4  linear radiance times alpha, and alpha; denoised if that was asked for
//     "albedo"    3
//     "normal"    3  in world space
//     "depth"     1  along the view, at the pixel's centre; 0 for the background
//     "id"        1  of the instance there; likewise
//     "material"  1  the id of its material; likewise
pinhole_status pinhole_frame_get_pass(const pinhole_frame *frame, const char *name, const float **pixels,
                                      uint32_t *channels);

// Lends the picture as a PNG has it: exposed and tone mapped, in 4 bytes a pixel, with straight alpha.
pinhole_status pinhole_frame_get_srgb(const pinhole_frame *frame, const uint8_t **pixels);

// Writes a .png, .jpg, .webp, .exr or .pfm file, whole or not at all. With NULL for `pass`, it writes what
// the program's -o does: an EXR holds all passes, and beside the others each pass gets a file such as
// "shot.depth.png". Otherwise it writes only that pass, to a PNG or PFM at exactly this path.
pinhole_status pinhole_frame_save(const pinhole_frame *frame, const char *path, const char *pass,
                                  pinhole_log_callback log, void *log_context);

// ---- Camera lists ----

pinhole_status pinhole_camera_list_create(pinhole_camera_list **list);
void pinhole_camera_list_destroy(pinhole_camera_list **list);

// Reads the cameras of a transforms.json, for pictures of this size. With zeros, each has the size that the
// file gives it; a file that gives only angles of view and no size is then refused.
pinhole_status pinhole_camera_list_read(const char *path, uint32_t width, uint32_t height,
                                        pinhole_log_callback log, void *log_context,
                                        pinhole_camera_list **list);

pinhole_status pinhole_camera_list_count(const pinhole_camera_list *list, uint32_t *count);
pinhole_status pinhole_camera_list_get(const pinhole_camera_list *list, uint32_t index,
                                       pinhole_camera *camera);

// Adds a camera that has a size and a lens, with the paths of its picture and of its depth, which may be
// NULL.
pinhole_status pinhole_camera_list_add(pinhole_camera_list *list, const pinhole_camera *camera,
                                       const char *picture_path, const char *depth_path);

// Writes a list whose cameras were all added, as --write-cameras does: with the names of the renderer's ids,
// and its "depth-scale". The pictures are named relative to the list, so their folders must exist.
pinhole_status pinhole_camera_list_write(const pinhole_camera_list *list, const char *path,
                                         pinhole_renderer *renderer);

#ifdef __cplusplus
}
#endif

#endif
