weft_add_program(heat heat.c)
