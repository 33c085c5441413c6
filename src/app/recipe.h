// A recipe is all that decides what a picture converges to and which samples it draws: a JSON object of
// texts, mostly by flag. Pictures record theirs, and only those of one recipe are resumed or merged. Files
// keep recipes for good: a new member must be left out at its default, and none may change its form.
#pragma once

#include "app/options.h"

#include <jansson.h>

// The members that name the scene and the environment by the content of their files. It reads those.
json_t *recipe_of_sources(const Options *options, const Scene *scene, Error *error);

// A new recipe: `sources`, with the options' other settings and this camera.
json_t *recipe_complete(const json_t *sources, const Options *options, const Camera *camera, Error *error);

// Fails, naming the first difference, as in "it was rendered with --bounces 5, not 12".
bool recipe_match(json_t *recorded, json_t *wanted, Error *error);

bool recipe_is_transparent(const json_t *recipe);

// A camera with only the eye, the target and the up vector. What the recipe lacks of them is zero.
Camera recipe_orientation(const json_t *recipe);
