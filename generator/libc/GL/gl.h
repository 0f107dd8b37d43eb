#pragma once
#define GL_VERSION 0x1F02
typedef unsigned int GLuint;
typedef unsigned int GLenum;
