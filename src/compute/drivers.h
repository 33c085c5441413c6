// What particular OpenCL drivers need from us.
#pragma once

// Makes drivers compile each kernel once, and leave caching to us. It must precede the first OpenCL call,
// acts once, and keeps whatever the user has set. This is the only place where pinhole changes the
// environment for a driver; docs/troubleshooting.md lists the variables. No other thread may read the
// environment meanwhile.
void drivers_configure(void);

// Oclgrind crashes if two threads make programs, kernels or buffers at once. After the first call here, they
// take turns between the other two.
void drivers_serialize(void);
void drivers_enter(void);
void drivers_leave(void);
