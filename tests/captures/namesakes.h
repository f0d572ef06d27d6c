extern double gravity;

void set_other_scale(double value);
double other_scale(void);
int hidden_setting(void);
void change_hidden_setting(int value);
