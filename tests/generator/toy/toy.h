/* A tiny library with a function for each role. The specs beside it have a file for each. */
#include <stddef.h>

#define TOY_VERSION 2010
#define TOY_LIMIT (4 * 16)
#define TOY_OPEN_READ 1
#define TOY_OPEN_WRITE 2

typedef enum { TOY_SUCCESS, TOY_ERROR_BAD_VALUE, TOY_ERROR_NOT_READY = 7 } toyStatus;
typedef enum { TOY_RED, TOY_GREEN } toyColour;
typedef enum { TOY_SPIN = 1, TOY_YIELD = 2, TOY_WAIT_MASK = 3, TOY_LOUD = 1 << 31 } toyMode;
typedef enum { TOY_KEY_COUNT, TOY_KEY_RATIO, TOY_KEY_NONE } toyKey;
typedef enum { TOY_OPTION_LEVEL, TOY_OPTION_LOG, TOY_OPTION_LOG_SIZE } toyOption;

typedef struct toyBox_st *toyBox;
typedef struct toyPart_st *toyPart;
typedef struct toyStream_st *toyStream;
typedef struct toyKernel_st *toyKernel;
typedef unsigned long long toyPointer;
#define TOY_MAIN_STREAM ((toyStream)1)

typedef void (*toyNotify)(toyColour colour, void *data);
typedef int (*toyAsk)(void *data);

typedef struct { int x, y; } toyPoint;
typedef struct { char bytes[16]; } toyToken;
typedef struct { toyPoint corner; char name[8]; short sides[2]; int reserved[2]; } toyShape;
typedef struct { toyPoint *points; unsigned count; toyPointer data; size_t size; toyPart made; } toyPath;
typedef struct { toyKey key; union { int count; float ratio; } value; } toySetting;
typedef struct { toyKey key; union { int count; float ratio; }; } toyPlace;
typedef struct { toyKernel kernel; void **arguments; void **extra; toyNotify done; void *data; } toyJob;

const char *toyDescribe(toyStatus status);
toyStatus toyVersion(int *version);
toyStatus toyPoll(toyBox box);

#define toyPaint toyPaint_v2
toyStatus toyPaint(toyBox box, toyColour colour, const char *from, float gloss, unsigned flags);
toyStatus toyOpen(unsigned char level, int loudly, unsigned flags);

toyStatus toyUpload(toyPointer target, const void *source, size_t bytes, toyStream stream);
toyStatus toyFill(toyPointer target, size_t pitch, size_t width, size_t height);

toyStatus toyMeasure(toyBox box, size_t *used, size_t *spare);
toyStatus toyAdvance(long long *position, toyColour *culprit);

toyStatus toyCreate(toyBox *box);
toyStatus toyDestroy(toyBox box);
toyStatus toyGetPart(toyPart *part, toyBox box);
toyStatus toyAllocate(toyPointer *pointer, size_t bytes, toyStream stream);
toyStatus toyFree(toyPointer pointer, toyStream stream);

toyStatus toyDraw(const toyShape *shape, toyPath *path, toyToken token);
toyStatus toyGetShape(toyShape *shape);

toyStatus toyApply(const toySetting *setting, toyPlace place);

toyStatus toyReshape(unsigned rank, const size_t *shape, const size_t *strides);
toyStatus toyPair(const char *const *names, const toyPoint *points, int count);

toyStatus toyGetParts(toyBox box, toyPart *parts, size_t *count);
toyStatus toyGetName(char *name, int length);
toyStatus toyGetImageSize(toyBox box, size_t *size);
toyStatus toyGetImage(toyBox box, char *image);

toyStatus toyLater(toyStream stream, toyNotify notify, void *data);
toyStatus toySearch(toyAsk ask, void *data);

toyStatus toyGetAttribute(void *value, toyKey key);
toyStatus toySetAttribute(toyKey key, const void *value);
toyStatus toyGetAttributes(unsigned count, toyKey *keys, void **values);

toyStatus toyBuild(unsigned count, toyOption *options, void **values);

toyStatus toyLaunch(toyKernel kernel, toyStream stream, void **arguments, void **extra);
toyStatus toySubmit(const toyJob *job);

toyStatus toyPrint(const char *format, ...);
toyStatus toySecret(void **table);
