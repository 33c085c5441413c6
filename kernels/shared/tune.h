#ifndef TUNE_DP4A
#define TUNE_DP4A 0
#endif
#ifndef TUNE_LOCAL_STACK
#define TUNE_LOCAL_STACK 0
#endif
#ifndef TUNE_DISTANCE
#define TUNE_DISTANCE 0
#endif
#ifndef TUNE_GROUP
#define TUNE_GROUP 128
#endif
#ifndef TUNE_SHADOW_ORDER
#define TUNE_SHADOW_ORDER 0
#endif
#ifndef TUNE_SORT
#define TUNE_SORT 5
#endif
#ifndef TUNE_IFIF
#define TUNE_IFIF 0
#endif
#ifndef TUNE_POWER_ONLY
#define TUNE_POWER_ONLY 0
#endif
#ifndef TUNE_NEAR
#define TUNE_NEAR 0.25f
#endif
#ifndef TUNE_BLUE
#define TUNE_BLUE 1
#endif
#ifndef TUNE_ROULETTE
#define TUNE_ROULETTE 4.0f
#endif
#ifndef TUNE_ROULETTE_ROOT
#define TUNE_ROULETTE_ROOT 0
#endif
#ifndef TUNE_ROULETTE_DEPTH
#define TUNE_ROULETTE_DEPTH 1
#endif
#ifndef TUNE_PERSISTENT
#define TUNE_PERSISTENT 1
#endif
#ifndef TUNE_CHUNK
#define TUNE_CHUNK 64
#endif
#ifndef TUNE_REFILL
#define TUNE_REFILL 22
#endif
#ifndef TUNE_NODE_STEPS
#define TUNE_NODE_STEPS 1
#endif
#ifndef TUNE_LEAF_RATIO
#define TUNE_LEAF_RATIO 4
#endif
#ifndef TUNE_LEAF_STEPS
#define TUNE_LEAF_STEPS 1
#endif
#ifndef TUNE_CONTRAST
#define TUNE_CONTRAST 0.3f
#endif
#ifndef TUNE_BEND
#define TUNE_BEND 12.0f
#endif
