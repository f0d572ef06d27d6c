/* Linked beside each image, to announce it before the program's own constructors can need it. */
#include "backend/gpu/image.h"

static weft_image_link link = {&weft_linked_image, NULL};

__attribute__((constructor(101))) static void attach(void) { weft_image_attach(&link); }
__attribute__((destructor(101))) static void detach(void) { weft_image_detach(&link); }
