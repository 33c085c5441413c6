// The neural denoiser. TENSOR_CORES chooses NVIDIA's matrix instructions over plain OpenCL C.
#include "denoise/neural_brightness.cl"
#include "denoise/neural_compose.cl"
#include "denoise/neural_energy.cl"
#include "denoise/neural_features.cl"
#include "denoise/neural_history.cl"
