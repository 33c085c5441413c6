#ifndef TUNE_NEAR
#define TUNE_NEAR 0.25f
#endif
#ifndef TUNE_CONTRAST
#define TUNE_CONTRAST 0.3f
#endif
#ifndef TUNE_BEND
#define TUNE_BEND 12.0f
#endif
