#pragma once

#include "scene/scene.h"

#include <stdio.h>

// Prints what --info shows. Names from the file are made printable.
void scene_describe(const Scene *scene, FILE *stream);
