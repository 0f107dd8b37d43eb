#include "math_scene.h"

int cufftExecC2C(int, void *, void *, int);

ROW(fft, CHECK(cufftExecC2C(given->plan, given->signal, given->spectrum, -1)))
