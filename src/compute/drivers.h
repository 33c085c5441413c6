// Settings that OpenCL drivers read from the environment.
#pragma once

// Makes drivers compile each kernel once, and leave caching to us. It must precede the first OpenCL call,
// acts once, and keeps whatever the user has set.
void drivers_configure(void);
