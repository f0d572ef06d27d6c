extern double gravity;

void set_other_scale(double value);
double other_scale(void);
