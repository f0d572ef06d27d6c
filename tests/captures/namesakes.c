/* Variables in another file than the kernels that read them, one with a name that both files use.
 */
#include "namesakes.h"

#include <weft.h>

double gravity = 9.81;
WEFT_CAPTURE(gravity);

static double scale = 100;
WEFT_CAPTURE(scale);

void set_other_scale(double value) { scale = value; }
double other_scale(void) { return scale; }

static int setting = 1;

int hidden_setting(void) { return setting; }

/* Only the host's compiler sees this write. */
void change_hidden_setting(int value WEFT_UNUSED) {
#ifndef WEFT_DEVICE_PASS
    setting = value;
#endif
}
