#pragma once

#include "bvh/box.h"
#include "shared/bvh_node.h"

// Fills the node's grid and its children's bounds from 1 to 4 boxes, as shared/bvh_node.h describes.
void bvh_node_quantize(BvhNode *node, const Box *boxes, int count);
