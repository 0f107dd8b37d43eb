#pragma once
#include <stdint.h>
typedef long long ssize_t;
