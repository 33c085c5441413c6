// What the files behind content.h share.
#pragma once

#include "viewer/state.h"

#define SWAP(a, b)                                                                                           \
    do {                                                                                                     \
        __typeof__(a) held = (a);                                                                            \
        (a) = (b);                                                                                           \
        (b) = held;                                                                                          \
    } while (0)

// content.c: returns the job, for the caller to adjust and start.
LoadJob *content_job_prepare(Viewer *viewer, JobKind kind);

// content_adopt.c: swaps in the result of the job, which is done.
bool content_job_conclude(Viewer *viewer, Error *error);

// The item that a word of the command line selects; `otherwise` for NULL or no such item.
typedef bool SceneFind(const Scene *scene, const char *wanted, uint32_t *index, Error *error);
uint32_t content_index_find(const Scene *scene, SceneFind *find, const char *word, uint32_t otherwise);

// content_drafts.c: the first copies the scene's materials to the drafts, the second the drafts to the scene.
void drafts_reset(Content *content, const Scene *scene);
bool drafts_apply(Viewer *viewer, Error *error);
