/* An optional mask, whose elements are of type MASK. Without one, the parameter `mask` is not read. */
#ifndef PRIMITIVES_MASK_H
#define PRIMITIVES_MASK_H

#ifdef MASK
#define WANTED(i) (mask[i] != 0)
#else
#define MASK uchar
#define WANTED(i) 1
#endif

#endif
