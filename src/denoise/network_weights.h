// Reads a file of weights, and orders them as the device's kernels want them.
#pragma once

#include "denoise/network.h"

// Fills `parameters`, and the offsets into it of the network's layers and levels.
bool network_weights_upload(Network *network, const Bytes *weights, Error *error);
