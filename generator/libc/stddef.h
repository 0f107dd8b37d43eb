/* The few C library types that the bound headers use, as on every 64-bit target. */
#pragma once
typedef unsigned long long size_t;
typedef long long ptrdiff_t;
#define NULL ((void *)0)
