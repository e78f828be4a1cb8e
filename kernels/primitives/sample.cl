/* Copies every step-th key, from `first` on. */
#include <yoke/primitives/tile.h>

GROUP_KERNEL sample_keys(__global const KEY *restrict keys, __global KEY *restrict samples, ulong first,
                         ulong step, ulong count)
{
    ulong i = get_global_id(0);
    if (i < count)
        samples[i] = keys[first + i * step];
}
