#include "viewer/viewer.h"
bool viewer_run(const Settings *s, const ViewerOptions *o, double l, Error *error) {
    (void)s, (void)o, (void)l;
    return FAIL(error, "no viewer");
}
