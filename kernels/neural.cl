// The neural denoiser. TENSOR_CORES chooses NVIDIA's matrix instructions over plain OpenCL C.
#include "lib/neural_brightness.cl"
#include "lib/neural_compose.cl"
#include "lib/neural_energy.cl"
#include "lib/neural_features.cl"
#include "lib/neural_history.cl"
