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
